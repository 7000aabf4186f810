"""Finds, in a file that has been edited since, the places that a conflict is about.

A line diff alone lumps a clash together with whatever was changed next to it. So each place is looked for by the
texts that it is known to have had, and then by likeness. In doubt it takes in more, since a place is always shown.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from merge import lines
from merge.lines import Lines

_ALIKE = 0.6
_MOST_COMPARISONS = 2000  # of two lines, for one place
_HAS_WORDS = re.compile(rb"[\w\x80-\xff]")


class Range(NamedTuple):
    start: int
    end: int


class Sought(NamedTuple):
    at: Range  # in the reference
    known: Sequence[Lines]  # the texts that may stand there, the two sides first
    is_addition: bool = False  # nothing but a known text is taken for it


class Mapping:
    """Where the lines of one version are in another."""

    def __init__(self, old: Lines, new: Lines) -> None:
        self.before: list[Range] = []
        self.after: list[Range] = []
        shift = 0
        for edit in lines.edits(old, new):
            self.before.append(Range(edit.start, edit.end))
            self.after.append(Range(edit.start + shift, edit.start + shift + len(edit.lines)))
            shift += len(edit.lines) - (edit.end - edit.start)

    def around(self, at: Range, *, touching: bool) -> tuple[Range, Range]:
        """The range, widened by the edits that overlap it or also by those that touch it, in each version."""
        first = (bisect_left if touching else bisect_right)(self.before, at.start, key=lambda each: each.end)
        last = (bisect_right if touching else bisect_left)(self.before, at.end, key=lambda each: each.start)
        if first >= last:
            return at, Range(at.start + self._shift(first), at.end + self._shift(first))
        old = Range(min(at.start, self.before[first].start), max(at.end, self.before[last - 1].end))
        return old, Range(old.start + self._shift(first), old.end + self._shift(last))

    def _shift(self, edits: int) -> int:
        return self.after[edits - 1].end - self.before[edits - 1].end if edits else 0


def has_words(line: bytes) -> bool:
    return bool(_HAS_WORDS.search(line))


def find(reference: Lines, today: Lines, sought: Sequence[Sought]) -> list[Range]:
    """The range of today's lines for each place. No two overlap."""
    search = _Search(reference, today)
    found: dict[int, Range] = {}
    floor = 0
    for number, each in enumerate(sought):
        known = search.by_known_text(each, floor)
        if known:
            found[number] = known
            floor = known.end
    ceilings = [len(today)] * (len(sought) + 1)
    for number in reversed(range(len(sought))):
        ceilings[number] = found[number].start if number in found else ceilings[number + 1]
    floor = 0
    gone = []
    for number, each in enumerate(sought):
        if number not in found:
            found[number] = search.by_likeness(each, Range(floor, ceilings[number]))
            gone += [] if search.resembles(each, found[number]) else [number]
        floor = found[number].end
    for number in gone:
        elsewhere = moved(search.mapping, _cut(reference, sought[number].at), today)
        others = [each for other, each in found.items() if other != number]
        if elsewhere and not any(each.start < elsewhere.end and elsewhere.start < each.end for each in others):
            found[number] = elsewhere
    return [found[number] for number in range(len(sought))]


def moved(mapping: Mapping, text: Lines, today: Lines) -> Range | None:
    """The one place among today's new lines that holds this text."""
    if not any(map(has_words, text)):
        return None
    runs = [run for added in mapping.after for run in _runs(text, today, added)]
    return runs[0] if len(runs) == 1 else None


def _runs(text: Lines, today: Lines, within: Range) -> list[Range]:
    starts = (at for at in range(within.start, within.end - len(text) + 1) if today[at] == text[0])
    return [Range(at, at + len(text)) for at in starts if today[at : at + len(text)] == text]


class _Search:
    def __init__(self, reference: Lines, today: Lines) -> None:
        self.reference = reference
        self.today = today
        self.mapping = Mapping(reference, today)

    def by_known_text(self, sought: Sought, floor: int) -> Range | None:
        text = _cut(self.reference, sought.at)
        exact = self.mapping.around(sought.at, touching=False)[1]
        is_intact = bool(text) and exact.start >= floor and _cut(self.today, exact) == text
        wide = self.mapping.around(sought.at, touching=True)[1]
        wide = Range(max(wide.start, floor), max(wide.end, floor))
        for known in sorted(filter(None, (text, *sought.known)), key=len, reverse=True):
            for run in _runs(known, self.today, wide):
                if is_intact and not (run.start <= exact.start and exact.end <= run.end):
                    continue
                is_telling = is_intact or run == wide or any(map(has_words, known))
                if is_telling and not self._goes_on(run, wide, sought):
                    return run
        return None

    def _goes_on(self, run: Range, wide: Range, sought: Sought) -> bool:
        """Whether the run is only what is left unchanged of a longer side, whose other lines were reworded."""
        inside = set(_cut(self.today, run))
        beside = self.today[wide.start : run.start] + self.today[run.end : wide.end]
        longer = [side for side in sought.known[:2] if inside < set(side)]
        missing = [line for side in longer for line in side if line not in inside]
        return any(_likenesses(beside, missing))

    def by_likeness(self, sought: Sought, room: Range) -> Range:
        at = sought.at
        is_gap = at.start == at.end
        old, new = self.mapping.around(at, touching=is_gap)
        same_position = None
        if old.end - old.start == new.end - new.start:
            same_position = _clamped(Range(at.start - old.start + new.start, at.end - old.start + new.start), room)
        new = _clamped(new, room)
        window = _cut(self.today, new)
        own = _likenesses(window, [] if sought.is_addition else self._lines_of(sought))
        above = _likenesses(window, self.reference[old.start : at.start])
        below = _likenesses(window, self.reference[at.end : old.end])
        alike = [new.start + n for n in range(len(window)) if own[n] > max(above[n], below[n])]
        if same_position and (not alike or self.resembles(sought, same_position)):
            return same_position
        # Lines that were the neighbours' are no part of the place.
        end = next((n for n in range(len(window)) if below[n] > max(own[n], above[n])), len(window))
        start = max((n + 1 for n in range(end) if above[n] > max(own[n], below[n])), default=0)
        rest = Range(new.start + start, new.start + end)
        if alike and (is_gap or end - start > max(map(len, sought.known))):
            return Range(alike[0], alike[-1] + 1)
        if not is_gap:
            return rest
        gap = rest.start if old.start == at.start < old.end else rest.end
        return Range(gap, gap)

    def _lines_of(self, sought: Sought) -> Lines:
        return list(dict.fromkeys(line for text in (_cut(self.reference, sought.at), *sought.known) for line in text))

    def resembles(self, sought: Sought, found: Range) -> bool:
        return any(_likenesses(_cut(self.today, found), self._lines_of(sought)))


def _cut(text: Lines, at: Range) -> Lines:
    return text[at.start : at.end]


def _clamped(at: Range, room: Range) -> Range:
    start, end = (min(max(each, room.start), room.end) for each in at)
    return Range(start, end)


def _likenesses(found: Lines, models: Lines) -> list[float]:
    """How much each line is like the nearest model, from 0 for not at all to 1."""
    worded = set(filter(has_words, models))
    if len(found) * len(worded) > _MOST_COMPARISONS:
        return [float(line in worded) for line in found]
    ratios = [
        max((SequenceMatcher(None, line.strip()[:200], model.strip()[:200]).ratio() for model in worded), default=0)
        for line in found
    ]
    return [ratio if ratio >= _ALIKE else 0 for ratio in ratios]
