"""Checks that a text is two others interleaved, and finds the side that each of its lines came from."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from core.markdown import fences, headings
from merge.lines import Lines
from merge.versions import Refused

_MOST_READINGS = 2000  # ways to match an answer to the sides; only runs of one repeated line make many


class Line(NamedTuple):
    """A line that is not blank."""

    text: bytes  # without indentation or a trailing comma
    indent: bytes
    raw: bytes
    number: int
    hunk: int | None  # None outside the hunks
    parent: object = None  # what it stands under, in a file that no parser checks

    @property
    def comma(self) -> bool:
        return self.raw.rstrip().endswith(b",")

    def __str__(self) -> str:
        text = self.text.decode(errors="replace")
        return repr(text if len(text) <= 80 else text[:79] + "…")


def content(text: Lines, first: int = 1, hunk: int | None = None) -> Iterator[Line]:
    for number, line in enumerate(text, first):
        if line.strip():
            indent = line[: len(line) - len(line.lstrip())]
            yield Line(line.strip().removesuffix(b",").strip(), indent, line, number, hunk)


def outlined(text: list[Line], markdown: bool) -> Iterator[Line]:
    """Gives each line its parent: the line that it is indented under and, in Markdown, its heading and code fence."""
    by_number = {line.number: line.raw.decode(errors="replace").rstrip("\n") for line in text if markdown}
    rows = [by_number.get(number + 1, "") for number in range(max(by_number, default=0))]
    source = "\n".join(rows)
    heading_lines = {each.line + 1 for each in headings(source) if rows[each.line].startswith("#")}
    fenced = {number + 1 for fence in fences(source) for number in fence[1:]}
    above: list[Line] = []
    heading = b""
    for line in text:
        while above and len(above[-1].indent) >= len(line.indent):
            above.pop()
        if line.number in heading_lines:
            heading = line.text
        yield line._replace(parent=(above[-1].text if above else None, heading, line.number in fenced))
        above.append(line)


class _Place(NamedTuple):
    """How many of a side's lines the answer has used, and how deep it put the last one."""

    used: int = 0
    depth: int = 0


def sources(given: list[Line], remote: list[Line], local: list[Line], is_data: bool) -> list[Line] | Refused:
    """For each given line, the side's line that it is. Every way to read the text is followed at once."""
    readings: dict[tuple[_Place, _Place], Any] = {(_Place(), _Place()): None}  # each a chain: (last line, the rest)
    for line in given:
        following = {}
        for (theirs, ours), chain in readings.items():
            next_theirs = _step(remote, theirs, line, is_data)
            next_ours = _step(local, ours, line, is_data)
            if next_theirs and next_ours and remote[theirs.used].hunk == local[ours.used].hunk:
                following[next_theirs, next_ours] = remote[theirs.used], chain
            if next_theirs and remote[theirs.used].hunk is not None:
                following[next_theirs, ours] = remote[theirs.used], chain
            if next_ours and local[ours.used].hunk is not None:
                following[theirs, next_ours] = local[ours.used], chain
        if not following:
            return Refused(f"line {line.number}, {line}, has moved, or has another indentation, parent or comma")
        if len(following) > _MOST_READINGS:
            return Refused(f"the lines before line {line.number} repeat too much to be checked")
        readings = following
    for (theirs, ours), chain in readings.items():
        if (theirs.used, ours.used) == (len(remote), len(local)):
            found = []
            while chain:
                source, chain = chain
                found.append(source)
            return found[::-1]
    return Refused(f"lines that belong after line {given[-1].number} have moved")


def _step(side: list[Line], place: _Place, line: Line, is_data: bool) -> _Place | None:
    """Advances by one line, if `line` can be that side's next one."""
    if place.used == len(side) or side[place.used].text != line.text:
        return None
    wanted = side[place.used]
    if wanted.hunk is None:
        fits = line.indent == wanted.indent and (is_data or line.comma == wanted.comma)
    elif is_data:  # the check on structure sees to parents and commas
        before = side[place.used - 1]
        first = place.used == 0 or before.hunk != wanted.hunk
        fits = first or _sign(len(line.indent) - place.depth) == _sign(len(wanted.indent) - len(before.indent))
    else:
        # Only where one side's block meets the other's can a comma be needed.
        last = place.used + 1 == len(side) or side[place.used + 1].hunk != wanted.hunk
        fits = (line.indent, line.parent) == (wanted.indent, wanted.parent) and (last or line.comma == wanted.comma)
    return _Place(place.used + 1, len(line.indent)) if fits else None


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
