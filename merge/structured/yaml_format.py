"""YAML, from the events of ruamel.yaml's parser, which say where each value is.

No object is constructed and no alias is expanded: an alias is a scalar, and `<<` is a key like any other.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver

from merge.structured import tree
from merge.structured.tree import Documents, Node, Span

LARGEST = 2**19
MOST_EXPANDED = 1_000_000

_RESOLVER = VersionedResolver(version=(1, 2))
_OLD_BOOLEANS = ("yes", "no", "on", "off")  # strings in YAML 1.2, but many programs read 1.1
_PROPERTIES = re.compile(rf"(?:{tree.SPACE.pattern}[!&][^\s,\[\]{{}}]*)*")
_BLOCK_SCALAR = re.compile(r"\s*[|>]([-+\d]*)(.*)")
_COLON, _DASH = re.compile(r"[ \t]*:"), re.compile("-")


class _Parsed(NamedTuple):
    data: Any
    event: Any
    end: int
    children: list["_Parsed"]  # of a mapping: key, value, key, value
    size: int  # how many values it would hold with its aliases expanded


def load(source: str) -> Any:
    return Documents(root.data for _, root in _documents(source))


def read(source: str) -> tuple[Any, Node]:
    source = "\n" + source
    spans: list[Span] = []
    data = Documents()
    for opening, root in _documents(source, reuse_anchors=False):
        previous_end = spans[-1].end if spans else 0
        at = opening.end_mark.index if opening.explicit else previous_end
        node = _node(source, at, root)
        spans.append(Span(at - 3 if opening.explicit else at, node, at + len(node.text)))
        data.append(root.data)
    return data, tree.collection(source, data, 0, 0, spans, len(source), "\n")


def _documents(source: str, reuse_anchors: bool = True) -> Iterator[tuple[Any, _Parsed]]:
    def parsed(event: Any, depth: int) -> _Parsed:
        if isinstance(event, events.AliasEvent):
            if event.anchor not in sizes:
                raise ValueError(f"the alias *{event.anchor} has no anchor before it")
            return _Parsed(("alias", event.anchor), event, event.end_mark.index, [], sizes[event.anchor])
        if event.anchor in sizes and not reuse_anchors:
            raise ValueError(f"the anchor &{event.anchor} occurs twice, so a merge could change what an alias means")
        if event.anchor:
            sizes[event.anchor] = 1
        if isinstance(event, events.ScalarEvent):
            return _Parsed(_scalar(event), event, event.end_mark.index, [], 1)
        if depth > tree.DEEPEST:
            raise ValueError(tree.TOO_DEEP)
        children = []
        while not isinstance(inner := next(stream), events.CollectionEndEvent):
            children.append(parsed(inner, depth + 1))
        size = 1 + sum(child.size for child in children)
        if size > MOST_EXPANDED:
            raise ValueError(f"its aliases expand to more than {MOST_EXPANDED:,} values")
        if event.anchor:
            sizes[event.anchor] = size
        data: Any = [child.data for child in children]
        if isinstance(event, events.MappingStartEvent):
            data = tree.unique([(_key(key), value) for key, value in zip(data[::2], data[1::2], strict=True)])
        elif event.tag:
            data = tree.Arguments(data)
        return _Parsed(data, event, inner.end_mark.index, children, size)

    try:
        stream = YAML(typ="safe", pure=True).parse(source)
        for opening in stream:
            if isinstance(opening, events.DocumentStartEvent):
                sizes: dict[str, int] = {}
                yield opening, parsed(next(stream), 1)
    except (YAMLError, AssertionError, OverflowError) as error:  # it asserts on a %YAML version that it does not know
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"{problem} (line {mark.line + 1})" if mark else problem) from None


def _scalar(event: Any) -> Any:
    text = event.value
    if event.tag or event.style:
        return (str(event.tag), text) if event.tag else text
    kind = str(_RESOLVER.resolve(ScalarNode, text, (True, False))).rpartition(":")[2]
    if kind == "int":
        with suppress(ValueError):
            return kind, str(int(text, 0))
    if kind == "str":
        return ("word", text) if text.lower() in _OLD_BOOLEANS else text
    return (
        tree.real(text) if kind == "float" else {"null": None, "bool": text.lower() == "true"}.get(kind, (kind, text))
    )


def _key(data: Any) -> Any:
    return data[1] if isinstance(data, tuple) and data[0] == "word" else tree.frozen(data)


def _node(source: str, start: int, parsed: _Parsed) -> Node:
    """A value's text starts right after its colon or dash, so that it fits there whatever its style."""
    event = parsed.event
    is_alias = isinstance(event, events.AliasEvent)
    opened = tree.skip(_PROPERTIES, source, start) if not is_alias and (event.anchor or event.tag) else start
    if not isinstance(event, events.CollectionStartEvent):
        head, end = source[start:opened], parsed.end
        if not is_alias and not event.value and not event.style:
            end = opened
        elif not is_alias and event.style in ("|", ">") and (header := _BLOCK_SCALAR.match(source, opened)):
            head += header[2]
            # Blank lines at its end are layout, unless `+` makes them content.
            last = end - 1 if "+" in header[1] else start + len(source[start:end].rstrip(" \r\n"))
            end = source.rfind("\n", 0, end) if "+" in header[1] else source.index("\n", last)
        else:
            head = source[start : tree.skip(tree.SPACE, source, opened)]
        return Node(parsed.data, source[start:end], head=head)
    first = tree.skip(tree.SPACE, source, opened)
    if not event.flow_style:
        gap = "\n" + " " * (first - source.rfind("\n", 0, first) - 1)
        node = tree.collection(source, parsed.data, start, opened, _spans(source, opened, parsed), None, gap)
        return node._replace(when_empty=" {}" if isinstance(parsed.data, dict) else " []")
    with suppress(ValueError):
        if source[first] + source[parsed.end - 1] in ("[]", "{}"):
            return tree.collection(source, parsed.data, start, first + 1, _spans(source, first + 1, parsed), parsed.end)
    return Node(parsed.data, source[start : parsed.end])  # such as `{a, b}`, which has no values to point at


def _spans(source: str, at: int, parsed: _Parsed) -> list[Span]:
    spans = []
    children = iter(parsed.children)
    for child in children:
        start = at = tree.skip(tree.SPACE, source, at)
        if parsed.event.flow_style and source[at] == ",":
            start = at = tree.skip(tree.SPACE, source, at + 1)
        if isinstance(parsed.data, dict):
            at = tree.skip(_COLON, source, child.end)
            child = next(children)
        elif not parsed.event.flow_style:
            at = tree.skip(_DASH, source, at)
        node = _node(source, at, child)
        at += len(node.text)
        spans.append(Span(start, node, at))
    return spans
