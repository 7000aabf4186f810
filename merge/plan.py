"""Decides what a replay does to each path that the local side changed. It writes nothing.

A path that both sides changed is merged once, from the fork point, upstream and the local tip, however many
commits touched it. There is no rename detection: a path is a path.
"""

import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from core.repo import history, snapshot, worktree
from core.repo.checkout import Checkout
from core.repo.history import Blobs, Change, Commit, Entry
from core.repo.snapshot import Snapshot
from merge import audit, choices, conflicts, ladder
from merge.audit import Resolved
from merge.ladder import Decision, Step
from merge.policy import Policy
from merge.versions import Merged, Side, Versions

Barrier = Callable[[str, Entry], bool]  # whether this local file must stay unpublished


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
    key: str  # stands for the path, the base and the local version


@dataclass
class Plan:
    files: dict[str, Entry | None] = field(default_factory=dict)  # what the result holds, where it differs
    merged: set[str] = field(default_factory=set)  # of those, the ones that no local commit holds as they are
    beside: dict[str, dict[str, Entry]] = field(default_factory=dict)  # path: the records kept about it
    resolved: list[Resolved] = field(default_factory=list)
    unsettled: list[Unsettled] = field(default_factory=list)
    held: dict[str, Entry] = field(default_factory=dict)  # must stay on this machine
    final_only: bool = False  # only final versions were examined, so the ones before them must not go
    blobs: Blobs = field(default_factory=Blobs)


def make(
    span: Span,
    policy: Callable[[], Policy] | None,
    barred: Barrier | None = None,
    progress: Callable[[str], None] = lambda _text: None,
) -> Plan:
    """With no policy no tier runs, and whatever collides is left unsettled."""
    plan, remote = Plan(final_only=bool(barred or span.pushed)), span.remote_changes
    names = _Names(remote)
    for path, (base, local) in span.local_changes.items():
        if path in remote and remote[path].new == local:
            continue
        if local and ((barred and barred(path, local)) or not worktree.is_safe(path)):
            plan.held[path] = local
        elif (clash := names.clash(path) if local else None) or path in remote:
            progress(f"merging {path}")
            _collide(span, plan, path, (base, remote[path].new if path in remote else base, local), clash, policy)
        else:
            plan.files[path] = local
    return plan


_Entries = tuple[Entry | None, Entry | None, Entry | None]


def _collide(
    span: Span,
    plan: Plan,
    path: str,
    entries: _Entries,
    clash: str | None,
    policy: Callable[[], Policy] | None,
) -> None:
    base, remote, local = entries
    versions = Versions(path, *(snapshot.content(span.checkout, entry) for entry in entries))
    if not all(entry.is_file for entry in (remote, local) if entry):
        clash = clash or "it is a link or a submodule"
    key = history.blob_id(os.fsencode(f"{path}\0{base}\0{local}"))[:12]
    if policy is None:
        decision = ladder.refusal("clean", "no tier was tried")
    elif span.pushed:
        # After a rewrite, any other tier, and parking too, could publish purged text again.
        decision = ladder.refusal("clean", clash) if clash else ladder.climb(versions, Policy(), clean_only=True)
    elif _resolved_on_both_sides(span, path, base, local):
        return  # the conflict reopens by itself if the two differ, so a second one would only be noise
    elif verdict := _verdict_of_a_person(span.checkout, key, versions):
        decision = verdict
    else:
        decision = ladder.refusal("clean", clash) if clash else ladder.climb(versions, policy())
    if decision.merged:
        _settle(plan, path, entries, decision.tier, decision.merged, key)
    elif not span.pushed:
        plan.unsettled.append(Unsettled(versions, decision, plain_files=not clash, key=key))
    elif local:
        plan.held[path] = local


def _settle(plan: Plan, path: str, entries: _Entries, tier: str, merged: Merged, key: str) -> None:
    base, remote, local = entries
    modes = [entry.mode for entry in (local, remote) if entry and entry.is_file]
    mode = next((each for each in modes if not base or each != base.mode), modes[0] if modes else history.FILE)
    result = None if merged.content is None else plan.blobs.add(merged.content, mode)
    if remote and result and not remote.is_file:
        result = remote
    if result != remote:
        plan.files[path] = result
        plan.merged.add(path)
    loser = {"remote": remote, "local": local, None: None}[merged.lost]
    plan.resolved.append(Resolved(path, tier, merged.lost, loser and loser.id, result and result.id))
    if merged.lost == "local" and local and local.mode != history.SUBMODULE:
        # No pushed commit would hold it, and what lost must stay readable on every clone.
        plan.beside[path] = {f"{audit.LOST_FOLDER}{key}/version": Entry(history.FILE, local.id)}


def _verdict_of_a_person(checkout: Checkout, key: str, versions: Versions) -> Decision | None:
    """What `ox conflicts resolve` stored after an aborted sync, if it still fits the remote's file."""
    folder = conflicts.aborted(checkout, key)
    if folder is None or folder.conflict.is_open:
        return None
    resolution = folder.conflict.resolutions[0]
    verdict = choices.carry(versions.path, folder.read("remote"), versions.remote, folder.chosen(resolution))
    if not isinstance(verdict, Merged):
        return None
    lost = _LOSER.get(resolution.how, "local")
    return Decision((Step("person", Merged(verdict.content, lost)),))


_LOSER: Mapping[str, Side | None] = {"local": "remote", "both": None}


def _resolved_on_both_sides(span: Span, path: str, base: Entry | None, local: Entry | None) -> bool:
    """Whether the local change is nothing but a resolution of a conflict that the remote side resolved too."""
    ours = Snapshot(span.checkout, span.local)
    for file in span.local_changes:
        folder, _, name = file.rpartition("/")
        if not (folder.startswith(conflicts.FOLDER) and name.startswith("resolution-")):
            continue
        resolution = conflicts.parse_resolution(name, ours.read(file))
        if (
            resolution
            and (resolution.onto, resolution.result) == (base and base.id, local and local.id)
            and (record := conflicts.parked(ours, folder.rpartition("/")[2]))
            and record.conflict.path == path
            and any(other.startswith(f"{folder}/resolution-") for other in span.remote_changes)
        ):
            return True
    return False


class _Names:
    """The remote side's new and edited files, for finding local names that cannot stand beside them."""

    def __init__(self, remote: Mapping[str, Change]) -> None:
        self.files = {_folded(path): path for path, change in remote.items() if change.new}
        self.exact = {path for path, change in remote.items() if change.new}
        self.folders = {folder for path in self.files for folder in _above(path)}

    def clash(self, path: str) -> str | None:
        folded = _folded(path)
        if path in self.exact:
            return None
        if folded in self.files:
            return f"its name differs only in letter case from the remote side's {self.files[folded]}"
        if folded in self.folders:
            return "it is a file on the local side and a folder on the remote side"
        if above := next((self.files[each] for each in _above(folded) if each in self.files), None):
            return f"{above} is a folder on the local side and a file on the remote side"
        return None


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
