"""`ox sync`."""

from cli import output
from core import wording
from core.workspace import workspace
from flows.sync import runner
from flows.sync.runner import Mode, Report

_MOST_LINES = 10


def mode(unattended: bool = False, no_park: bool = False, dry_run: bool = False) -> Mode:
    return Mode(unattended, output.has_terminal(), no_park, output.progress, dry_run)


def run(
    everything: bool = False,
    no_park: bool = False,
    unattended: bool = False,
    dry_run: bool = False,
    as_json: bool = False,
) -> int:
    sync_mode = mode(unattended, no_park, dry_run)
    repositories = workspace.repositories(everything)
    syncs = []
    for checkout, users in repositories:
        with output.showing_progress():
            output.progress(f"{checkout.kind}: syncing")
            report = runner.run(checkout, users, sync_mode)
        syncs.append((report, users[0]))
        name = f"{checkout.kind} {checkout.remote or users[0].key}" if everything else checkout.kind
        if not as_json:
            output.result(f"{name}: {report.summary}")
        _warn(report)
    reports = [report for report, _ in syncs]
    if as_json:
        output.document({"repos": [_as_json(report) for report in reports]} | ({"dry_run": True} if dry_run else {}))
    elif not reports:
        output.message("No project on this machine is bound yet. Run `ox init` in one.")
    if not dry_run:
        runner.prepare_hooks(project for _, users in repositories for project in users)
    if unattended and not dry_run:
        from flows.timer import chores

        chores.run(syncs, sync_mode, everything)
    if not dry_run and any(report.result.conflicts for report in reports):
        return 3
    return 1 if any(report.result.error for report in reports) else 0


def publish(here: workspace.Workspace, kind: str) -> str | None:
    """Pushes what was just written. Returns why it is not on the remote, if it is not."""
    checkout = here.checkout(kind)
    if checkout.remote is None:
        return f"This project has no {kind} remote: run `ox init --{kind} URL`, or set OX_{kind.upper()}_URL."
    with output.showing_progress():
        report = runner.run(checkout, [here], mode())
    result = report.result
    if not result.error:
        _warn(report)
    if result.aborted:
        return "A conflict aborted the sync: see `ox conflicts list`."
    return result.error.message if result.error else None


def _warn(report: Report) -> None:
    result = report.result
    if result.restored:
        verb = "Would put back" if report.dry_run else "Put back"
        output.message(f"  {verb}, as records are never deleted by hand: {wording.some(result.restored)}", "yellow")
    for path, why in list(result.held.items())[:_MOST_LINES]:
        output.message(f"  Held back {path}: {why}.", "yellow")
    for conflict in result.conflicts[:_MOST_LINES]:
        output.message(f"  Conflict in {conflict.path}: {conflict.reason}.", "yellow")
    if result.conflicts and not report.dry_run:
        output.message("  Nothing is lost. To decide, run `ox conflicts list`.")
    for warning in report.warnings[:_MOST_LINES]:
        output.message(f"  {warning}", "yellow")
    if result.error:
        output.message(f"  error: {result.error.message}", "red")
        output.message(f"  hint: {result.error.hint}")


def _as_json(report: Report) -> dict[str, object]:
    result = report.result
    return {
        "kind": report.checkout.kind,
        "path": str(report.checkout.path),
        "remote": str(report.checkout.remote) if report.checkout.remote else None,
        "outcome": report.outcome,
        "pulled": result.pulled,
        "pushed": result.pushed,
        "rejected_pushes": result.rejected,
        "carried_over": report.carried,
        "resolved": [{"path": each.path, "tier": each.tier, "lost": each.lost} for each in result.resolved],
        "conflicts": [
            {"id": None if report.dry_run else each.id, "path": each.path, "reason": each.reason}
            for each in result.conflicts
        ],
        "held_back": [{"path": path, "reason": why} for path, why in result.held.items()],
        "warnings": report.warnings,
        "error": str(result.error) if result.error else None,
    }
