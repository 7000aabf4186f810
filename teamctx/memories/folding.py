"""Reads a memory from its versions. Order comes from `replaces` alone, so every clone gets the same answer."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from core import formats, text
from teamctx.memories import files
from teamctx.memories.model import DRAFT, FOLDER, GONE, NAMES, REJECTED, SESSION, Fields, Memory, Version

if TYPE_CHECKING:
    from core.repo.snapshot import Snapshot


def from_files(identifier: str, contents: Mapping[str, bytes], reader: str | None = None) -> Memory | None:
    """From a folder's files by path, with the drafts of the person `reader`.

    Even if no file can be read it is a memory, whose `faults` say what is wrong.
    """
    drafts = drafts_by_author(contents).get(reader, []) if reader is not None else []
    return fold(identifier, [*_versions(contents, ".md"), *drafts])


def _versions(contents: Mapping[str, bytes], ending: str) -> Iterator[Version]:
    for path, data in contents.items():
        if path.endswith(ending):
            stem = path.removesuffix(ending)
            name = stem.rpartition("/")[2]
            try:
                version = files.decode(name, data)
            except ValueError as error:
                version = files.salvage(name, data, str(error))
            if ending == DRAFT or stem + SESSION in contents:
                session = text.leniently(contents.get(stem + SESSION, b"")).strip()[:200]
                version = replace(version, session=session, is_draft=ending == DRAFT)
            yield version


def drafts_by_author(contents: Mapping[str, bytes]) -> dict[str, list[Version]]:
    """The versions that wait for review, oldest first. A draft belongs to the author of the draft that it builds on.

    An approved draft has an `.md` file of the same name. A rejected one stays only where a later draft builds on it.
    """
    names = {path.rpartition("/")[2] for path in contents}
    drafts, parents = _in_order([each for each in _versions(contents, DRAFT) if f"{each.id}.md" not in names])
    authors: list[str] = []
    for draft, its_parents in zip(drafts, parents, strict=True):
        authors.append(authors[its_parents[0]] if its_parents else draft.author)
    needed = {number for number, draft in enumerate(drafts) if draft.id + REJECTED not in names}
    for number in reversed(range(len(drafts))):
        if number in needed:
            needed.update(parents[number])
    found: dict[str, list[Version]] = {}
    for number in sorted(needed):
        found.setdefault(authors[number], []).append(drafts[number])
    return found


def parse(identifier: str, contents: Mapping[str, bytes], reader: str | None = None) -> tuple[Memory | None, list[str]]:
    """As `from_files`, with the memory's faults, but None for one of which every version is malformed."""
    memory = from_files(identifier, contents, reader)
    if memory is None:
        return None, []
    is_usable = memory.newer_format or not all(version.fault for version in memory.versions)
    return memory if is_usable else None, memory.faults


def read(snapshot: "Snapshot", identifier: str, reader: str | None = None) -> Memory | None:
    return from_files(identifier, files_of(snapshot, identifier), reader)


def files_of(snapshot: "Snapshot", identifier: str) -> dict[str, bytes]:
    return dict(snapshot.files(f"{FOLDER}/{identifier}"))


def every(snapshot: "Snapshot") -> Iterator[Memory]:
    """All but those of which every version is malformed."""
    for name in snapshot.names(FOLDER):
        memory, _ = parse(name, files_of(snapshot, name))
        if memory:
            yield memory


def malformed(snapshot: "Snapshot") -> Iterator[str]:
    for name in snapshot.names(FOLDER):
        memory = read(snapshot, name)
        if memory:
            yield from memory.faults


def fold(identifier: str, versions: Sequence[Version]) -> Memory | None:
    if not versions:
        return None
    ordered, parents = _in_order(versions)
    replaced = {parent for each in parents for parent in each}
    heads = [number for number in range(len(ordered)) if number not in replaced]
    # An edit beats a concurrent deletion, which was decided without it in view.
    living = [number for number in heads if ordered[number].fields.state not in GONE] or heads[-1:]
    newer = [number for number in living if ordered[number].fault == formats.NEWER]
    readable = [number for number in living if not ordered[number].fault]
    # What was salvaged from a file has gaps, which a merge would take for edits.
    current = newer[-1:] or readable or living[-1:]
    if len(current) == 1:
        now = ordered[current[0]].fields
        forks = dict[str, tuple[Version, ...]]()
    else:
        now, forks = _merged(ordered, parents, current)
    heads.sort(key=lambda number: number in current)
    newer_format = any(version.fault == formats.NEWER for version in ordered)
    return Memory(identifier, tuple(ordered), tuple(ordered[number] for number in heads), now, forks, newer_format)


