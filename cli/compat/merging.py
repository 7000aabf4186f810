"""Rows for the table of old names, and the released functions that ox itself no longer calls."""

MODULES: dict[str, str] = {}
NAMES: dict[str, str] = {
    "flows.sync.merge_file.inside": "flows.sync.merge_file.repository_path",
    "merge.plan.Plan": "merge.plan.ReplayPlan",
}
