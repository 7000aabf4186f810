"""TOML. tomllib checks the text and reads its data, and a scanner finds the statements, which no library locates.

The tree follows the text, not the data, since one table may be spread over a file: a dotted key is one entry,
and so is each `[table]`. Only an array of tables nests, because its items own the tables that follow them.
"""

import re
import tomllib
from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from merge.structured import tree
from merge.structured.tree import Node, Span

LARGEST = 2**20

# The closing quotes are optional so that a text which lacks them is still passed over only once.
_STRING = (
    r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?"
)
_QUOTED = re.compile(rf"{_STRING}|#.*")
_LONG_KEY = re.compile(rf"(?:\.[\w \t-]*+){{{tree.DEEPEST}}}")
_NAME = re.compile(rf"(?:{_STRING}|[\w. \t-]+)++")
_BARE = re.compile(r"[\w-]+ *")
_EQUALS = re.compile(r"=[ \t]*")
_SCALAR = re.compile(rf"{_STRING}|[^\s,\]}}#]+(?: \d[^\s,\]}}#]*)?")
_BETWEEN = re.compile(r"(?:[\s,]+|#.*)*+")
Path = tuple[str, ...]


def load(source: str) -> Any:
    # tomllib takes quadratic time over a dotted key.
    if _LONG_KEY.search(_QUOTED.sub("s", source)):
        raise ValueError(tree.TOO_DEEP)
    data = tomllib.loads(source, parse_float=tree.real)
    tree.check_depth(data)
    return _typed(data)


def read(source: str) -> tuple[Any, Node]:
    return load(source), _table("\n" + source, 0, ())


def _typed(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _typed(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_typed(item) for item in data]
    return data if isinstance(data, str | bool | tuple) else (type(data).__name__, str(data))


def _name(source: str, start: int) -> tuple[Path, int]:
    end = tree.skip(_NAME, source, start)
    return _path(source[start:end]), end


@lru_cache(maxsize=4096)
def _path(name: str) -> Path:
    if _BARE.fullmatch(name):
        return (name.strip(),)
    path, nested = [], tomllib.loads(name + "=0")
    while nested:
        ((part, nested),) = nested.items()
        path.append(part)
    return tuple(path)


def _header(source: str, start: int) -> tuple[Path, bool, int]:
    """The table's path, whether it is an item of an array, and where the header ends."""
    brackets = 2 if source.startswith("[[", start) else 1
    path, end = _name(source, start + brackets)
    return path, brackets == 2, end + brackets


def _statement(source: str, start: int) -> tuple[Hashable, Span]:
    path, at = _name(source, start)
    return path if len(path) > 1 else path[0], _value(source, start, tree.skip(_EQUALS, source, at))


@lru_cache(maxsize=4096)
def _scalar(text: str) -> Node:
    return Node(_typed(tomllib.loads("v=" + text, parse_float=tree.real)["v"]), text)


def _value(source: str, labelled: int, start: int) -> Span:
    if source[start] not in "[{":
        text = source[start : tree.skip(_SCALAR, source, start)]
        return Span(labelled, _scalar(text), start + len(text))
    keyed, at, found = source[start] == "{", start + 1, []
    while source[at := tree.skip(_BETWEEN, source, at)] not in "]}":
        found.append(_statement(source, at) if keyed else (None, _value(source, at, at)))
        at = found[-1][1].end
    data = {key: span.value.data for key, span in found} if keyed else [span.value.data for _, span in found]
    return Span(labelled, tree.collection(source, data, start, start + 1, [span for _, span in found], at + 1), at + 1)


def _table(source: str, start: int, owns: Path | None) -> Node:
    """The statements from `start` on, and then the tables below the path `owns`."""
    found: dict[Hashable, Span] = {}
    at = start
    while (at := tree.skip(tree.SPACE, source, at)) < len(source):
        if source[at] != "[":
            key, span = _statement(source, at)
        else:
            path, is_item, end = _header(source, at)
            if owns is None or path == owns or path[: len(owns)] != owns:
                break
            key = (None, *path)
            while key in found:  # an array of tables that other tables interrupt
                key = (None, len(found), *path)
            if is_item:
                span = _array(source, at, path)
            else:
                node = _table(source, end, None)
                span = Span(at, node, end + len(node.text))
        found[key], at = span, span.end
    data = {key: span.value.data for key, span in found.items()}
    return tree.collection(source, data, start, start, [*found.values()], None if start else len(source), "\n")


def _array(source: str, start: int, path: Path) -> Span:
    spans, at = [], start
    while source.startswith("[[", at) and (header := _header(source, at))[0] == path:
        node = _table(source, header[2], path)
        spans.append(Span(at, node, header[2] + len(node.text)))
        at = tree.skip(tree.SPACE, source, spans[-1].end)
    node = tree.collection(source, [span.value.data for span in spans], start, start, spans, None, "\n")
    return Span(start, node, spans[-1].end)
