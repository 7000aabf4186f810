"""Turns what no tier settled into conflicts: parked in the replay, or kept here when the sync is aborted."""

from datetime import UTC, datetime

from core import clock
from core.repo import git
from core.repo.history import Entry
from core.repo.snapshot import Snapshot
from merge import conflicts
from merge.conflicts import Conflict, Writer
from merge.plan import Plan, Span, Unsettled
from merge.versions import Versions


def park(span: Span, plan: Plan) -> list[Conflict]:
    """Adds a record for each to the plan. The remote version stays in place."""
    if not plan.unsettled:
        return []
    from uuid6 import uuid7

    parked, waiting = [], _waiting(span, {each.versions.path for each in plan.unsettled})
    for each in plan.unsettled:
        # Records that are carried over again after a crash collide again, and a lead need decide only once.
        if each.versions in waiting:
            parked.append(waiting[each.versions])
            continue
        conflict = _described(span, each, str(uuid7()), parked=True)
        record: dict[str, Entry] = {
            f"{conflicts.FOLDER}/{conflict.id}/{name}": plan.blobs.add(data)
            for name, data in conflicts.files(conflict, each.versions).items()
        }
        plan.beside[conflict.path] = record
        parked.append(conflict)
    return parked


def _waiting(span: Span, paths: set[str]) -> dict[Versions, Conflict]:
    """The open conflicts that the remote side has at these paths."""
    remote = Snapshot(span.checkout, span.upstream)
    folders = filter(None, (conflicts.parked(remote, name) for name in remote.names(conflicts.FOLDER)))
    return {each.versions(): each.conflict for each in folders if each.conflict.is_open and each.conflict.path in paths}


def abort(span: Span, plan: Plan) -> list[Conflict]:
    """A conflict keeps its id, its age and its verdict from one aborted sync to the next, while they apply."""
    checkout = span.checkout
    settled = {each.path for each in plan.resolved if each.tier == "person"}
    keep = [each.conflict.id for each in conflicts.all_aborted(checkout) if each.conflict.path in settled]
    found = []
    for each in plan.unsettled:
        known = conflicts.aborted(checkout, each.key)
        if known and known.conflict.is_open and known.versions() == each.versions:
            keep.append(each.key)
            found.append(known.conflict)
        else:
            found.append(_described(span, each, each.key, parked=False))
    conflicts.drop_aborted(checkout, keep)
    for conflict, each in zip(found, plan.unsettled, strict=True):
        if conflict.id not in keep:
            conflicts.store_aborted(checkout, conflict.id, conflicts.files(conflict, each.versions))
    return found


def _described(span: Span, unsettled: Unsettled, name: str, parked: bool) -> Conflict:
    path, decision = unsettled.versions.path, unsettled.decision
    return Conflict(
        id=name,
        path=path,
        reason=decision.reason,
        since=clock.stamp(),
        refusals=decision.refusals,
        remote=_last_writer(span, span.upstream, path),
        local=_last_writer(span, span.local, path),
        plain_files=unsettled.plain_files,
        parked=parked,
    )


def _last_writer(span: Span, tip: str | None, path: str) -> Writer:
    if tip is None:
        return Writer()
    since = [f"^{span.fork}"] if span.fork else []
    found = git.run(span.checkout.path, "rev-list", "-1", "--format=%an%n%at", tip, *since, "--", path)
    try:
        _, name, seconds = found.decode(errors="replace").split("\n")[:3]
        return Writer(name, clock.stamp(datetime.fromtimestamp(int(seconds), UTC)))
    except (ValueError, OverflowError, OSError):
        return Writer()
