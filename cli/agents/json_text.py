"""Adds and removes single entries in the text of a JSON file, comments allowed, and leaves every other byte alone.

Loading and dumping would drop the user's comments and lay out their file anew. Errors are ValueErrors.
"""

import json
import re
from dataclasses import dataclass

from merge.structured import tree

Keys = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(object_pairs_hook=tree.unique)


@dataclass(frozen=True)
class _Span:
    start: int  # of the key, if it has one
    value: int
    end: int


def _plain(source: str) -> str:
    """With spaces for the comments, so that positions stay the same."""
    return _STRING_OR_COMMENT.sub(lambda m: m[0] if m[0][0] == '"' else re.sub(r"[^\n]", " ", m[0]), source)


def value(source: str, keys: Keys = ()) -> object:
    """What stands at `keys`, or None."""
    try:
        found = _DECODER.decode(_plain(source)) if source.strip() else {}
    except RecursionError:
        raise ValueError(tree.TOO_DEEP) from None
    for depth, key in enumerate(keys):
        if not isinstance(found, dict):
            raise ValueError(f"{_named(keys[:depth])} is not an object")
        if key not in found:
            return None
        found = found[key]
    return found


def listed(source: str, keys: Keys) -> list[object]:
    found = value(source, keys)
    if not isinstance(found, list | None):
        raise ValueError(f"{_named(keys)} is not a list")
    return found or []


def _named(keys: Keys) -> str:
    return f"`{'.'.join(map(str, keys))}`" if keys else "its content"


def _children(plain: str, opened: int) -> tuple[dict[str | int, _Span], int]:
    """The entries of the list or object that opens there, and where it closes."""
    spans: dict[str | int, _Span] = {}
    at = tree.skip(_BETWEEN, plain, opened + 1)
    while plain[at] not in "]}":
        start, key = at, len(spans)
        if plain[opened] == "{":
            key, at = _DECODER.raw_decode(plain, at)
            at = tree.skip(_BETWEEN, plain, at)
        spans[key] = _Span(start, at, _DECODER.raw_decode(plain, at)[1])
        at = tree.skip(_BETWEEN, plain, spans[key].end)
    return spans, at


def _deepest(plain: str, keys: Keys) -> tuple[int, Keys]:
    """Where the last of `keys` that exists has its value, and the keys that are left."""
    at = tree.skip(_BETWEEN, plain, 0)
    while keys and (span := _children(plain, at)[0].get(keys[0])):
        at, keys = span.value, keys[1:]
        if plain.startswith("null", at):
            raise ValueError(f"{plain[span.start : span.end]} stands where ox's entry belongs")
    return at, keys


def add(source: str, keys: Keys, new: object, *, to_list: bool = False) -> str:
    """Gives the missing `keys` a value, or with `to_list` appends it to the list there."""
    source = source if source.strip() else "{}\n"
    opened, missing = _deepest(plain := _plain(source), keys)
    if missing:
        new = [new] if to_list else new
        for key in reversed(missing[1:]):
            new = {key: new}
    label = f"{json.dumps(missing[0])}: " if missing else ""
    children, closed = _children(plain, opened)
    last = list(children.values())[-1] if children else None
    if (last and "\n" not in plain[opened : last.start]) or (keys != missing and "\n" not in plain.strip()):
        at = last.end if last else closed
        return f"{source[:at]}{', ' * bool(last)}{label}{json.dumps(new)}{source[at:]}"
    line_end = "\r\n" if "\r\n" in source else "\n"
    step = found[1] if (found := re.search(r'\n([ \t]+)"', plain)) else "  "
    outer = _indent(plain, opened)
    inner = _indent(plain, last.start) if last else outer + step
    entry = f"\n{label}{json.dumps(new, indent=step)}".replace("\n", line_end + inner)
    at = len(source[:closed].rstrip())  # after the comments, which stay with the entries that they describe
    if last:
        return f"{source[: last.end]},{source[last.end : at]}{entry}{source[at:]}"
    return source[:at] + entry + line_end + outer + source[closed:]


def _indent(plain: str, at: int) -> str:
    line = plain[plain.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def remove(source: str, keys: Keys) -> str:
    """Removes an entry, and each list or object around it that it leaves with nothing in it."""
    opened, _ = _deepest(plain := _plain(source), keys[:-1])
    children, closed = _children(plain, opened)
    span = children[keys[-1]]
    if not (source[opened + 1 : span.start] + source[span.end : closed]).strip():
        return remove(source, keys[:-1]) if keys[:-1] else source[: opened + 1] + source[closed:]
    start, after = len(source[: span.start].rstrip()), source[span.end :]
    if (comma := plain.find(",", span.end, tree.skip(_BETWEEN, plain, span.end))) >= 0:
        after = source[span.end : comma] + source[comma + 1 :]
    elif len(children) > 1:
        comma = plain.rfind(",", opened, span.start)
        source = source[:comma] + "\0" + source[comma + 1 :]
    if plain[start - 1] == " " and not after.startswith(("\r", "\n")):
        start = span.start  # the line end that closes a comment has to stay
    return source[:start].replace("\0", "") + after
