"""A sync as a person sees it, whether they ran `ox sync` or a write that pushes at once."""

from cli import output
from core import wording
from core.workspace import workspace
from flows.sync import runner
from flows.sync.runner import Mode, Report

_MOST_LINES = 10


def mode(unattended: bool = False, no_park: bool = False, dry_run: bool = False) -> Mode:
    return Mode(unattended, output.has_terminal(), no_park, output.progress, dry_run)


def publish(here: workspace.Workspace, kind: str) -> str | None:
    """Pushes what was just written. Returns why it is not on the remote, if it is not."""
    checkout = here.checkout(kind)
    if checkout.remote is None:
        return f"This project has no {kind} remote: run `ox init --{kind} URL`, or set OX_{kind.upper()}_URL."
    with output.showing_progress():
        report = runner.run(checkout, [here], mode())
    result = report.result
    if not result.error:
        warn(report)
    if result.conflicts:
        output.message("  Nothing is lost. To decide, run `ox conflicts list`.")
    if result.aborted:
        return "A conflict aborted the sync: see `ox conflicts list`."
    return result.error.message if result.error else None


def announce_heartbeats(here: workspace.Workspace) -> None:
    from flows.lead import beating

    announcement = beating.announcement(here)
    if announcement:
        output.message(announcement, "yellow")


def warn(report: Report) -> None:
    result = report.result
    if result.restored:
        verb = "Would put back" if report.dry_run else "Put back"
        output.message(f"  {verb}, as records are never deleted by hand: {wording.some(result.restored)}", "yellow")
    for path, why in list(result.held.items())[:_MOST_LINES]:
        output.message(f"  Held back {path}: {why}.", "yellow")
    for conflict in result.conflicts[:_MOST_LINES]:
        output.message(f"  Conflict in {conflict.path}: {conflict.why}.", "yellow")
    for warning in report.warnings[:_MOST_LINES]:
        output.message(f"  {warning}", "yellow")
    if result.error:
        output.message(f"  error: {result.error.message}", "red")
        output.message(f"  hint: {result.error.hint}")
