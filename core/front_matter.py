"""Front matter as other tools and people write it, which is often not valid YAML.

Each key is read by itself, so one bad line spoils no other, and a plain value stays text: `no` is not false.
"""

import json
import re
import textwrap
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

_KEY = re.compile(r"""["']?([^\W\d][\w -]{0,60}?)["']?[ \t]*:(.*)""")
_YAML_LINE = re.compile(r"[a-z_][\w-]*:|\s|- |#|$")
# What may stand above the front matter: comments of HTML, Obsidian, Markdown, MDX and YAML, and YAML's directives.
_PREAMBLE_PART = re.compile(
    r"(?s)[\s\ufeff\u200b]+|<!--.*?-->|%%.*?%%|\[[^\]\n]*\]:[ \t]*(?:#|<>)[^\n]*|\{\s*/\*.*?\*/\s*\}|[#%][^\n]*"
)
_HEADING = re.compile(r"#+\s")
_MARK = re.compile(
    r"""(?imx) (?P<before>^|[{,]|<!--|/\*|\#[ ]\() [ \t]*+ (?:[-?][ \t]++)? (?:[!&][^\s,{]*+[ \t]++){0,2} ["']?
    (?P<key>private|type|scope|project|visibility|tags?) ["']? (?:\s*+:|[ \t]*+=)"""
)
# A scalar, after any comments, tags, anchors and block indicators. It must end where a value can end.
_SCALAR = re.compile(
    r"""(?mx) (?:\s | \#.* | !<[^>\n]*> | [!&][^\s,}]* | [|>][-+\d]*)*+
    ["']? (?P<word>\*?[\w.+-]++) (?:\\n)? ["']? (?P<end>[ \t]*+(?:$|[,})\#]|-->|\*/))?"""
)
# A list in brackets, or else the rest of the line, with the items or indented lines below it.
_VALUE = re.compile(
    r"""(?x) (?:\s | \#[ ].* | [!&][^\s,}\[]*)*+ \[ (?:"[^"\n]*" | \[[^\[\]]*\] | \#[ ].* | [^\]])*+
    | .* (?:\n(?:[- \t\#].*|(?=\n)))*"""
)
_COMMENT = re.compile(r"(?m)(?:^|(?<=\s))#(?!private\b).*|-->|\*/", re.IGNORECASE)
_BEFORE_AN_ITEM = re.compile(r"(?:\s|-\s|[!&]\S*|[|>][-+\d]*)*+")
_NEXT_KEY = re.compile(r"""["']?\w+["']?:\s""")
_ANCHOR = re.compile(r"&([\w.+-]+)")
_ESCAPE = re.compile(r"\\(?:x|u00|U000000)([0-7][0-9a-fA-F])")
_TRUE = ("true", "yes", "on", "y", "1")
_FALSE = ("false", "no", "off", "n", "0")
_PERSONAL = ("personal", "private", "global")
_PRIVATE_VALUES = {"type": ("user",), "scope": _PERSONAL, "project": _PERSONAL, "visibility": ("personal", "private")}
_TAG_KEYS = ("tags", "tag")
_MARK_KEYS = ("private", *_PRIVATE_VALUES, *_TAG_KEYS)
_LONGEST_MARK = 1000
_DEEPEST = 3
_LONGEST_YAML = 8192


@dataclass(frozen=True)
class Page:
    values: Mapping[str, Any]  # by lower-case key
    body: str
    private: bool = False
    unread_mark: str = ""  # the key that may mark it private, if its value cannot be read; it then counts as private

    def word(self, *keys: str) -> str:
        """Returns the value of the first of these keys that holds text."""
        found = (self.values.get(key) for key in keys)
        return next((each.strip() for each in found if isinstance(each, str) and each.strip()), "")

    def inner(self, key: str) -> "Page":
        value = self.values.get(key)
        return Page(value if isinstance(value, dict) else {}, "")


def parse(content: str, verbatim: Collection[str] = ()) -> Page:
    """The values of `verbatim` keys are taken as they stand, with any quotes and brackets."""
    start = 0
    while part := _PREAMBLE_PART.match(content, start):
        start = part.end()
    preamble = content[:start]
    first, *lines = content[start:].split("\n")
    fence = first[:3]
    closers = ("+++",) if fence == "+++" else ("---", "...")
    end = next((number for number, line in enumerate(lines) if line.rstrip() in closers), len(lines))
    headings = [each for each in _PREAMBLE_PART.findall(preamble) if _HEADING.match(each)]
    is_fenced = fence in ("---", "+++") and (end < len(lines) or not headings)
    # Judged on the raw lines, so that no fault in them can make a private note public.
    raw = "\n".join((preamble, first[3:], *lines[:end])) if is_fenced else preamble
    private, unread_mark = _read_marks(raw)
    opening = next((line.strip() for line in lines if line.strip() and not line.startswith("#")), "")
    has_keys = first.partition("#")[0].rstrip() == "---" and (_KEY.match(opening) or opening == "---")
    # Below a heading, `---` is a rule, unless all that it encloses looks like YAML.
    is_a_rule = headings and not (is_fenced and all(line and _YAML_LINE.match(line) for line in lines[:end]))
    if not has_keys or is_a_rule:
        return Page({}, content.strip("\n"), private, unread_mark)
    head = lines[:end]
    rest = lines[end + 1 :]
    has_prose = not all(map(str.strip, head)) and not all(map(_YAML_LINE.match, head))
    if end == len(lines) or has_prose:
        # It was never closed, and any `---` belongs to the text.
        head = list(takewhile(lambda line: line.strip() and _YAML_LINE.match(line), lines))
        rest = lines[len(head) :]
    return Page(_mapping(head, verbatim), "\n".join((*headings, *rest)).strip("\n"), private, unread_mark)


