"""Decides what a replay does to each path that the local side changed. It writes nothing.

A path that both sides changed is merged once, from the fork point, upstream and the local tip, however many
commits touched it. The only rename that it knows is a move that changed no byte.
"""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from core.globs import parents
from core.repo import history, snapshot, worktree
from core.repo.checkout import Checkout
from core.repo.history import Blobs, Change, Commit, Entry
from core.repo.snapshot import Snapshot
from merge import audit, choices, conflicts, ladder
from merge.audit import Resolved
from merge.ladder import Decision, Step
from merge.policy import OWN_FOLDER, Policy
from merge.versions import Merged, Side, Versions

Barrier = Callable[[str, Entry], bool]  # whether this local file must stay unpublished
_LOSER_BY_CHOICE: Mapping[str, Side | None] = {"local": "remote", "both": None}  # otherwise the local side lost


@dataclass(frozen=True)
class Span:
    """Local work, and the commit to replay it on."""

    checkout: Checkout
    fork: str | None
    upstream: str | None
    local: str | None
    pushed: tuple[str, ...] = ()  # tips that the remote once had, and has no longer

    @cached_property
    def local_changes(self) -> dict[str, Change]:
        return history.difference(self.checkout, self.fork, self.local)

    @cached_property
    def remote_changes(self) -> dict[str, Change]:
        return history.difference(self.checkout, self.fork, self.upstream)

    def versions(self, commits: Sequence[Commit]) -> set[tuple[str, Entry]]:
        """Each file that these local commits would publish. A merge commit lists none, yet may bring any."""
        found = [each for commit in commits for each in commit.files.items()]
        if not all(commit.files for commit in commits):
            found += [(path, change.new) for path, change in self.local_changes.items()]
        return {(path, entry) for path, entry in found if entry}


@dataclass(frozen=True)
class Unsettled:
    versions: Versions
    decision: Decision
    plain_files: bool
    key: str  # a hash of the path, the base and the local version


@dataclass
class ReplayPlan:
    files: dict[str, Entry | None] = field(default_factory=dict)  # what the result holds, where it differs
    merged: set[str] = field(default_factory=set)  # of those, the ones that no local commit holds as they are
    beside: dict[str, dict[str, Entry]] = field(default_factory=dict)  # path: the records kept about it
    resolved: list[Resolved] = field(default_factory=list)
    unsettled: list[Unsettled] = field(default_factory=list)
    held: dict[str, Entry] = field(default_factory=dict)  # must stay on this machine
    final_only: bool = False  # only final versions were checked, so earlier ones must not be published
    blobs: Blobs = field(default_factory=Blobs)


class _Entries(NamedTuple):
    base: Entry | None
    remote: Entry | None
    local: Entry | None


def make(
    span: Span,
    policy: Callable[[], Policy] | None,
    barred: Barrier | None = None,
    progress: Callable[[str], None] = lambda _text: None,
) -> ReplayPlan:
    """With no policy no tier runs, and whatever collides is left unsettled."""
    plan = ReplayPlan(final_only=bool(barred or span.pushed))
    remote_names = _RemoteNames(span.remote_changes)
    followed = _follow_moves(span, plan, barred) if policy and not span.pushed else set()
    for path, (base, local) in span.local_changes.items():
        remote_change = span.remote_changes.get(path)
        if path in followed or (remote_change and remote_change.new == local):
            continue
        if local and ((barred and barred(path, local)) or not worktree.is_safe(path)):
            plan.held[path] = local
            continue
        name_clash = remote_names.clash(path) if local else None
        if name_clash or remote_change:
            progress(f"merging {path}")
            remote = remote_change.new if remote_change else base
            _merge_path(span, plan, path, _Entries(base, remote, local), name_clash, policy)
        else:
            plan.files[path] = local
    return plan


def _follow_moves(span: Span, plan: ReplayPlan, barred: Barrier | None) -> set[str]:
    """Puts each edit into the file that the other side has moved. Returns the paths that are settled so."""
    settled = set()
    for mover, editor in ((span.remote_changes, span.local_changes), (span.local_changes, span.remote_changes)):
        for old, new in _moves(mover, editor):
            edited = editor[old].new
            if not (edited and edited.is_file) or (barred and (barred(old, edited) or barred(new, edited))):
                continue
            if mover is span.local_changes:
                plan.files[old] = None
            plan.files[new] = edited
            plan.merged |= {old, new}
            plan.resolved.append(Resolved(new, "move", result_blob=edited.id))
            settled |= {old, new}
    return settled


def _moves(mover: Mapping[str, Change], editor: Mapping[str, Change]) -> Iterator[tuple[str, str]]:
    """The old and new path of each file that one side moved and the other changed, where no copy makes it unclear."""
    vanished = {path: change.old for path, change in mover.items() if change.old and not change.new}
    if vanished.keys().isdisjoint(editor):
        return
    times = Counter(vanished.values())
    appeared = defaultdict(list)
    for path, change in mover.items():
        if not (change.old or path.startswith(OWN_FOLDER)):  # a parked conflict holds copies of its file
            appeared[change.new].append(path)
    in_the_way = _RemoteNames(editor)
    for old, entry in vanished.items():
        if old in editor and entry.id != history.blob_id(b"") and times[entry] == len(appeared[entry]) == 1:
            (new,) = appeared[entry]
            is_free = new not in editor and (_fold_case(new) == _fold_case(old) or not in_the_way.clash(new))
            if is_free and worktree.is_safe(new):
                yield old, new


