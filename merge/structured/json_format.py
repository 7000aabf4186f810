"""JSON. The standard parser checks the text and reads its data, so the scanner here only finds where values are."""

import json
import re
from array import array
from functools import partial
from typing import Any

from merge.structured import tree
from merge.structured.tree import Node, Span

LARGEST = 4 * 2**20

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_UP_TO_MEMBER = re.compile(rf"([\s,]*){_STRING}\s*:\s*")
_UP_TO_ITEM = re.compile(r"([\s,]*)")
_PASS_OVER = json.JSONDecoder(parse_int=len, parse_float=len, object_pairs_hook=len).raw_decode
_BETWEEN = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(
    object_pairs_hook=tree.unique, parse_int=lambda text: ("int", text), parse_float=tree.real, parse_constant=tree.real
)


def load(source: str) -> Any:
    data = _DECODER.decode(source)
    if source.count("[") + source.count("{") > tree.DEEPEST:
        tree.check_depth(data)
    return data


def read(source: str) -> tuple[Any, Node]:
    data = load(source)
    source = "\n" + source
    start = tree.skip(_BETWEEN, source, 0)
    node = _value(source, start, len(source.rstrip()), data)
    whole = [Span(start, node, start + len(node.text))]
    return data, tree.collection(source, {None: data}, 0, 0, whole, len(source), "\n")


def _value(source: str, start: int, end: int, data: Any) -> Node:
    """A merge looks inside only the few values that both sides changed, so the entries wait until then."""
    unfold = partial(_unfolded, source, start, end, data) if isinstance(data, dict | list) else None
    return Node(data, source[start:end], unfold=unfold)


def _unfolded(source: str, start: int, end: int, data: Any) -> Node:
    children = list(data.values()) if isinstance(data, dict) else data
    before_value = (_UP_TO_MEMBER if isinstance(data, dict) else _UP_TO_ITEM).match
    ends = array("q", [start + 1])

    def span(number: int) -> Span:
        found = before_value(source, ends[number])
        assert found
        return Span(found.end(1), _value(source, found.end(), ends[number + 1], children[number]), ends[number + 1])

    at = start + 1
    for _ in children:
        at = _PASS_OVER(source, before_value(source, at).end())[1]  # type: ignore[union-attr]
        ends.append(at)
    return tree.large_collection(source, data, start, end, span)