def of_record(record: Mapping[str, Any]) -> Page:
    """A JSON record, whose private marks are those of front matter."""
    marks = [f"{key}: {json.dumps(record[key])}" for key in _MARK_KEYS if record.get(key) is not None]
    return Page(record, "", *_read_marks("\n".join(marks)))


def _read_marks(raw: str) -> tuple[bool, str]:
    """Returns whether these lines mark a note private, and the key of a mark that cannot be read."""
    raw = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), raw)
    anchors = {f"*{found[1]}": found.end() for found in _ANCHOR.finditer(raw)}
    has_braces = "{" in raw
    unread = ""
    for mark in _MARK.finditer(raw):
        key = mark["key"].lower()
        items = _items(raw, mark.end(), anchors) if key != "private" else []
        if key in _TAG_KEYS:
            tags = [word.strip("#\"')").partition("/")[0] for item in items for word in item.split()]
            if "private" in tags:
                return True, ""
            if any(item.startswith("*") for item in items):
                return True, key
            continue
        if any(item in _PRIVATE_VALUES[key] for item in items):
            return True, ""
        value = _SCALAR.match(raw, mark.end(), mark.end() + _LONGEST_MARK)
        if value and value["word"] in anchors:
            start = anchors[value["word"]]
            value = _SCALAR.match(raw, start, start + _LONGEST_MARK)
        word = value["word"].lower() if value else ""
        if word in _PRIVATE_VALUES.get(key, _TRUE):
            return True, ""
        is_false = value and word in _FALSE and value["end"] is not None
        is_prose = mark["before"] == "," and not has_braces
        if word.startswith("*") or (key == "private" and not is_false and not is_prose):
            unread = key
    return bool(unread), unread


def _items(raw: str, start: int, anchors: Mapping[str, int]) -> list[str]:
    """The items of the value at `start`, in small letters. One that starts with `*` could not be read."""
    value = _VALUE.match(raw, start, start + _LONGEST_MARK)
    assert value
    found = ["*"] if len(value[0]) == _LONGEST_MARK else []
    for part in re.split(r"[\[\]{},;\n]", _COMMENT.sub("", value[0])):
        item = _BEFORE_AN_ITEM.sub("", part, count=1).strip()
        if item in anchors:
            found += _items(raw, anchors[item], {})
        elif not _NEXT_KEY.match(item):
            found.append(item.strip("\"' ").lower())
    return found


def words(value: object) -> tuple[str, ...]:
    """Returns the items of a list, or of a text such as `["a"]`, `[a, b]` or `a, b`."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(value)
            if isinstance(parsed, list):
                return words(parsed)
        value = [each.strip(" \"'") for each in value.strip("[] ").split(",")]
    if not isinstance(value, list):
        return ()
    return tuple(str(each) for each in value if each and isinstance(each, str | int))


def _mapping(lines: list[str], verbatim: Collection[str] = (), depth: int = 0) -> dict[str, Any]:
    blocks: dict[str, list[str]] = {}  # a key: the rest of its line, and the lines below it
    block: list[str] = []
    for line in textwrap.dedent("\n".join(lines)).split("\n"):
        if found := _KEY.match(line):
            block = [found[2].strip()]
            blocks[found[1].lower()] = block
        elif not line.startswith("#"):
            block.append(line)
    return {key: first if key in verbatim else _value(first, more, depth) for key, (first, *more) in blocks.items()}


def _value(first: str, more: list[str], depth: int) -> Any:
    whole = " ".join(filter(None, map(str.strip, (first, *more))))
    if whole in ("", "null", "~"):
        return None
    if not first and _KEY.match(whole) and depth < _DEEPEST:
        return _mapping(more, depth=depth + 1)
    if first and first[0] not in "\"'[{|>":
        return whole
    with suppress(ValueError, RecursionError):
        return json.loads(whole)
    if len(whole) <= _LONGEST_YAML and whole.count("[") + whole.count("{") <= 200:
        from ruamel.yaml import YAML

        with suppress(Exception):  # ruamel raises errors of many types
            return YAML(typ="base").load("\n".join((f"value: {first}", *more)))["value"]
    return whole