def as_of(memory: Memory, stamp: str) -> Memory | None:
    """What was believed at that time, by the writers' clocks."""
    return fold(memory.id, [version for version in memory.versions if version.at <= stamp])


def at_heads(memory: Memory, heads: Collection[str]) -> Memory | None:
    """As it stood when these versions were its heads."""
    wanted = set(heads)
    for version in reversed(memory.versions):
        if version.id in wanted:
            wanted.update(version.replaces)
    return fold(memory.id, [each for each in memory.versions if each.id in wanted])


def last_alive(memory: Memory) -> Memory | None:
    """As it stood before it was deleted or moved away."""
    found: Memory | None = memory
    while found and found.now.state in GONE:
        found = fold(memory.id, [version for version in found.versions if version not in found.heads])
    return found


def rivals(memory: Memory) -> list[tuple[Version, Fields]]:
    """Each concurrent edit, and what the memory would be if that one won every clash."""
    found = {}
    for clash in memory.forks.values():
        for version in clash:
            values = {name: getattr(version.fields, name) for name in memory.forks}
            found[version.id] = (version, replace(memory.now, **values))
    return list(found.values())


def _in_order(versions: Sequence[Version]) -> tuple[list[Version], list[list[int]]]:
    """Sorts each after those that it replaces, and gives their positions too. A loop or a missing one is no error."""
    by_id = {version.id: version for version in versions}
    waiting_for = {name: (by_id.keys() & version.replaces) - {name} for name, version in by_id.items()}
    children: dict[str, list[str]] = {name: [] for name in by_id}
    for name, older in waiting_for.items():
        for parent in older:
            children[parent].append(name)
    ready = sorted(name for name in by_id if not waiting_for[name])
    position: dict[str, int] = {}
    while len(position) < len(by_id):
        name = heapq.heappop(ready) if ready else min(by_id.keys() - position.keys())  # the latter breaks a loop
        position[name] = len(position)
        for child in children[name]:
            waiting_for[child].discard(name)
            if not waiting_for[child] and child not in position:
                heapq.heappush(ready, child)
    ordered = [by_id[name] for name in position]
    parents = [
        [position[parent] for parent in version.replaces if parent in position and position[parent] < number]
        for number, version in enumerate(ordered)
    ]
    return ordered, parents


def _merged(
    ordered: list[Version], parents: list[list[int]], heads: list[int]
) -> tuple[Fields, dict[str, tuple[Version, ...]]]:
    """Merges the heads field by field, and returns too the fields that clash, each with its rival versions."""
    ancestors: list[int] = []  # one bit for each version
    for own_parents in parents:
        bits = 0
        for parent in own_parents:
            bits |= ancestors[parent] | 1 << parent
        ancestors.append(bits)

    def latest(groups: Iterator[list[int]]) -> list[int]:
        """Those of the versions that none of the others descends from."""
        numbers = sorted({number for group in groups for number in group})
        return [one for one in numbers if not any(ancestors[other] >> one & 1 for other in numbers)]

    now: dict[str, Any] = {}
    forks = {}
    for name in NAMES:
        values = [getattr(version.fields, name) for version in ordered]
        set_by: list[list[int]] = []  # for each version, the versions that gave this field its value there
        for number, version in enumerate(ordered):
            inherited = latest(set_by[parent] for parent in parents[number])
            # A deletion's fields are blank and a salvaged version has gaps, and neither is an edit of them.
            is_blank = version.fields.state in GONE or version.fault
            is_kept = is_blank or all(values[other] == values[number] for other in inherited)
            set_by.append(inherited if inherited and is_kept else [number])
        by_value = {repr(values[number]): number for number in latest(set_by[head] for head in heads)}
        rivals = list(by_value.values())
        now[name] = values[rivals[-1]]
        # Whoever retired it meant to hide it, so a concurrent "stale" must not show it again.
        if name == "state" and any(values[number] == "retired" for number in rivals):
            now[name] = "retired"
        if len(rivals) > 1:
            forks[name] = tuple(ordered[number] for number in rivals)
    return Fields(**now), forks
