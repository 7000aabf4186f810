"""Adds and removes single entries in the text of a JSON file, comments allowed, and leaves every other byte alone.

Loading and dumping would drop the user's comments and reformat their file. Errors are ValueErrors.
"""

import json
import re
from dataclasses import dataclass

from merge.structured import tree

Keys = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(object_pairs_hook=tree.unique)


@dataclass(frozen=True)
class _Span:
    start: int  # of the key, if it has one
    value: int
    end: int


def _blank_comments(source: str) -> str:
    """Replaces comments with spaces, so that positions stay the same."""

    def blank(match: re.Match[str]) -> str:
        return match[0] if match[0].startswith('"') else re.sub(r"[^\n]", " ", match[0])

    return _STRING_OR_COMMENT.sub(blank, source)


def value(source: str, keys: Keys = ()) -> object:
    """The value at `keys`, or None."""
    try:
        found = _DECODER.decode(_blank_comments(source)) if source.strip() else {}
    except RecursionError:
        raise ValueError(tree.TOO_DEEP) from None
    for depth, key in enumerate(keys):
        if not isinstance(found, dict):
            raise ValueError(f"{_describe(keys[:depth])} is not an object")
        if key not in found:
            return None
        found = found[key]
    return found


def listed(source: str, keys: Keys) -> list[object]:
    found = value(source, keys)
    if not isinstance(found, list | None):
        raise ValueError(f"{_describe(keys)} is not a list")
    return found or []


def _describe(keys: Keys) -> str:
    return f"`{'.'.join(map(str, keys))}`" if keys else "its content"


def _children(plain: str, opened: int) -> tuple[dict[str | int, _Span], int]:
    """The entries of the list or object that starts at `opened`, and the position of its closing bracket."""
    spans: dict[str | int, _Span] = {}
    at = tree.skip(_SEPARATORS, plain, opened + 1)
    while plain[at] not in "]}":
        start = at
        key = len(spans)
        if plain[opened] == "{":
            key, at = _DECODER.raw_decode(plain, at)
            at = tree.skip(_SEPARATORS, plain, at)
        _, end = _DECODER.raw_decode(plain, at)
        spans[key] = _Span(start, at, end)
        at = tree.skip(_SEPARATORS, plain, end)
    return spans, at


def _descend(plain: str, keys: Keys) -> tuple[int, Keys]:
    """Follows `keys` as far as they exist. Returns the position of the value reached, and the keys that are missing."""
    at = tree.skip(_SEPARATORS, plain, 0)
    for depth, key in enumerate(keys):
        children, _ = _children(plain, at)
        if key not in children:
            return at, keys[depth:]
        span = children[key]
        at = span.value
        if plain.startswith("null", at):
            raise ValueError(f"it has {plain[span.start : span.end]} where ox's entry belongs")
    return at, ()


def add(source: str, keys: Keys, new: object, *, to_list: bool = False) -> str:
    """Gives the missing `keys` a value, or with `to_list` appends it to the list there. Follows the file's layout."""
    source = source if source.strip() else "{}\n"
    plain = _blank_comments(source)
    opened, missing = _descend(plain, keys)
    label = ""
    if missing:
        label = f"{json.dumps(missing[0])}: "
        new = [new] if to_list else new
        for key in reversed(missing[1:]):
            new = {key: new}
    children, closed = _children(plain, opened)
    last = next(reversed(children.values()), None)
    if last and "\n" not in plain[opened : last.start]:  # its entries are on one line
        return f"{source[: last.end]}, {label}{json.dumps(new)}{source[last.end :]}"
    if keys != missing and "\n" not in plain.strip():  # it is empty, inside a file of one line
        return f"{source[:closed]}{label}{json.dumps(new)}{source[closed:]}"
    line_end = "\r\n" if "\r\n" in source else "\n"
    first_indent = re.search(r'\n([ \t]+)"', plain)
    step = first_indent[1] if first_indent else "  "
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
    plain = _blank_comments(source)
    parent = keys[:-1]
    opened, _ = _descend(plain, parent)
    children, closed = _children(plain, opened)
    span = children[keys[-1]]
    if not (source[opened + 1 : span.start] + source[span.end : closed]).strip():
        return remove(source, parent) if parent else source[: opened + 1] + source[closed:]
    before = source[: span.start].rstrip()
    after = source[span.end :]
    comma_after = plain.find(",", span.end, tree.skip(_SEPARATORS, plain, span.end))
    if comma_after >= 0:
        after = source[span.end : comma_after] + source[comma_after + 1 :]
    follows_comment = plain[len(before) - 1] == " "
    if follows_comment and not after.startswith(("\r", "\n")):
        before = source[: span.start]  # the line end that closes the comment has to stay
    if comma_after < 0 and len(children) > 1:
        comma_before = plain.rfind(",", opened, span.start)
        before = before[:comma_before] + before[comma_before + 1 :]
    return before + after
