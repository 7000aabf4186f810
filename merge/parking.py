"""Turns what no tier settled into conflicts: parked in the replay, or kept here when the sync is aborted."""

from core import clock, ids
from core.repo.snapshot import Snapshot
from merge import conflicts
from merge.conflicts import Conflict
from merge.deciding import clashes
from merge.plan import ReplayPlan, Span, Unsettled
from merge.versions import Versions


def park(span: Span, plan: ReplayPlan) -> list[Conflict]:
    """Adds a conflict record to the plan for each unsettled path. The remote version stays in place."""
    if not plan.unsettled:
        return []
    already_open = _open_on_remote(span, {each.versions.path for each in plan.unsettled})
    parked = []
    for each in plan.unsettled:
        # Records that are carried over again after a crash collide again, and a lead need decide only once.
        conflict = already_open.get(each.versions)
        if conflict is None:
            conflict = _describe(span, each, ids.new(), parked=True)
            plan.beside[conflict.path] = {
                f"{conflicts.FOLDER}/{conflict.id}/{name}": plan.blobs.add(data)
                for name, data in conflicts.files(conflict, each.versions).items()
            }
        parked.append(conflict)
    return parked


def _open_on_remote(span: Span, paths: set[str]) -> dict[Versions, Conflict]:
    """The open conflicts that the remote side has at these paths."""
    remote = Snapshot(span.checkout, span.upstream)
    found = {}
    for name in remote.names(conflicts.FOLDER):
        folder = conflicts.parked(remote, name)
        if folder and folder.conflict.is_readable and folder.conflict.is_open and folder.conflict.path in paths:
            found[folder.versions()] = folder.conflict
    return found


def abort(span: Span, plan: ReplayPlan) -> list[Conflict]:
    """Stores the conflicts on this machine. One that an earlier sync stored keeps its id, age and verdict."""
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
            found.append(_describe(span, each, each.key, parked=False))
    conflicts.drop_aborted(checkout, keep)
    for conflict, each in zip(found, plan.unsettled, strict=True):
        if conflict.id not in keep:
            conflicts.store_aborted(checkout, conflict.id, conflicts.files(conflict, each.versions))
    return found


def _describe(span: Span, unsettled: Unsettled, name: str, parked: bool) -> Conflict:
    path = unsettled.versions.path
    return Conflict(
        id=name,
        path=path,
        reason=unsettled.decision.reason,
        since=clock.stamp(),
        refusals=unsettled.decision.refusals,
        remote=conflicts.last_writer(span.checkout, span.upstream, path, span.fork),
        local=conflicts.last_writer(span.checkout, span.local, path, span.fork),
        plain_files=unsettled.plain_files,
        parked=parked,
        modes=unsettled.modes,
        clashes=clashes.count(unsettled.versions, unsettled.plain_files),
    )
