"""Works out what taking a decision back makes of the file: its changes in reverse. Every edit made since stays."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from core.repo import history
from merge import choices, lines
from merge.conflicts import Resolution
from merge.deciding import places
from merge.deciding.case import Case
from merge.deciding.clashes import Document, Text
from merge.deciding.places import Range
from merge.lines import Edit, Lines
from merge.versions import Merged, Versions


@dataclass(frozen=True)
class Undone:
    result: bytes | None
    mode: str
    stayed: list[int]  # the first lines of the other changes that it could not take out again
    is_complete: bool  # False where a decided place was edited since, and keeps that text


def of(case: Case) -> Undone:
    """`case` is a conflict that is closed."""
    today = case.today
    resolution, texts = _applied(case)
    before = case.folder.before(resolution)
    mode = resolution.mode_before or today.mode
    is_untouched = _id(today.data) == resolution.result and not (today.obstacle and before is not None)
    if before is None or b"\0" in before or case.is_whole:
        if is_untouched:
            return Undone(before, mode, [], True)
        if case.is_whole:
            return Undone(today.data, today.mode, [], today.data == before)
        before = case.versions.remote or b""
    after = case.folder.after(resolution) or case.frame.render(texts) or b""
    result, is_complete = _reversed(case, before, after)
    if case.failure(result) and not case.failure(today.data):
        return Undone(today.data, today.mode, sorted(case.brought), False)
    return Undone(result, mode, _stayed(case, result), is_complete)


def _applied(case: Case) -> tuple[Resolution, list[Text]]:
    """Of resolutions that agree, one that the file came from."""
    standing = list(zip(case.conflict.resolutions, case.decided, strict=True))
    return next((each for each in standing if each[0].result == _id(case.today.data)), standing[0])


def _id(data: bytes | None) -> str | None:
    return None if data is None else history.blob_id(data)


def _reversed(case: Case, before: bytes, after: bytes) -> tuple[bytes | None, bool]:
    """Today's file without the step from `before` to `after`, and whether all of that could be taken out."""
    now = case.today.data or b""
    if now == after:
        return before, True
    if choices.has_values(case.versions.path):
        versions = Versions(case.versions.path, after, now, before)
        verdict = choices.by_value(versions, "remote")
        if isinstance(verdict, Merged):
            return verdict.content, isinstance(choices.by_value(versions), Merged)
    document = Document.of(now)
    finder = _Finder(Document.of(after).lines, document.lines)
    ranges: list[Range] = []
    texts: list[Text] = []
    is_complete = True
    for edit in _steps_back(case, before, after):
        found = finder.ranges(Range(edit.start, edit.end))
        is_complete &= bool(found)
        if found:
            ranges += found
            texts += [b"".join(finder.not_retyped(edit.lines)), *[b""] * (len(found) - 1)]
    return document.replaced(ranges, texts), is_complete


def _steps_back(case: Case, before: bytes, after: bytes) -> Iterator[Edit]:
    """The edits that lead from `after` to `before`. Where two places touch, each has its own."""
    old, new = Document.of(before).lines, Document.of(after).lines
    pairs = zip(case.locate(after).ranges, case.locate(before).ranges, strict=True)
    borders = sorted({border for in_new, in_old in pairs for border in zip(in_new, in_old, strict=True)})
    mapping = places.Mapping(new, old)
    for in_new, in_old in zip(mapping.before, mapping.after, strict=True):
        cuts = [(in_new.start, in_old.start)]
        for at_new, at_old in borders:
            if cuts[-1][0] < at_new < in_new.end and cuts[-1][1] <= at_old <= in_old.end:
                cuts.append((at_new, at_old))
        cuts.append((in_new.end, in_old.end))
        for (start, first), (end, last) in pairwise(cuts):
            yield Edit(start, end, old[first:last])


class _Finder:
    """Finds the decided file's lines in today's."""

    def __init__(self, decided: Lines, today: Lines) -> None:
        self.decided = decided
        self.today = today
        self.mapping = places.Mapping(decided, today)
        self.new_lines = {line for line in set(today) - set(decided) if places.has_words(line)}

    def ranges(self, at: Range) -> list[Range]:
        """Where each line is today, or the gap that an empty range is. Empty if any of the lines has been changed."""
        if at.start == at.end:
            gap = self.mapping.around(at, touching=True)[1].end
            return [Range(gap, gap)]
        each_line = [Range(number, number + 1) for number in range(*at)]
        found = [self.mapping.around(line, touching=False)[1] for line in each_line]
        if [self.today[start:end] for start, end in found] == [[line] for line in self.decided[at.start : at.end]]:
            return found
        moved = places.moved(self.mapping, self.decided[at.start : at.end], self.today)
        return [moved] if moved else []

    def not_retyped(self, text: Lines) -> Lines:
        return [line for line in text if line not in self.new_lines]


def _stayed(case: Case, result: bytes | None) -> list[int]:
    """A change that stays in, or that someone has edited or deleted since, must not come in a second time."""
    if choices.has_values(case.versions.path):
        return []  # a key is there only once, and a later value is shown as a clash
    now, undone = (Counter(Document.of(data or b"").lines) for data in (case.today.data, result))
    stayed = set(case.brought)
    for slot in (case.frame.slots[number] for number in case.others):
        was, local = (Counter(lines.split(text or b"")) for text in (slot.was, slot.local))
        is_gone = all(undone[line] < now[line] for line in local - was if places.has_words(line))
        is_back = all(undone[line] > now[line] for line in was - local if places.has_words(line))
        if is_gone and is_back:
            stayed.discard(slot.at.start)
    return sorted(stayed)
