"""Finds which block of the base each block of a side is: unchanged, moved, edited, or none."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise, product

from merge.markdown.blocks import Block

_MOST_COMPARISONS = 900  # in one changed stretch; a longer one is paired in order
_MOVED_AND_EDITED = 0.6  # the share of words that shows it
Pairs = dict[Block, Block]  # a side's block: the base's


def match(base: Sequence[Block], side: Sequence[Block]) -> Pairs:
    """What took a block's place counts as its edit, however unlike. Otherwise two rewrites would both be kept."""
    pairs: Pairs = {}
    for key in (_text_and_parents, _text):
        _pair_equal(base, side, pairs, key)
    for old, new in list(_stretches(base, side, pairs)):
        _pair_in_order(old, new, pairs, _text)
        _pair_similar(old, new, pairs)
        _pair_in_order(old, new, pairs, _kind)
    _pair_similar(base, side, pairs, least=_MOVED_AND_EDITED)
    return pairs


def _text(block: Block) -> Hashable:
    return block.kind, block.words


def _text_and_parents(block: Block) -> Hashable:
    return block.kind, block.words, *(each.words for each in block.ancestors)


def _kind(block: Block) -> Hashable:
    return block.kind


def _unpaired(
    base: Sequence[Block], side: Sequence[Block], pairs: Pairs, key: Callable[[Block], Hashable]
) -> Iterator[tuple[list[Block], list[Block]]]:
    """The base's and the side's blocks that are still free, for each value of the key."""
    taken = {pairs[block] for block in side if block in pairs}
    groups: dict[Hashable, tuple[list[Block], list[Block]]] = defaultdict(lambda: ([], []))
    for block in base:
        if block not in taken:
            groups[key(block)][0].append(block)
    for block in side:
        if block not in pairs:
            groups[key(block)][1].append(block)
    return iter(groups.values())


def _pair_equal(base: Sequence[Block], side: Sequence[Block], pairs: Pairs, key: Callable[[Block], Hashable]) -> None:
    """Wherever they stand. Where the number of equal blocks has changed, only their neighbours tell them apart."""
    for old, new in _unpaired(base, side, pairs, key):
        if len(old) == len(new):
            pairs.update(zip(new, old, strict=True))


def _pair_in_order(old: list[Block], new: list[Block], pairs: Pairs, key: Callable[[Block], Hashable]) -> None:
    for olds, news in _unpaired(old, new, pairs, key):
        pairs.update(zip(news, olds, strict=False))


def _pair_similar(old: Sequence[Block], new: Sequence[Block], pairs: Pairs, least: float = 0) -> None:
    for olds, news in _unpaired(old, new, pairs, _kind):
        if not 0 < len(olds) * len(news) <= _MOST_COMPARISONS:
            continue
        words = {block: set(re.findall(r"\w+", block.words)) for block in (*olds, *news)}
        likeness = {(a, b): len(words[a] & words[b]) / (len(words[a] | words[b]) or 1) for a, b in product(olds, news)}
        taken = set()
        for was, now in sorted(likeness, key=likeness.__getitem__, reverse=True):
            if likeness[was, now] > least and was not in taken and now not in pairs:
                pairs[now] = was
                taken.add(was)


def _stretches(base: Sequence[Block], side: Sequence[Block], pairs: Pairs) -> Iterator[tuple[list[Block], list[Block]]]:
    """The free blocks of each version, between two blocks that have stayed in their order."""
    taken = set(pairs.values())
    place = {block: number for number, block in enumerate(base)}
    steady = _longest_rising([(place[pairs[block]], number) for number, block in enumerate(side) if block in pairs])
    for (old_start, new_start), (old_end, new_end) in pairwise([(-1, -1), *steady, (len(base), len(side))]):
        old = [block for block in base[old_start + 1 : old_end] if block not in taken]
        new = [block for block in side[new_start + 1 : new_end] if block not in pairs]
        if old and new:
            yield old, new


def _longest_rising(places: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence in ascending order, by patience sorting."""
    tops: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for place in places:
        pile = bisect_left(tops, place)
        before[place] = tops[pile - 1] if pile else None
        tops[pile : pile + 1] = [place]
    found = []
    last = tops[-1] if tops else None
    while last:
        found.append(last)
        last = before[last]
    return found[::-1]
