"""Rows for the table of old names, and the released functions that ox itself no longer calls."""

MODULES: dict[str, str] = {}
NAMES = {
    "teamctx.memories.citations.Code": "teamctx.memories.citations.ProjectTree",
    "teamctx.memories.editor.new_id": "core.ids.new",
}
