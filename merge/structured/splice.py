"""Writes the merged text out of pieces of the three versions, following the decisions of `values`.

It does not have to be right about every layout: what it writes is read back and compared with the merged data.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from merge import lines
from merge.structured import values
from merge.structured.tree import Entry, LazyEntries, Node
from merge.structured.values import MISSING, Rule, Slot, Where

T = TypeVar("T")
ABSENT = Node(MISSING, "\0")
_SHORTEST_STRETCH = 4
_LINE = re.compile(r"\r?\n[^\r\n]*")


def changed(base: T | None, remote: T, local: T) -> T:
    """The side that differs from the base, and the remote one if both do."""
    return local if remote == base else remote


@dataclass(frozen=True)
class Splice:
    rule: Rule
    room: Counter[str]  # how many more times each comment may be written

    def text(self, base: Node, remote: Node, local: Node, where: Where = (), frame: Sequence[str] = ("",) * 4) -> str:
        """`frame` is the indentation of the enclosing collection in the three versions, and then in the result."""
        taken = None
        if base.text == remote.text:
            taken = local
        elif local.text in (base.text, remote.text):
            taken = remote
        if taken is None:
            base, remote, local = base.unfolded(), remote.unfolded(), local.unfolded()
            if remote.style and local.style and (remote.entries or local.entries):
                found = values.slots(base.data, remote.data, local.data, self.rule, where)
                if found is not None:
                    return self._collection(*_in_one_style([base, remote, local], frame), found, where)
            data = values.merge(base.data, remote.data, local.data, self.rule, where)
            taken = remote if data == remote.data and (data != local.data or data != base.data) else local
            if data != taken.data:
                raise ValueError("the two sides laid out one value in different ways")
        return _shifted(taken.text, frame[1 if taken is remote else 2], frame[3])

    def _collection(self, nodes: list[Node], outer: Sequence[str], found: list[Slot], where: Where) -> str:
        base, remote, local = (_layout(node, indent, outer[3]) for node, indent in zip(nodes, outer, strict=False))
        # An empty collection says nothing about layout.
        remote, local = remote if remote.entries else local, local if local.entries else remote
        base = base if base.style == remote.style and base.entries else ABSENT
        head = self._inline(base.head, remote.head, local.head)
        tail = self._lines(base.tail, remote.tail, local.tail)
        if not found:
            return head + remote.when_empty + (tail.lstrip() if remote.style == "flow" and "#" not in head else tail)
        first = changed(*(node.entries[0].space if node.entries else "\0" for node in (base, remote, local)))
        tight = remote.entries[0].label.endswith('":')
        gaps = [node.gap for node in (remote, local) if node.gap is not None] or ["" if tight else " "]
        gap = changed(base.gap, gaps[0], gaps[-1])
        frame = [_indent(each or gap) for each in (*(node.gap for node in nodes), gap)]
        last_comma = changed(base.last_comma, remote.last_comma, local.last_comma)
        # In TOML, a statement after a table's header would belong to that table.
        found = sorted(found, key=lambda slot: isinstance(slot.key, tuple) and slot.key[:1] == (None,))
        pieces = [head]
        for index, untouched in _stretches(nodes, found, 0, len(found)):
            if untouched:
                pieces.append(untouched)
                continue
            number = index + 1
            slot = found[index]
            entries = [None if at is None else node.entries[at] for node, at in zip(nodes, slot[1:], strict=True)]
            was, theirs, ours = (entry and _moved(entry, frame[at], frame[3]) for at, entry in enumerate(entries))
            entry = self._entry(was, theirs, ours)
            side = 1 if theirs and entry.space == theirs.space else 2
            own = nodes[side].gap == gap and (slot[side + 1] or "\n" in entry.space)
            usual_space = entry.space if own else gap
            space = first if number == 1 else usual_space
            above = self._once(entry.above)
            if "\n" not in space and space != first and "#" in above + pieces[-1]:
                space = "\n" + frame[3] + space
            if theirs and ours:
                inner = values.inside(where, nodes[1].data, slot.key)
                value = self.text(was.value if was else ABSENT, theirs.value, ours.value, inner, frame)
            else:
                value = _shifted(entry.value.text, frame[side], frame[3])
            comma = entry.pad + "," if remote.style == "flow" and (last_comma or number < len(found)) else ""
            pieces += above, space, entry.label, value, comma, entry.trail
        return "".join(pieces) + tail

    def _entry(self, base: Entry | None, remote: Entry | None, local: Entry | None) -> Entry:
        """Everything around the value."""
        if not (remote and local):
            return next(entry for entry in (remote, local) if entry)
        base = base or Entry("", remote.space, "", ABSENT, "", "")
        return Entry(
            self._lines(base.above, remote.above, local.above),
            changed(base.space, remote.space, local.space),
            changed(base.label, remote.label, local.label),
            remote.value,
            changed(base.pad, remote.pad, local.pad),
            self._inline(base.trail, remote.trail, local.trail),
        )

    def _inline(self, base: str, remote: str, local: str) -> str:
        if base in (remote, local) or local.split() == base.split():
            return changed(base, remote, local)
        return local if remote.split() == base.split() or self.rule.winner == "local" else remote

    def _lines(self, base: str, remote: str, local: str) -> str:
        """Comment lines merge as lines do, and what both sides added at one place is kept."""
        if remote == local or base in (remote, local) or "#" not in remote + local:
            return changed(base, remote, local)
        merged = []
        for part in lines.compare(
            *(lines.split(f"{text}\n".encode()) for text in (base, remote, local)), like_git=False
        ):
            if isinstance(part, lines.Clash):
                theirs, ours = part.side("remote"), part.side("local")
                if b"#" in b"".join(part.base):
                    part = ours if self.rule.winner == "local" or not theirs else theirs
                else:
                    part = theirs + [line for line in ours if line not in theirs]
            merged += part
        return b"".join(merged).decode()[:-1]

    def _once(self, above: str) -> str:
        """When both sides put an entry right under one heading, each of the two comes with the heading."""
        if "#" not in above:
            return above
        kept = []
        for line in _LINE.findall(above):
            self.room[line.strip()] -= 1
            if not line.strip().startswith("#") or self.room[line.strip()] >= 0:
                kept.append(line)
        return "".join(kept) if "#" in "".join(kept) else ""


def _stretches(nodes: Sequence[Node], found: Sequence[Slot], start: int, stop: int) -> Iterator[tuple[int, str]]:
    """Each slot's index. Many slots that read the same in all three versions come as one, with their text."""
    if stop - start < _SHORTEST_STRETCH or not all(isinstance(node.entries, LazyEntries) for node in nodes):
        yield from ((index, "") for index in range(start, stop))
    elif start > 0 and stop < len(found) and (text := _untouched(nodes, found[start:stop])):
        yield start, text
    else:
        yield from _stretches(nodes, found, start, (start + stop) // 2)
        yield from _stretches(nodes, found, (start + stop) // 2, stop)


def _untouched(nodes: Sequence[Node], slots: Sequence[Slot]) -> str:
    texts = set()
    for version, node in enumerate(nodes, 1):
        assert isinstance(node.entries, LazyEntries)
        places = [slot[version] for slot in slots]
        first = places[0]
        # A first entry has its own space, and a last one no comma.
        if not first or first + len(slots) >= len(node.entries) or places != list(range(first, first + len(slots))):
            return ""
        texts.add(node.entries.text(first, len(slots)))
    return texts.pop() if len(texts) == 1 else ""


def _in_one_style(nodes: list[Node], frame: Sequence[str]) -> tuple[list[Node], Sequence[str]]:
    """Where only one side has a YAML block, the others become blocks too: a block can hold any value."""
    side = 1 if nodes[1].style == "block" else 2
    block = nodes[side]

    def restyled(node: Node) -> Node:
        if node.style != "flow":
            return node
        entries = []
        for entry in node.entries:
            value = entry.value
            if not value.text.startswith(" "):
                value = value._replace(text=" " + value.text, head=" " + value.head)
            entries.append(entry._replace(space=block.gap or "", label=entry.label or "-", value=value))
        entries[:1] = [first._replace(space=block.entries[0].space) for first in entries[:1]]
        return block._replace(data=node.data, entries=entries)

    if nodes[1].style == nodes[2].style or not block.entries:
        return nodes, frame
    indents = [frame[side if node.style == "flow" else at] for at, node in enumerate(nodes)]
    return [restyled(node) for node in nodes], [*indents, frame[3]]


def _layout(node: Node, old: str, new: str) -> Node:
    """The collection's own white space, as it would be under the result's parent. Only its first entry is kept."""
    if old == new:
        return node
    gap, tail = (text and _shifted(text + ".", old, new)[:-1] for text in (node.gap, node.tail))
    first = [entry._replace(space=_shifted(entry.space + ".", old, new)[:-1]) for entry in node.entries[:1]]
    return node._replace(gap=gap, tail=tail or "", entries=first)


def _indent(gap: str) -> str:
    return gap.rpartition("\n")[2] if "\n" in gap else ""


def _moved(entry: Entry, old: str, new: str) -> Entry:
    return entry if old == new else entry._replace(above=_shifted(entry.above, old, new))


def _shifted(text: str, old: str, new: str) -> str:
    return text if old == new else re.sub(rf"\n{old}(?=[^\r\n])", "\n" + new, text)
