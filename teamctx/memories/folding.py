"""Reads a memory from its versions. Order comes from `replaces` alone, so every clone gets the same answer."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from core import formats
from teamctx.memories import files
from teamctx.memories.model import FOLDER, GONE, NAMES, Fields, Memory, Version

if TYPE_CHECKING:
    from core.repo.snapshot import Snapshot


def from_files(identifier: str, contents: Mapping[str, bytes]) -> Memory | None:
    """From a folder's files by path. Even if none can be read it is a memory, whose `faults` say what is wrong."""
    versions = []
    for path, data in contents.items():
        if path.endswith(".md"):
            name = path.rpartition("/")[2].removesuffix(".md")
            try:
                versions.append(files.decode(name, data))
            except ValueError as error:
                versions.append(files.salvage(name, data, str(error)))
    return fold(identifier, versions)


def parse(identifier: str, contents: Mapping[str, bytes]) -> tuple[Memory | None, list[str]]:
    """As `from_files`, with the memory's faults, but None for one of which every version is malformed."""
    memory = from_files(identifier, contents)
    if memory is None:
        return None, []
    is_usable = memory.newer_format or not all(version.fault for version in memory.versions)
    return memory if is_usable else None, memory.faults


def read(snapshot: "Snapshot", identifier: str) -> Memory | None:
    return from_files(identifier, dict(snapshot.files(f"{FOLDER}/{identifier}")))


def every(snapshot: "Snapshot") -> Iterator[Memory]:
    """All but those of which every version is malformed."""
    for name in snapshot.names(FOLDER):
        memory, _ = parse(name, dict(snapshot.files(f"{FOLDER}/{name}")))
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
        now, forks = ordered[current[0]].fields, dict[str, tuple[Version, ...]]()
    else:
        now, forks = _merged(ordered, parents, current)
    heads.sort(key=lambda number: number in current)
    newer_format = any(version.fault == formats.NEWER for version in ordered)
    return Memory(identifier, tuple(ordered), tuple(ordered[number] for number in heads), now, forks, newer_format)


def as_of(memory: Memory, stamp: str) -> Memory | None:
    """What was believed at that time, by the writers' clocks."""
    return fold(memory.id, [version for version in memory.versions if version.at <= stamp])


def last_alive(memory: Memory) -> Memory | None:
    """As it stood before it was deleted or moved away."""
    found: Memory | None = memory
    while found and found.now.state in GONE:
        found = fold(memory.id, [version for version in found.versions if version not in found.heads])
    return found


def _in_order(versions: Sequence[Version]) -> tuple[list[Version], list[list[int]]]:
    """Each after those that it replaces, with their positions. A loop or a missing version is no error."""
    by_id = {version.id: version for version in versions}
    waits = {name: {each for each in by_id[name].replaces if each in by_id and each != name} for name in by_id}
    children: dict[str, list[str]] = {name: [] for name in by_id}
    for name, older in waits.items():
        for each in older:
            children[each].append(name)
    ready, position = sorted(name for name in waits if not waits[name]), dict[str, int]()
    while len(position) < len(by_id):
        name = heapq.heappop(ready) if ready else min(by_id.keys() - position.keys())
        position[name] = len(position)
        for child in children[name]:
            waits[child].discard(name)
            if not waits[child] and child not in position:
                heapq.heappush(ready, child)
    ordered = [by_id[name] for name in position]
    parents = [[position[p] for p in each.replaces if position.get(p, at) < at] for at, each in enumerate(ordered)]
    return ordered, parents


def _merged(
    ordered: list[Version], parents: list[list[int]], heads: list[int]
) -> tuple[Fields, dict[str, tuple[Version, ...]]]:
    """For each field, the versions that changed it and that no later change has seen."""
    ancestors: list[int] = []  # one bit for each version
    for each in parents:
        bits = 0
        for parent in each:
            bits |= ancestors[parent] | 1 << parent
        ancestors.append(bits)

    def latest(groups: Iterator[list[int]]) -> list[int]:
        changers = sorted({number for group in groups for number in group})
        return [one for one in changers if not any(ancestors[other] >> one & 1 for other in changers)]

    now, forks = dict[str, Any](), {}
    for name in NAMES:
        values, changed_by = [getattr(version.fields, name) for version in ordered], list[list[int]]()
        for number, each in enumerate(parents):
            inherited = latest(changed_by[parent] for parent in each)
            # A deletion's fields are blank, which is no edit of them.
            blank = ordered[number].fields.state in GONE
            same = inherited and (blank or all(values[other] == values[number] for other in inherited))
            changed_by.append(inherited if same else [number])
        rivals = list({repr(values[number]): number for number in latest(changed_by[head] for head in heads)}.values())
        # Whoever retired it meant to hide it, so a concurrent "stale" must not show it again.
        now[name] = "retired" if name == "state" and "retired" in (values[n] for n in rivals) else values[rivals[-1]]
        if len(rivals) > 1:
            forks[name] = tuple(ordered[number] for number in rivals)
    return Fields(**now), forks
