"""Rows for the table of old names, and the released functions that ox itself no longer calls."""

MODULES: dict[str, str] = {}
NAMES: dict[str, str] = {
    "core.workspace.workspace.sync_interval_minutes": "flows.timer.interval.sync_interval_minutes",
}