def _merge_path(
    span: Span, plan: ReplayPlan, path: str, entries: _Entries, clash: str | None, policy: Callable[[], Policy] | None
) -> None:
    """Adds to the plan what becomes of a path that both sides changed. `clash` says why no tier can merge it."""
    base, remote, local = entries
    versions = Versions(path, *(snapshot.content(span.checkout, entry) for entry in entries))
    if not all(entry.is_file for entry in (remote, local) if entry):
        clash = clash or "it is a link or a submodule"
    key = history.blob_id(os.fsencode(f"{path}\0{base}\0{local}"))[:12]
    stored = None
    if policy and not span.pushed:
        if _resolved_on_both_sides(span, path, base, local):
            return  # the conflict reopens by itself if the two differ, so a second one would only be noise
        stored = _stored_decision(span.checkout, key, versions)

    if policy is None:
        decision = ladder.refusal("clean", "no tier was tried")
    elif stored:
        decision = stored
    elif clash:
        decision = ladder.refusal("clean", clash)
    elif span.pushed:
        # After a rewrite, any other tier, and parking too, could publish purged text again.
        decision = ladder.climb(versions, Policy(), clean_only=True)
    else:
        decision = ladder.climb(versions, policy())

    if decision.merged:
        _add_result(plan, path, entries, decision.tier, decision.merged, key)
    elif not span.pushed:
        plan.unsettled.append(Unsettled(versions, decision, plain_files=not clash, key=key))
    elif local:
        plan.held[path] = local


def _add_result(plan: ReplayPlan, path: str, entries: _Entries, tier: str, merged: Merged, key: str) -> None:
    _, remote, local = entries
    result = None if merged.content is None else plan.blobs.add(merged.content, _merged_mode(entries))
    if remote and result and not remote.is_file:
        result = remote
    if result != remote:
        plan.files[path] = result
        plan.merged.add(path)
    loser = {"remote": remote, "local": local, None: None}[merged.lost]
    plan.resolved.append(Resolved(path, tier, merged.lost, loser.id if loser else None, result.id if result else None))
    if merged.lost == "local" and local and local.mode != history.SUBMODULE:
        # No pushed commit would hold it, and what lost must stay readable on every clone.
        plan.beside[path] = {f"{audit.LOST_FOLDER}{key}/version": Entry(history.FILE, local.id)}


def _merged_mode(entries: _Entries) -> str:
    """The file mode of the side that changed it, and the local one if both did."""
    modes = [entry.mode for entry in (entries.local, entries.remote) if entry and entry.is_file]
    changed = [mode for mode in modes if not entries.base or mode != entries.base.mode]
    return (changed or modes or [history.FILE])[0]


def _stored_decision(checkout: Checkout, key: str, versions: Versions) -> Decision | None:
    """What `ox conflicts resolve` stored after an aborted sync, if it still fits the remote's file."""
    folder = conflicts.aborted(checkout, key)
    if folder is None or folder.conflict.is_open:
        return None
    resolution = folder.conflict.resolutions[0]
    verdict = choices.carry(versions.path, folder.read("remote"), versions.remote, folder.chosen(resolution))
    if not isinstance(verdict, Merged):
        return None
    lost = _LOSER_BY_CHOICE.get(resolution.how, "local")
    return Decision((Step("person", Merged(verdict.content, lost)),))


def _resolved_on_both_sides(span: Span, path: str, base: Entry | None, local: Entry | None) -> bool:
    """Whether the local change is nothing but a resolution of a conflict that the remote side resolved too."""
    ours = Snapshot(span.checkout, span.local)
    change = (base.id if base else None, local.id if local else None)
    for file in span.local_changes:
        folder, _, name = file.rpartition("/")
        if not (folder.startswith(conflicts.FOLDER) and name.startswith("resolution-")):
            continue
        resolution = conflicts.parse_resolution(name, ours.read(file))
        if not resolution or (resolution.onto, resolution.result) != change:
            continue
        record = conflicts.parked(ours, folder.rpartition("/")[2])
        resolved_on_remote = any(other.startswith(f"{folder}/resolution-") for other in span.remote_changes)
        if record and record.conflict.path == path and resolved_on_remote:
            return True
    return False


class _RemoteNames:
    """The remote side's new and edited files, for finding local names that cannot exist beside them."""

    def __init__(self, remote: Mapping[str, Change]) -> None:
        self.files = {_fold_case(path): path for path, change in remote.items() if change.new}
        self.exact = {path for path, change in remote.items() if change.new}
        self.folders = {folder for path in self.files for folder in parents(path)}

    def clash(self, path: str) -> str | None:
        if path in self.exact:
            return None
        folded = _fold_case(path)
        if folded in self.files:
            return f"its name differs only in letter case from the remote side's {self.files[folded]}"
        if folded in self.folders:
            return "it is a file on the local side and a folder on the remote side"
        for parent in parents(folded):
            if parent in self.files:
                return f"{self.files[parent]} is a folder on the local side and a file on the remote side"
        return None


def _fold_case(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
