"""`ox sync`."""

from cli import output, syncing
from core import wording
from core.workspace import workspace
from flows.lead import after_sync
from flows.sync import health, runner
from flows.sync.runner import Report


def run(
    everything: bool = False,
    no_park: bool = False,
    unattended: bool = False,
    dry_run: bool = False,
    as_json: bool = False,
) -> int:
    if not unattended:
        return _run(everything, no_park, unattended, dry_run, as_json)
    from flows.timer import watchdog

    with watchdog.limited():
        return _run(everything, no_park, unattended, dry_run, as_json)


def _run(everything: bool, no_park: bool, unattended: bool, dry_run: bool, as_json: bool) -> int:
    sync_mode = syncing.mode(unattended, no_park, dry_run)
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
        syncing.warn(report)
    reports = [report for report, _ in syncs]
    if as_json:
        output.document({"repos": [_as_json(report) for report in reports]} | ({"dry_run": True} if dry_run else {}))
    elif not reports:
        output.message("No project on this machine is bound yet. Run `ox init` in one.")
    if not (dry_run or unattended):
        _mention_open_conflicts(reports, everything)
        for notice in {here.notice for _, here in syncs if here.notice}:
            output.message(notice, "yellow")
    if not dry_run:
        projects = [project for _, users in repositories for project in users]
        for news in after_sync.run(syncs, projects, sync_mode):
            output.message(news, "yellow")
    if unattended and not dry_run:
        from flows.timer import chores

        chores.run(syncs, sync_mode, everything)
    if not dry_run and any(report.result.conflicts for report in reports):
        return 3
    return 1 if any(report.result.error for report in reports) else 0


def _mention_open_conflicts(reports: list[Report], everything: bool) -> None:
    waiting = [conflict for report in reports for conflict in health.open_conflicts(report.checkout)]
    if waiting:
        number = wording.count(len(waiting), "conflict waits", "conflicts wait")
        paths = wording.some(sorted({each.path for each in waiting}), 2)
        command = "ox conflicts list --all" if everything else "ox conflicts list"
        output.message(f"{number} for a person ({paths}). Nothing is lost. To decide, run `{command}`.", "yellow")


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
            {"id": None if report.dry_run else each.id, "path": each.path, "reason": each.why}
            for each in result.conflicts
        ],
        "held_back": [{"path": path, "reason": why} for path, why in result.held.items()],
        "warnings": report.warnings,
        "error": str(result.error) if result.error else None,
    }
