"""Rows for the table of old names, and the released functions that ox itself no longer calls."""

MODULES: dict[str, str] = {}
NAMES: dict[str, str] = {
    f"core.search.similarity.{name}": f"core.search.disputes.{name}"
    for name in ("SAME", "DISPUTED", "Token", "Wording", "key", "differences", "far_apart", "relation")
}
