"""What follows a sync that a person or the timer asked for, from a terminal or from the page."""

from collections.abc import Iterable, Sequence

from core.workspace.workspace import Workspace
from flows.lead import own_heartbeat
from flows.sync import runner
from flows.sync.runner import Mode, Report


def run(syncs: Sequence[tuple[Report, Workspace]], projects: Iterable[Workspace], mode: Mode) -> list[str]:
    """`projects` are all that use the synced repositories. Returns what to tell the person."""
    news = []
    for report, here in syncs:
        if report.checkout.kind == "team":
            own_heartbeat.after_sync(report, here, mode)
            news.append(None if mode.unattended else own_heartbeat.announcement(here))
    runner.prepare_hooks(projects)
    return [each for each in news if each]
