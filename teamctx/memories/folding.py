"""Reads a memory from its versions. Order comes from `replaces` alone, so every clone gets the same answer."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from teamctx.memories import files
from teamctx.memories.model import FOLDER, GONE, NAMES, Fields, Memory, Version

if TYPE_CHECKING:
    from core.repo.snapshot import Snapshot


def parse(identifier: str, contents: Mapping[str, bytes]) -> tuple[Memory | None, list[str]]:
    """From a folder's files by path, with a note on each that had to be skipped."""
    versions, faults = [], []
    for path, data in contents.items():
        try:
            if path.endswith(".md"):
                versions.append(files.decode(path.rpartition("/")[2].removesuffix(".md"), data))
        except ValueError as error:
            faults.append(f"{path}: {error}")
    return fold(identifier, versions), faults


def read(snapshot: "Snapshot", identifier: str) -> Memory | None:
    return parse(identifier, dict(snapshot.files(f"{FOLDER}/{identifier}")))[0]


def every(snapshot: "Snapshot") -> Iterator[Memory]:
    return filter(None, (read(snapshot, name) for name in snapshot.names(FOLDER)))


def malformed(snapshot: "Snapshot") -> Iterator[str]:
    for name in snapshot.names(FOLDER):
        yield from parse(name, dict(snapshot.files(f"{FOLDER}/{name}")))[1]


def fold(identifier: str, versions: Sequence[Version]) -> Memory | None:
    if not versions:
        return None
    ordered, parents = _in_order(versions)
    replaced = {parent for each in parents for parent in each}
    heads = [number for number in range(len(ordered)) if number not in replaced]
    # An edit beats a concurrent deletion, which was decided without it in view.
    living = [number for number in heads if ordered[number].fields.state not in GONE] or heads[-1:]
    now, forks = (ordered[living[0]].fields, {}) if len(living) == 1 else _merged(ordered, parents, living)
    heads.sort(key=lambda number: number in living)
    return Memory(identifier, tuple(ordered), tuple(ordered[number] for number in heads), now, forks)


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
