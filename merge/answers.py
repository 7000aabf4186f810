"""The checks on a model's merge. The model only proposes; these decide.

An answer may do one thing: interleave the two sides' lines inside each hunk. So a model that errs, or obeys
an instruction in the file, cannot drop, invent, reword or move anything.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from core import markers
from merge import lines, parentage
from merge.lines import Clash, Lines
from merge.structured import formats
from merge.versions import Merged, Refused, Side, Verdict, Versions

_SIDES: tuple[Side, Side] = ("remote", "local")
_MOST_READINGS = 2000  # ways to match an answer to the sides; only runs of one repeated line make many


class _Line(NamedTuple):
    text: bytes  # without indentation or a trailing comma
    indent: bytes
    number: int
    hunk: int | None = None  # None outside the hunks


def _content(text: Lines, first: int = 1, hunk: int | None = None) -> Iterator[_Line]:
    for number, line in enumerate(text, first):
        if line.strip():
            indent = line[: len(line) - len(line.lstrip())]
            yield _Line(line.strip().removesuffix(b",").strip(), indent, number, hunk)


def judge(versions: Versions, answer: bytes) -> Verdict:
    """The answer, saved as the file was, or the first check that it fails."""
    base, remote, local, saved = lines.plain(versions)
    parts = list(lines.compare(base, remote, local))
    if not any(line.endswith(b"\r\n") for line in (*remote, *local)):
        answer = answer.replace(b"\r\n", b"\n")
    proposed = lines.split(answer.removeprefix(b"\xef\xbb\xbf").removesuffix(b"\n") + b"\n")
    given = list(_content(proposed))
    sides = [_side(parts, side) for side in _SIDES]

    def parents() -> str | None:
        texts = (b"".join(line for part in parts for line in _chosen(part, side)) for side in _SIDES)
        return parentage.failure(versions.path, b"".join(proposed), *texts)

    checks: tuple[tuple[str, Callable[[], str | None]], ...] = (
        ("no conflict markers", lambda: _markers(answer, sides)),
        ("every line kept", lambda: _dropped(given, sides)),
        ("nothing added", lambda: _added(given, sides)),
        ("order and indentation", lambda: _moved(given, sides, may_indent=formats.is_structured(versions.path))),
        ("structure", parents),
    )
    for number, (name, check) in enumerate(checks, 1):
        if why := check():
            return Refused(f"the model's answer failed check {number} ({name}): {why}")
    return Merged(saved(proposed))


def _chosen(part: Lines | Clash, side: Side) -> Lines:
    return part.side(side) if isinstance(part, Clash) else part


def _side(parts: list[Lines | Clash], side: Side) -> list[_Line]:
    """The file with every hunk taken from one side."""
    found: list[_Line] = []
    first = 1
    for index, part in enumerate(parts):
        text = _chosen(part, side)
        found += _content(text, first, index if isinstance(part, Clash) else None)
        first += len(text)
    return found


def _quoted(line: _Line) -> str:
    text = line.text.decode(errors="replace")
    return repr(text if len(text) <= 80 else text[:79] + "…")


def _markers(answer: bytes, sides: list[list[_Line]]) -> str | None:
    written = (b"\n".join(line.indent + line.text for line in side) for side in sides)
    line = markers.first_new(answer, *written)
    return f"line {line} is a marker" if line else None


def _counts(sides: list[list[_Line]]) -> tuple[Counter[bytes], Counter[bytes]]:
    """How often each line must occur, and may. One that both sides of a hunk have may be there once or twice."""
    remote, local = (Counter((line.text, line.hunk) for line in side) for side in sides)
    least, most = Counter[bytes](), Counter[bytes]()
    for place, times in (remote | local).items():
        text, hunk = place
        least[text] += times
        most[text] += times if hunk is None else remote[place] + local[place]
    return least, most


def _dropped(given: list[_Line], sides: list[list[_Line]]) -> str | None:
    missing = _counts(sides)[0] - Counter(line.text for line in given)
    for name, side in zip(_SIDES, sides, strict=True):
        if line := next((line for line in side if line.text in missing), None):
            whose = "both sides" if line.hunk is None else f"the {name} side"
            return f"line {line.number} of {whose}, {_quoted(line)}, is missing"
    return None


def _added(given: list[_Line], sides: list[list[_Line]]) -> str | None:
    left = _counts(sides)[1]
    for line in given:
        if left[line.text] == 0:
            fault = "is there more often than the sides had it" if line.text in left else "is from neither side"
            return f"line {line.number}, {_quoted(line)}, {fault}"
        left[line.text] -= 1
    return None


class _Place(NamedTuple):
    """How many of a side's lines the answer has used, and how deep it put the last one."""

    used: int = 0
    depth: int = 0


def _moved(given: list[_Line], sides: list[list[_Line]], may_indent: bool) -> str | None:
    """Reads the answer as the two sides in step, in every way that it can be read so."""
    remote, local = sides
    readings = {(_Place(), _Place())}
    for line in given:
        following = set()
        for theirs, ours in readings:
            one, other = _step(remote, theirs, line, may_indent), _step(local, ours, line, may_indent)
            if one and other and remote[theirs.used].hunk == local[ours.used].hunk:
                following.add((one, other))
            if one and remote[theirs.used].hunk is not None:
                following.add((one, ours))
            if other and local[ours.used].hunk is not None:
                following.add((theirs, other))
        if not following:
            return f"line {line.number}, {_quoted(line)}, has moved or is indented differently"
        if len(following) > _MOST_READINGS:
            return f"the lines before line {line.number} repeat too much to be checked"
        readings = following
    if any((theirs.used, ours.used) == (len(remote), len(local)) for theirs, ours in readings):
        return None
    return f"lines that belong after line {given[-1].number} have moved"


def _step(side: list[_Line], place: _Place, line: _Line, may_indent: bool) -> _Place | None:
    if place.used == len(side) or (wanted := side[place.used]).text != line.text:
        return None
    # In prose, indenting a bullet hangs it under another. In data, the check on structure sees to that.
    if wanted.hunk is None or not may_indent:
        fits = line.indent == wanted.indent
    else:
        before = side[place.used - 1] if place.used else None
        fits = not (before and before.hunk == wanted.hunk) or (
            _sign(len(line.indent) - place.depth) == _sign(len(wanted.indent) - len(before.indent))
        )
    return _Place(place.used + 1, len(line.indent)) if fits else None


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
