"""A text as lines with their parents, and the check that a merge has kept both."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from merge import lines, rewording

_WORDS = re.compile(r"[^\W_]+")
_MOST_PLACES = 50  # that one text is compared with, where its parents were reworded


class Place(NamedTuple):
    kind: str = "text"  # of the block that the line is in
    parents: tuple[str, ...] = ()  # the outermost first


class Line(NamedTuple):
    text: str  # without white space around it
    place: Place
    number: int
    block: str = ""  # the code block or the like that it is only a part of
    above: str = ""  # the paragraph above its list, unless that is among its parents


class Outline:
    """It leaves out lines without a letter or digit: a bracket or a fence shows in the places of the others."""

    def __init__(self, found: Iterator[Line], *, is_prose: bool = False) -> None:
        self.lines = [line for line in found if _WORDS.search(line.text)]
        self.is_prose = is_prose  # an addition may stay under a parent that was lightly reworded
        self.counts = Counter(line.text for line in self.lines)
        self.placed = {(line.text, line.place) for line in self.lines}
        self.parents = {parent for place in {line.place for line in self.lines} for parent in place.parents}


def shown(text: str) -> str:
    """Its first line, quoted for a reason."""
    line = text.strip().partition("\n")[0].strip()
    return repr(line if len(line) <= 60 else line[:59] + "…")


def by_line(text: str) -> Outline:
    place = Place()
    return Outline(Line(line.strip(), place, number) for number, line in enumerate(text.split("\n"), 1))


def by_indentation(text: str, has_tables: bool) -> Outline:
    """With `has_tables`, a line such as `[table]` is the parent of those below it."""

    def found() -> Iterator[Line]:
        above: list[tuple[int, str]] = []
        for number, line in enumerate(text.split("\n"), 1):
            words = line.strip().removesuffix(",")
            if not words or words.startswith(("#", "//")):
                continue
            depth = -1 if has_tables and line.startswith("[") else len(line) - len(line.lstrip())
            while above and above[-1][0] >= depth:
                above.pop()
            yield Line(words, Place(parents=tuple(each for _, each in above[-20:])), number)
            above.append((depth, words))

    return Outline(found())


def moved(base: Outline, remote: Outline, local: Outline, result: Outline) -> str | None:
    """Names a line that the result has lost, or has put under a parent that it had on no side."""
    places_of = _by_text(result)
    for name, side, other in (("remote", remote, local), ("local", local, remote)):
        added = _added(base, side)
        for line in side.lines:
            is_gone = other.counts[line.text] < base.counts[line.text] and line not in added
            if is_gone or (line.text, line.place) in base.placed or (line.text, line.place) in result.placed:
                continue
            now = places_of[line.text]
            if not any(_is_same(line.place, each.place, side, other, line in added) for each in now[:_MOST_PLACES]):
                outcome = _described(now[0].place) if now else "lost"
                return f"the {name} side's {_named(line)}, would be {outcome}"
        if stray := _under_a_new_paragraph(added, base, side, result):
            return f"the {name} side's {shown(stray.text)} would come under {shown(stray.above)}"
    return _captured(remote, local, result)


def _by_text(outline: Outline) -> defaultdict[str, list[Line]]:
    found = defaultdict(list)
    for line in outline.lines:
        found[line.text].append(line)
    return found


def _added(base: Outline, side: Outline) -> set[Line]:
    """The side's new lines, without those that it only moved or that reword an old line in its place."""
    old, new = ([f"{line.text}\n".encode(errors="surrogateescape") for line in each.lines] for each in (base, side))
    added = set()
    shift = 0
    for edit in lines.edits(old, new):
        start = edit.start + shift
        replaced = base.lines[edit.start : edit.end]
        old_words = {word for line in replaced for word in _WORDS.findall(line.text)}
        for line in side.lines[start : start + len(edit.lines)]:
            words = _WORDS.findall(line.text)
            is_edit = len(edit.lines) <= len(replaced) and 2 * sum(map(old_words.__contains__, words)) >= len(words)
            if side.counts[line.text] > base.counts[line.text] and not is_edit:
                added.add(line)
        shift += len(edit.lines) - len(replaced)
    return added


def _is_same(was: Place, now: Place, side: Outline, other: Outline, is_added: bool) -> bool:
    """Whether the other side has only reworded the parents. An addition needs more likeness than an old line."""
    if was.kind != now.kind or len(was.parents) != len(now.parents):
        return False
    for old, new in zip(was.parents, now.parents, strict=True):
        if old == new:
            continue
        is_replaced = old not in other.parents and new not in side.parents
        if not (is_replaced and (not is_added or (side.is_prose and rewording.is_light(old, new)))):
            return False
    return True


def _under_a_new_paragraph(added: set[Line], base: Outline, side: Outline, result: Outline) -> Line | None:
    """A list item that has joined the other side's new list, whose paragraph may say what the list is."""
    own = {line.text: line.above for line in added}
    known = {line.above for line in side.lines} | {line.above for line in result.lines if line.text in base.counts}
    for line in result.lines:
        if line.above and line.above not in known and line.text in own:
            was = own[line.text]
            if not (rewording.is_light(was, line.above) or _is_elsewhere(line, side, result)):
                return line
    return None


def _is_elsewhere(line: Line, side: Outline, result: Outline) -> bool:
    """Whether this copy of the line is the other side's own."""
    return result.counts[line.text] > side.counts[line.text]


def _captured(remote: Outline, local: Outline, result: Outline) -> str | None:
    """A line that neither side touched can still end up under a new parent."""
    strays = [line for line in result.lines if not any((line.text, line.place) in x.placed for x in (remote, local))]
    if not strays:
        return None
    sides = [(_by_text(remote), remote, local), (_by_text(local), local, remote)]
    for line in strays:
        origins = [(old, side, other) for found, side, other in sides for old in found[line.text][:_MOST_PLACES]]
        if origins and not any(_is_same(old.place, line.place, side, other, False) for old, side, other in origins):
            return f"{_named(origins[0][0])}, would be {_described(line.place)}"
    return None


def _named(line: Line) -> str:
    where = "" if line.place == Place() else f", {_described(line.place)}"
    return f"line {line.number}, {shown(line.text)}{where}"


def _described(place: Place) -> str:
    chain = " > ".join(map(shown, place.parents[-3:]))
    kind = "" if place.kind == Place().kind else f"a {place.kind} "
    return kind + (f"under {chain}" if chain else "at the top")


def revived(base: Outline, remote: Outline, local: Outline, result: Outline) -> str | None:
    """Names a line that a side deleted, and that the result has though the other side did not write it anew."""
    for name, side, other in (("remote", remote, local), ("local", local, remote)):
        deleted = {text for text, times in base.counts.items() if side.counts[text] < times}
        if not deleted:
            continue
        written = other.counts - base.counts | _written_anew(base, other, deleted)
        for line in base.lines:
            if line.text in deleted and result.counts[line.text] > side.counts[line.text] + written[line.text]:
                return f"{_named(line)}, would come back, though the {name} side deleted it"
    return None


def _written_anew(base: Outline, side: Outline, texts: set[str]) -> Counter[str]:
    """Those that are part of a new block or a new section, and so equal an old line only by chance."""
    blocks = {line.block for line in base.lines}
    gone = base.parents - side.parents

    def is_new(line: Line) -> bool:
        if (line.text, line.place) in base.placed:
            return False
        return line.block not in blocks or (not gone and any(each not in base.parents for each in line.place.parents))

    return Counter(line.text for line in side.lines if line.text in texts and is_new(line))
