"""The clashes of a conflict, and the local side's other changes. The three parked versions fix both.

Each is a slot in the parked remote version, which is the file that stayed in place. So a decided version is that file
with a text in each slot, and two people who give the same texts get the same bytes.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from merge import choices, lines, meaning
from merge.deciding import places
from merge.deciding.places import Range
from merge.lines import Edit, Lines
from merge.syntax import MARKDOWN
from merge.tiers import markdown
from merge.versions import Merged, Side, Versions

Text = bytes | None  # whole lines that end in LF; in a file that is decided whole, its bytes, or None for no file
_MOST_TRIALS = 30  # merges of a whole page, to tell what clashes from what only lies close
ITEM = re.compile(rb"\s*([-*+]\s|\d+[.)]\s|\|)")
_KEY = re.compile(rb"[^:=]*[:=]")


@dataclass(frozen=True)
class Slot:
    at: Range  # in the parked remote version
    was: Text  # what stands there
    base: Text
    remote: Text
    local: Text

    @property
    def is_clash(self) -> bool:
        return self.remote != self.local


@dataclass(frozen=True)
class Document:
    """A text file's lines, and how to save them in the file's own form."""

    raw: Lines  # with their CR, if the file mixes line ends
    saved: Callable[[Lines], bytes]

    @classmethod
    def of(cls, data: bytes) -> "Document":
        _, raw, _, saved = lines.plain(Versions("", data, data, data))
        return cls(raw, saved)

    @property
    def lines(self) -> Lines:
        return _with_lf(self.raw)

    def replaced(self, ranges: Sequence[Range], texts: Sequence[Text]) -> bytes:
        is_crlf = 2 * sum(line.endswith(b"\r\n") for line in self.raw) > len(self.raw)
        edits = []
        for at, text in sorted(zip(ranges, texts, strict=True), key=lambda each: each[0]):
            new = lines.split(text or b"")
            if new != _with_lf(self.raw[at.start : at.end]):
                edits.append(Edit(*at, [line.replace(b"\n", b"\r\n") for line in new] if is_crlf else new))
        return self.saved(lines.applied(self.raw, edits))


@dataclass(frozen=True)
class Frame:
    versions: Versions
    slots: list[Slot]
    document: Document | None = None  # None for a file that is decided whole, which has one slot

    def render(self, texts: Sequence[Text]) -> bytes | None:
        return self.document.replaced([slot.at for slot in self.slots], texts) if self.document else texts[0]

    def side(self, side: Side) -> list[Text]:
        return [slot.remote if side == "remote" else slot.local for slot in self.slots]

    def as_whole(self) -> "Frame":
        base, was = self.versions.base, self.versions.remote
        remote, local = self.render(self.side("remote")), self.render(self.side("local"))
        return Frame(self.versions, [Slot(Range(0, 0), was, base, remote, local)])


class _Part(NamedTuple):
    """A stretch of the three versions."""

    base: Lines
    remote: Lines
    local: Lines

    @property
    def is_clash(self) -> bool:
        return self.base != self.remote != self.local != self.base


def frame(versions: Versions, plain_files: bool = True) -> Frame:
    whole = Frame(versions, [Slot(Range(0, 0), versions.remote, versions.base, versions.remote, versions.local)])
    if not plain_files or lines.unfit(versions):
        return whole
    base, raw, local, saved = lines.plain(versions)
    base, remote, local = map(_with_lf, (base, raw, local))
    slots = _slots_by_value(versions, base, remote) or _slots_by_line(versions.path, base, remote, local)
    return Frame(versions, slots, Document(raw, saved)) if any(slot.is_clash for slot in slots) else whole


def count(versions: Versions, plain_files: bool = True) -> int:
    return max(sum(slot.is_clash for slot in frame(versions, plain_files).slots), 1)


def _with_lf(text: Lines) -> Lines:
    return [line.replace(b"\r\n", b"\n") for line in text]


def _parts(base: Lines, remote: Lines, local: Lines) -> list[_Part]:
    parts = []
    at = 0
    for each in lines.changes(base, remote, local):
        same = base[at : each.line - 1]
        parts += [_Part(same, same, same), _Part(each.base, each.side("remote"), each.side("local"))]
        at = each.line - 1 + len(each.base)
    return [*parts, _Part(base[at:], base[at:], base[at:])]


def _split(part: _Part, is_entry: Callable[[Sequence[bytes]], bool]) -> list[_Part]:
    """Git makes one clash of neighbouring lines. Where each line is an entry of its own, they are decided singly."""
    if not (part.base and len(part.base) == len(part.remote) == len(part.local)):
        return [part]
    by_line = list(zip(*part, strict=True))
    return (
        [_Part([base], [remote], [local]) for base, remote, local in by_line] if all(map(is_entry, by_line)) else [part]
    )


def _slots_by_value(versions: Versions, base: Lines, remote: Lines) -> list[Slot]:
    """Merges twice, once for each winner. The clashes are where the two results differ."""
    if not choices.has_values(versions.path):
        return []
    for_remote, for_local = choices.by_value(versions, "remote"), choices.by_value(versions, "local")
    if not (isinstance(for_remote, Merged) and isinstance(for_local, Merged)):
        return []
    parts = _parts(remote, *(Document.of(each.content or b"").lines for each in (for_remote, for_local)))
    to_base = places.Mapping(remote, base)
    slots = []
    start = 0
    for part in _split_by_key(parts):
        at = Range(start, start + len(part.base))
        start = at.end
        if not part.base == part.remote == part.local:
            old, new = to_base.around(at, touching=not part.base)
            if old.end - old.start == new.end - new.start:
                new = Range(new.start + at.start - old.start, new.start + at.end - old.start)
            texts = (part.base, base[new.start : new.end], part.remote, part.local)
            slots.append(Slot(at, *map(b"".join, texts)))
    return slots if any(slot.is_clash for slot in slots) else []


def key_of(line: bytes) -> bytes | None:
    found = _KEY.match(line)
    return found[0] if found else None


def _split_by_key(parts: Sequence[_Part]) -> Iterator[_Part]:
    def has_one_key(three: Sequence[bytes]) -> bool:
        return key_of(three[0]) is not None and len(set(map(key_of, three))) == 1

    for part in parts:
        yield from _split(part, has_one_key) if part.remote != part.local else [part]


def _slots_by_line(path: str, base: Lines, remote: Lines, local: Lines) -> list[Slot]:
    parts = _parts(base, remote, local)
    if path.lower().endswith(MARKDOWN):
        parts = [each for part in parts for each in (_split(part, _are_items) if part.is_clash else [part])]
        parts = _without_false_clashes(path, _with_changes_of_meaning(path, parts))
    if not any(part.is_clash for part in parts):
        # The lines merge, yet the result failed a check. All that either side changed is then one clash.
        parts = _joined(parts, [n for n, part in enumerate(parts) if not part.base == part.remote == part.local])
    slots = []
    start = 0
    for part in parts:
        at = Range(start, start + len(part.remote))
        start = at.end
        was, own = b"".join(part.remote), b"".join(part.local)
        if part.local not in (part.base, part.remote):
            slots.append(Slot(at, was, b"".join(part.base), was if part.is_clash else own, own))
    return slots


def _are_items(three: Sequence[bytes]) -> bool:
    return all(map(ITEM.match, three))


def _text(parts: Sequence[_Part], by_remote: Collection[int], by_local: Collection[int] = ()) -> bytes:
    """The base with these parts changed."""
    chosen = (
        part.local if n in by_local else part.remote if n in by_remote else part.base for n, part in enumerate(parts)
    )
    return b"".join(line for part in chosen for line in part)


def _joined(parts: list[_Part], numbers: Sequence[int]) -> list[_Part]:
    """Makes one part of these and of all between them."""
    if not numbers:
        return parts
    first, last = min(numbers), max(numbers)
    sides = zip(*parts[first : last + 1], strict=True)
    return [*parts[:first], _Part(*([line for each in side for line in each] for side in sides)), *parts[last + 1 :]]


def _with_changes_of_meaning(path: str, parts: list[_Part]) -> list[_Part]:
    """Two changes that are far apart clash too if one moves the other under a new heading."""

    def changes_meaning(theirs: Collection[int], ours: Collection[int]) -> bool:
        versions = Versions(path, _text(parts, ()), _text(parts, theirs), _text(parts, (), ours))
        return meaning.failure(versions, _text(parts, theirs, ours)) is not None

    by_remote = [n for n, part in enumerate(parts) if part.remote != part.base == part.local]
    by_local = [n for n, part in enumerate(parts) if part.local != part.base == part.remote]
    if not (by_remote and by_local and changes_meaning(set(by_remote), set(by_local))):
        return parts
    pairs = product(by_remote, by_local) if len(by_remote) * len(by_local) <= _MOST_TRIALS else ()
    culprits = [n for pair in pairs if changes_meaning(pair[:1], pair[1:]) for n in pair]
    return _joined(parts, culprits or by_remote + by_local)


def _without_false_clashes(path: str, parts: list[_Part]) -> list[_Part]:
    """What the Markdown tier merges by itself, such as two new items in one list, is among the other changes."""
    numbers = [n for n, part in enumerate(parts) if part.is_clash]
    if not 1 < len(numbers) <= _MOST_TRIALS:
        return parts
    result: list[_Part] = []
    for number, part in enumerate(parts):
        merged = _merged_by_block(path, parts, number) if part.is_clash else None
        result += [part] if merged is None else _parts(part.remote, part.remote, merged)
    return result if any(part.is_clash for part in result) else parts


def _merged_by_block(path: str, parts: Sequence[_Part], number: int) -> Lines | None:
    above = b"".join(line for part in parts[:number] for line in part.remote)
    below = b"".join(line for part in parts[number + 1 :] for line in part.remote)
    verdict = markdown.merge(Versions(path, *(above + b"".join(side) + below for side in parts[number])))
    merged = verdict.content if isinstance(verdict, Merged) else None
    if merged is None or not (merged.startswith(above) and merged[len(above) :].endswith(below)):
        return None
    return lines.split(merged[len(above) : len(merged) - len(below)])
