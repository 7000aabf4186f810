"""A sync as a person sees it, whether they ran `ox sync` or a write that pushes at once."""

from collections.abc import Iterable

from cli import output
from core import wording
from core.repo.checkout import Checkout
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


def fetch_texts(here: workspace.Workspace, checkout: Checkout, folder: str, leave_out: Iterable[str] = ()) -> list[str]:
    """Fetches a record's files that are LFS pointers. Says which are still missing, and returns that too."""
    from flows.sync import large_files

    with output.showing_progress():
        missing = large_files.fetch_folder(checkout, folder, mode().network(here.key), leave_out)
    for sentence in missing:
        output.message(sentence, "yellow")
    return missing


def announce_heartbeats(here: workspace.Workspace) -> None:
    from flows.lead import own_heartbeat

    announcement = own_heartbeat.announcement(here)
    if announcement:
        output.message(announcement, "yellow")


def warn(report: Report) -> None:
    result = report.result
    if result.restored:
        verb = "Would put back" if report.dry_run else "Put back"
        output.message(f"  {verb}, as records are never deleted by hand: {wording.some(result.restored)}", "yellow")
    for path, why in list(result.held.items())[:_MOST_LINES]:
        output.message(f"  Held back {path}: {why}.", "yellow")
    for commit, kind in list(result.redacted.items())[:_MOST_LINES]:
        output.message(
            f"  The message of your commit {commit[:8]} holds {kind}, so the commit goes out with a mark in its place. "
            "If it is real, revoke it. To reword a message yourself, run `git commit --amend` before you sync.",
            "yellow",
        )
    for conflict in result.conflicts[:_MOST_LINES]:
        output.message(f"  Conflict in {conflict.path}: {conflict.why}.", "yellow")
    for warning in report.warnings[:_MOST_LINES]:
        output.message(f"  {warning}", "yellow")
    if result.error:
        output.message(f"  error: {result.error.message}", "red")
        output.message(f"  hint: {result.error.hint}")
