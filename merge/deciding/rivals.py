"""A conflict that was decided, or reopened, on both sides of a sync.

Merging the two files as they are would park the disagreement a second time, and could bring the local side's other
changes in twice. So the local decision is taken out of the merge: the remote one stays in the file, each person's
ordinary edits merge as usual, and the conflict reopens if the two differ on a clash.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from core import ids
from core.errors import OxError
from core.repo import snapshot
from core.repo.snapshot import Snapshot
from merge import conflicts
from merge.conflicts import Conflict, Folder
from merge.deciding import located
from merge.deciding.case import Case, Clash, Today
from merge.deciding.clashes import Text
from merge.versions import Versions


@dataclass
class Rivals:
    versions: dict[str, Versions] = field(default_factory=dict)  # what is left to merge, by path
    reopened: list[Conflict] = field(default_factory=list)
    records: dict[str, bytes] = field(default_factory=dict)  # new files, by their path


def _decided_in(paths: Iterable[str]) -> set[str]:
    in_folders = (path.split("/") for path in paths if path.startswith(f"{conflicts.FOLDER}/"))
    return {parts[2] for parts in in_folders if len(parts) == 4 and parts[3].startswith("resolution-")}


def find(
    fork: Snapshot, remote: Snapshot, local: Snapshot, by_remote: Iterable[str], by_local: Iterable[str]
) -> Rivals:
    """`by_remote` and `by_local` are the paths that each side has changed."""
    rivals = Rivals()
    ours = _decided_in(by_local)
    for name in sorted(ours & _decided_in(by_remote) if ours else ()):
        was, theirs, own = (conflicts.parked(each, name) for each in (fork, remote, local))
        joined = conflicts.parked(local, name, joined_with=remote)
        if not (was and theirs and own and joined and joined.conflict.is_readable):
            continue
        moves = [each.moved_to for each in (*own.conflict.resolutions, *own.conflict.undos) if each.moved_to]
        path = next((each for each in moves if local.entry(each)), own.conflict.path)
        three = (snapshot.content(each.checkout, each.entry(path)) for each in (fork, remote, local))
        versions = rivals.versions.get(path) or Versions(path, *three)
        with suppress(OxError):  # what cannot be taken apart goes through the tiers as it is
            rivals.versions[path] = _without_local_decision(versions, was, theirs, own)
        if joined.conflict.resolutions and joined.conflict.is_open:
            agreed = _agreement(joined)
            rivals.records |= agreed
            rivals.reopened += [] if agreed else [joined.conflict]
    return rivals


def _without_local_decision(versions: Versions, was: Folder, theirs: Folder, own: Folder) -> Versions:
    """Makes the base hold the remote side's decision, so that this is no change any more. The local version too."""
    pairs = ((was, versions.base), (theirs, versions.remote), (own, versions.local))
    cases = [Case(folder, Today(versions.path, data)) for folder, data in pairs]
    if any(each.is_whole for each in cases):
        cases = [Case(each.folder, each.today, whole=True) for each in cases]
    base, remote, local = cases
    in_place: dict[int, Text] = {}
    for clash in _parked_clashes(remote):
        decided = clash.decided[0][1] if clash.decided else remote.frame.slots[clash.index].was
        in_place[clash.index] = decided if clash.is_edited else clash.today
    in_place |= {clash.index: clash.today for clash in _parked_clashes(base) if clash.is_edited}
    aligned = replace(versions, base=base.rewritten(_other_changes(base, remote) | in_place))
    if not theirs.conflict.resolutions:
        return aligned  # the remote side took its decision back, so the local one applies
    at_fork = {clash.index: clash.today for clash in _parked_clashes(base)}
    undoable = (clash for clash in _parked_clashes(local) if _is_only_decided(local, clash, at_fork[clash.index]))
    decided_here = {clash.index: in_place[clash.index] for clash in undoable}
    return replace(aligned, local=local.rewritten(_other_changes(local, remote) | decided_here))


def _is_only_decided(case: Case, clash: Clash, at_fork: Text) -> bool:
    """Whether the place holds no edit that only this side has."""
    if not clash.is_edited:
        return True
    return not case.is_whole and clash.today == located.both(case.versions.path, clash.base, at_fork, clash.local)


def _parked_clashes(case: Case) -> list[Clash]:
    return [clash for clash in case.clashes if clash.is_parked]


def _other_changes(case: Case, remote: Case) -> dict[int, Text]:
    """Brings each of the other changes in, or takes it out, as the remote side has it."""
    slots = case.frame.slots
    # A decision may have left one out unawares, as with a file that never held it.
    left_out = {n for n in remote.others if remote.conflict.resolutions and slots[n].at.start not in remote.brought}
    texts = {number: text for number, text in case.waiting.items() if number in remote.settled - left_out}
    for number in case.settled - remote.settled:
        slot = slots[number]
        if case.found.texts[number] == slot.local:
            texts[number] = slot.was
    return texts


def _agreement(folder: Folder) -> dict[str, bytes]:
    """A resolution that replaces those which agree on every clash, and yet name different versions.

    The first release counted a person's other edits into their version, and would show such a conflict as open.
    """
    conflict = folder.conflict
    case = Case(folder, Today(conflict.path, folder.read("remote")))
    first, *others = case.decided
    if any(texts[clash.index] != first[clash.index] for clash in case.clashes for texts in others):
        return {}
    last = conflict.resolutions[-1]
    joint = replace(last, id=ids.new(), replaces=[each.id for each in conflict.resolutions])
    before = folder.read(f"resolution-{last.id}.before")
    files = conflicts.resolution_files(joint, folder.chosen(last), before, folder.after(last))
    return {f"{conflicts.FOLDER}/{conflict.id}/{name}": data for name, data in files.items()}
