"""JSON. The standard parser checks the text and reads its data, so the scanner here only finds where values are."""

import json
import re
from typing import Any

from merge.structured import tree
from merge.structured.tree import Node, Span

LARGEST = 4 * 2**20

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_SCALAR = re.compile(rf"{_STRING}|[^\s,\]}}]+")
_KEY = re.compile(rf"{_STRING}\s*:\s*")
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
    node = _value(source, start, data)
    whole = [Span(start, node, start + len(node.text))]
    return data, tree.collection(source, {None: data}, 0, 0, whole, len(source), "\n")


def _value(source: str, start: int, data: Any) -> Node:
    if not isinstance(data, dict | list):
        return Node(data, source[start : tree.skip(_SCALAR, source, start)])
    at, spans, keyed = start + 1, [], isinstance(data, dict)
    for child in data.values() if isinstance(data, dict) else data:
        begin = tree.skip(_BETWEEN, source, at)
        at = tree.skip(_KEY, source, begin) if keyed else begin
        node = _value(source, at, child)
        at += len(node.text)
        spans.append(Span(begin, node, at))
    return tree.collection(source, data, start, start + 1, spans, tree.skip(_BETWEEN, source, at) + 1)
