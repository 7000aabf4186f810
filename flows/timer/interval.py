"""How often the timer syncs."""

from flows.timer.job import LONGEST_MINUTES


def choose(requested: int | None) -> int:
    """Returns the minutes that the user asked for, or else the teams' interval within the timer's limits."""
    if requested:
        return requested
    return min(max(sync_interval_minutes(), 1), LONGEST_MINUTES)


def sync_interval_minutes() -> int:
    """Returns the shortest interval that any team's manifest asks for."""
    from core.repo.snapshot import Snapshot
    from core.workspace import workspace
    from teamctx import manifest

    teams = [each.checkout("team") for each in workspace.every()]
    intervals = (manifest.parse(Snapshot.of(team).read(manifest.PATH)).interval_minutes for team in teams)
    return min(intervals, default=manifest.Manifest.interval_minutes)
