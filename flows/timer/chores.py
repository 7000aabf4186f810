"""What the timer does after its syncs: the daily distillation, the suggestions that are due, vectors and notifications.

Nobody watches it, so the results go to the sync's log, and none of them changes the exit status.
"""

from dataclasses import replace

from core import clock, durable, locks, log, wording
from core.errors import OxError
from core.repo.snapshot import Snapshot
from core.workspace import cache, house_rules
from core.workspace.workspace import Workspace
from flows.lead import notify
from flows.suggestions import storage, timed
from flows.sync.runner import Mode, Report, is_outage
from recall import query
from teamctx.distill import policy

_EMBEDDING_SECONDS = 60


def run(syncs: list[tuple[Report, Workspace]], mode: Mode, everything: bool) -> None:
    """`syncs` holds each repository's report, with the project whose settings apply to it."""
    for report, here in syncs:
        succeeded = report.outcome not in ("failed", "aborted") and not report.result.skipped
        if succeeded and report.checkout.kind == "team" and report.checkout.exists:
            with house_rules.of_projects([here]):
                distill_daily(here, mode)
    for here in {here.key: here for _, here in syncs}.values():
        _embed(here)
    timed.after_sync(everything)
    try:
        notify.run(storage.projects())
    except (OxError, OSError) as error:
        log.append("sync", [f"notify.command: {error}"])


def _embed(here: Workspace) -> None:
    try:
        query.embed(cache.of_workspace(here), seconds=_EMBEDDING_SECONDS)
    except (OxError, OSError) as error:
        log.append("sync", [f"search.meaning: {error}"])


def distill_daily(here: Workspace, mode: Mode) -> None:
    """Distils the days that are over, at most once a day, if the team has switched that on."""
    checkout = here.checkout("team")
    state_file = checkout.own / "distill.json"
    now = {"day": clock.stamp()[:10], "head": checkout.head()}
    last = durable.read_state(state_file)
    if last.get("day") == now["day"] and (last.get("done") or last.get("head") == now["head"]):
        return
    try:
        lines = _distill(here, mode) if policy.timer_is_on(Snapshot.of(checkout)) else []
    except (OxError, OSError) as error:
        if isinstance(error, locks.Busy) or is_outage(error):
            return  # the next run tries again
        lines = [str(error)]
    durable.write_json(state_file, now | {"done": bool(lines)})
    log.append("sync", [f"team {checkout.remote or checkout.path}: {line}" for line in lines])


def _distill(here: Workspace, mode: Mode) -> list[str]:
    """Returns the lines for the log, or none when there was nothing to distil."""
    from flows.sync import distill

    plan = distill.run(here, replace(mode, unattended=True), synced=True)
    return [f"distilled {wording.count(plan.observations, 'observation')}", *plan.warnings] if plan.files else []
