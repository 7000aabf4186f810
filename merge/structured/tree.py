"""A structured file as a tree of pieces of its own text, which join up to the file again.

Loading and dumping would respell what nobody touched, so a merge only ever rearranges these pieces.
Each node also holds its data: dicts, lists, strings, booleans, None, and (type, value) pairs for the other
scalars, which keep 1, 1.0 and true apart and make NaN equal to itself.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, cast

DEEPEST = 100
TOO_DEEP = f"it is nested more than {DEEPEST} levels deep"

COLLECTIONS = (dict, list)  # made once, for the loops that test every value
SPACE = re.compile(r"(?:[ \t\r\n]+|#[^\n]*)*+")
_REST_OF_LINE = re.compile(r"(?:[ \t]*+(?:#[^\r\n]*+)?(?=\r?\n))?")
_NOTE = re.compile(r"#[^\r\n]*|[!&]\S+")


class Documents(list[Any]):
    """The documents of a YAML stream."""


class Arguments(list[Any]):
    """A YAML list with a tag, such as `!If [test, yes, no]`."""


class Node(NamedTuple):
    data: Any
    text: str
    entries: Sequence["Entry"] = ()
    style: str = ""  # "flow" with brackets and commas, "block" without, "" for a value that is only taken whole
    head: str = ""
    tail: str = ""
    gap: str | None = None  # the white space that usually starts an entry, if there are enough entries to tell
    last_comma: bool = False
    when_empty: str = ""  # what a YAML block has to become when its last entry goes
    unfold: "Callable[[], Node] | None" = None  # gives the node with its entries, where a reader has put that off

    def unfolded(self) -> "Node":
        return self.unfold() if self.unfold else self


class Entry(NamedTuple):
    """A key with its value, or a list item. The fields are in the order of the text."""

    above: str  # comment lines and blank lines, each with the line end before it
    space: str
    label: str  # `"key": `, `key =`, `-` or `[table]`
    value: Node
    pad: str  # before the comma
    trail: str  # the rest of the line


class Span(NamedTuple):
    """Where a reader found an entry. Its value's text ends at `end`."""

    start: int
    value: Node
    end: int


def real(text: str) -> tuple[str, Hashable]:
    """A float, exact however long it is, and the same however it is spelled."""
    try:
        number = Decimal(text)
    except ArithmeticError:
        return "float", text
    return "float", number if number.is_finite() else str(number)


def unique(pairs: Sequence[tuple[Any, Any]]) -> dict[Any, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {key[-1] if isinstance(key, tuple) else key!r} occurs twice")
    return mapping


def frozen(data: Any) -> Hashable:
    if not isinstance(data, COLLECTIONS):
        return cast(Hashable, data)
    if isinstance(data, dict):
        return frozenset((key, frozen(value)) for key, value in data.items())
    return (list, *map(frozen, data))


def check_depth(data: Any) -> None:
    level = [data]
    for _ in range(DEEPEST + 1):
        level = [each for each in level if isinstance(each, COLLECTIONS)]
        if not level:
            return
        level = [child for each in level for child in (each.values() if isinstance(each, dict) else each)]
    raise ValueError(TOO_DEEP)


def skip(pattern: re.Pattern[str], source: str, at: int) -> int:
    found = pattern.match(source, at)
    if not found:
        raise ValueError(f"the layout of line {source.count(chr(10), 0, at)} cannot be followed")
    return found.end()


def collection(
    source: str, data: Any, start: int, opened: int, spans: Sequence[Span], end: int | None, gap: str | None = None
) -> Node:
    """Shares out the text around the entries. A block has a `gap`, and with no `end` it ends with its last line."""
    flow, entries, comma = gap is None, [], False
    at = skip(_REST_OF_LINE, source, opened) if opened else 0
    at = min(at, spans[0].start) if spans else at
    head = source[start:at]
    for span in spans:
        entry, at, comma = _entry(source, at, span, flow)
        entries.append(entry)
    if flow and entries and (len(entries) > 1 or "\n" in entries[0].space):
        gap = entries[:2][-1].space
    end = at if end is None else end
    return Node(data, source[start:end], entries, "flow" if flow else "block", head, source[at:end], gap, comma)


def _entry(source: str, at: int, span: Span, flow: bool) -> tuple[Entry, int, bool]:
    """The entry whose text begins at `at`, where that text ends, and whether it has a comma."""
    lead, at, pad, comma = source[at : span.start], span.end, "", False
    cut = max(lead.rfind("\n"), 0)
    cut -= cut > 0 and lead[cut - 1] == "\r"
    if flow:
        after = at if source[at] == "," else skip(SPACE, source, at)
        comma = source[after] == ","
        if comma:
            pad, at = source[at:after], after + 1
    stop = skip(_REST_OF_LINE, source, at)
    label = source[span.start : span.end - len(span.value.text)]
    return Entry(lead[:cut], lead[cut:], label, span.value, pad, source[at:stop]), stop, comma


def large_collection(source: str, data: Any, start: int, end: int, span: Callable[[int], Span]) -> Node:
    """One in brackets, whose entries are made only when they are asked for."""
    count = len(data)
    samples = [span(number) for number in sorted({0, 1, count - 1}) if 0 <= number < count]
    node = collection(source, data, start, start + 1, samples, end)
    return node if count <= 2 else node._replace(entries=LazyEntries(source, start + len(node.head), count, span))


@dataclass(frozen=True)
class LazyEntries(Sequence[Entry]):
    source: str
    opened: int
    length: int
    span: Callable[[int], Span]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, number: Any) -> Any:
        if isinstance(number, slice):
            return [self[each] for each in range(self.length)[number]]
        number = range(self.length)[number]
        return _entry(self.source, self._start(number), self.span(number), flow=True)[0]

    def _start(self, number: int) -> int:
        if number == 0:
            return self.opened
        previous = self.span(number - 1)
        return _entry(self.source, previous.start, previous, flow=True)[1]

    def text(self, first: int, count: int) -> str:
        """Of several entries, with their commas."""
        return self.source[self._start(first) : self._start(first + count)]


def notes(node: Node) -> Counter[str]:
    """The comments, with YAML's tags and anchors: what people write that the data does not show."""
    found: Counter[str] = Counter()
    waiting = [node]
    while waiting:
        node = waiting.pop()
        texts = [node.head, node.tail, *(text for e in node.entries for text in (e.above, e.pad, e.trail))]
        found.update(note.rstrip() for text in texts if text for note in _NOTE.findall(text))
        waiting += (entry.value for entry in node.entries)
    return found
