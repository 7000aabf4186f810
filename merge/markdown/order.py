"""The order of a merged page's blocks. Each addition follows the block that it followed on its side."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from merge.markdown.blocks import ITEM, ROW
from merge.markdown.drafts import Draft, Name


class _Branch(NamedTuple):
    """An added block, with the added blocks under it."""

    name: Name
    rank: tuple[int, int]
    children: list["_Branch"]


def merged(base: Draft, first: Draft, second: Draft) -> list[Name]:
    """Where either order would do, `first`'s additions come first. Raises ValueError if both sides reordered."""
    kept = _kept(base, first, second)
    ones, others = (_additions(base, draft, set(kept)) for draft in (first, second))
    # The same addition in two places goes where `first` has it.
    anchors = {branch.name: anchor for anchor, branches in ones.items() for branch in branches}
    gathered = defaultdict(list)
    for anchor, branches in others.items():
        for branch in branches:
            gathered[anchors.get(branch.name, anchor)].append(branch)
    names: list[Name] = []
    for anchor in (None, *kept):
        if anchor is not None:
            names.append(anchor)
        if anchor in ones or anchor in gathered:
            names += _joined(ones.get(anchor, []), gathered.get(anchor, []))
    return list(dict.fromkeys(names))


def _kept(base: Draft, first: Draft, second: Draft) -> list[Name]:
    """The base's blocks that both sides still have, in the order of the side that moved any."""
    common = base.blocks.keys() & first.blocks.keys() & second.blocks.keys()
    was, one, other = ([name for name in draft.blocks if name in common] for draft in (base, first, second))
    if one == other or was in (one, other):
        return other if one == was else one
    moved = next(base.blocks[name] for name, now in zip(was, one, strict=True) if name != now)
    raise ValueError(f"both sides moved blocks, differently, from line {moved.line + 1} {moved.section}")


def _additions(base: Draft, draft: Draft, kept: set[Name]) -> dict[Name | None, list[_Branch]]:
    """By the kept block that they follow."""
    found: dict[Name | None, list[_Branch]] = defaultdict(list)
    anchor = None
    here: dict[Name | None, _Branch] = {}
    for name in draft.blocks:
        if name in kept:
            anchor = name
            here = {}
        elif name not in base.blocks:
            parent = here.get(draft.parent(name))
            here[name] = _Branch(name, _rank(draft, name), [])
            (parent.children if parent else found[anchor]).append(here[name])
    return found


def _rank(draft: Draft, name: Name) -> tuple[int, int]:
    """What would be captured comes before what would capture it: the deeper first, then items, then headings."""
    block = draft.blocks[name]
    depth = sum(1 for _ in block.ancestors)
    if block.level:
        return -depth, 8 - block.level
    return -depth, 0 if block.kind in (ITEM, ROW) else 1


def _joined(ones: list[_Branch], others: list[_Branch]) -> Iterator[Name]:
    """Keeps each side's order. A branch that both have comes once, with the children of both."""
    twins = {branch.name: branch for branch in others}
    shared = {branch.name for branch in ones} & twins.keys()
    one_runs, other_runs = _runs(ones, shared), _runs(others, shared)
    for start, run in one_runs.items():
        if start is not None:
            yield start
            yield from _joined(run.pop(0).children, other_runs[start].pop(0).children)
        for branch in heapq.merge(run, other_runs[start], key=lambda each: each.rank):
            yield branch.name
            if branch.children:
                yield from _joined(branch.children, [])


def _runs(branches: list[_Branch], shared: set[Name]) -> dict[Name | None, list[_Branch]]:
    """Split before each shared branch."""
    run: list[_Branch] = []
    runs: dict[Name | None, list[_Branch]] = {None: run}
    for branch in branches:
        if branch.name in shared:
            run = runs[branch.name] = []
        run.append(branch)
    return runs
