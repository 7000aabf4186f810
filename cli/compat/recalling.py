"""Rows for the table of old names, and the released functions that ox itself no longer calls."""

MODULES = {f"recall.sources.{name}": f"teamctx.{name}" for name in ("documents", "observations", "rulings")}
NAMES = {f"teamctx.{name}.documents": f"teamctx.{name}.index_rows" for name in ("documents", "observations", "rulings")}
