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
from merge.conflicts import Conflict
from merge.deciding import rivals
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
    modes: dict[str, str] = field(default_factory=dict)  # by version; empty for ordinary files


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
    reopened: list[Conflict] = field(default_factory=list)  # the two sides decided them differently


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
    settled = set()
    if policy and not span.pushed:
        settled = _follow_moves(span, plan, barred)
        settled |= _merge_rival_decisions(span, plan, policy, barred, remote_names, settled)
    for path, (base, local) in span.local_changes.items():
        remote_change = span.remote_changes.get(path)
        if path in settled or (remote_change and remote_change.new == local):
            continue
        if local and ((barred and barred(path, local)) or not worktree.is_safe(path)):
            plan.held[path] = local
            continue
        name_clash = remote_names.clash(path) if local else None
        if name_clash or remote_change:
            progress(f"merging {path}")
            entries = _Entries(base, remote_change.new if remote_change else base, local)
            versions = Versions(path, *(snapshot.content(span.checkout, entry) for entry in entries))
            _merge_path(span, plan, versions, entries, name_clash, policy)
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


def _merge_rival_decisions(
    span: Span,
    plan: ReplayPlan,
    policy: Callable[[], Policy],
    barred: Barrier | None,
    remote_names: "_RemoteNames",
    moved: set[str],
) -> set[str]:
    """Merges the files of the conflicts that both sides decided. Returns their paths."""
    fork, remote, local = three = [Snapshot(span.checkout, each) for each in (span.fork, span.upstream, span.local)]
    found = rivals.find(fork, remote, local, span.remote_changes, span.local_changes)
    plan.reopened += found.reopened
    for path, data in found.records.items():
        plan.files[path] = plan.blobs.add(data)
    settled = set()
    for path, versions in found.versions.items():
        entries = _Entries(*(each.entry(path) for each in three))
        if path in moved or not worktree.is_safe(path) or (barred and entries.local and barred(path, entries.local)):
            continue
        settled.add(path)
        if versions.local in (versions.base, versions.remote):
            continue
        name_clash = remote_names.clash(path) if entries.local else None
        if versions.remote == versions.base and not name_clash:
            plan.files[path] = _result_entry(plan, versions, entries, versions.local)
            plan.merged.add(path)
        else:
            _merge_path(span, plan, versions, entries, name_clash, policy)
    return settled


def _merge_path(
    span: Span,
    plan: ReplayPlan,
    versions: Versions,
    entries: _Entries,
    name_clash: str | None,
    policy: Callable[[], Policy] | None,
) -> None:
    """Adds to the plan what becomes of a path that both sides changed."""
    path = versions.path
    base, remote, local = entries
    clash = name_clash  # why no tier can merge it
    if not all(entry.is_file for entry in (remote, local) if entry):
        clash = clash or "it is a link or a submodule"
    key = history.blob_id(os.fsencode(f"{path}\0{base}\0{local}"))[:12]
    stored = _stored_decision(span.checkout, key, versions) if policy and not span.pushed else None
    if name_clash and stored and stored.merged and stored.merged.content is not None:
        stored = None  # something else has taken the file's place since the person decided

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
        _add_result(plan, versions, entries, decision.tier, decision.merged, key)
    elif not span.pushed:
        modes = {name: entry.mode for name, entry in entries._asdict().items() if entry}
        is_ordinary = not clash and set(modes.values()) == {history.FILE}
        plan.unsettled.append(Unsettled(versions, decision, not clash, key, {} if is_ordinary else modes))
    elif local:
        plan.held[path] = local


def _add_result(plan: ReplayPlan, versions: Versions, entries: _Entries, tier: str, merged: Merged, key: str) -> None:
    path = versions.path
    base, remote, local = entries
    result = _result_entry(plan, versions, entries, merged.content)
    if result != remote:
        plan.files[path] = result
        plan.merged.add(path)
    loser = {"remote": remote, "local": local, None: None}[merged.lost]
    lost_blob, result_blob = (entry.id if entry else None for entry in (loser, result))
    base_blob = base.id if base else audit.NO_BASE
    plan.resolved.append(Resolved(path, tier, merged.lost, lost_blob, result_blob, base_blob=base_blob))
    if merged.lost == "local" and local and local.mode != history.SUBMODULE:
        # No pushed commit would hold it, and what lost must stay readable on every clone.
        plan.beside[path] = {f"{audit.LOST_FOLDER}{key}/version": Entry(history.FILE, local.id)}


def _result_entry(plan: ReplayPlan, versions: Versions, entries: _Entries, content: bytes | None) -> Entry | None:
    if content is None:
        return None
    for entry, data in ((entries.remote, versions.remote), (entries.local, versions.local)):
        if entry and not entry.is_file and content == data:
            return entry
    return plan.blobs.add(content, _merged_mode(entries))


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
