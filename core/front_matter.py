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

from core import markdown

_KEY = re.compile(r"""["']?([^\W\d][\w -]{0,60}?)["']?[ \t]*:(.*)""")
_YAML_LINE = re.compile(r"[a-z_][\w-]*:|\s|- |#|$")
_PRIVATE = re.compile(
    r"""(?imx) (?:^|[{,]) [ \t]*["']?
    (?: type["']?[ \t]*:\s*["']?user | (?:scope|project)["']?[ \t]*:\s*["']?(?:personal|private|global)
      | private["']?[ \t]*:\s*["']?(?:true|yes) ) (?![\w-])"""
)
_DEEPEST = 3
_LONGEST_YAML = 8192


@dataclass(frozen=True)
class Page:
    values: Mapping[str, Any]  # by lower-case key
    body: str
    private: bool = False

    def word(self, *keys: str) -> str:
        """Returns the value of the first of these keys that holds text."""
        found = (self.values.get(key) for key in keys)
        return next((each.strip() for each in found if isinstance(each, str) and each.strip()), "")

    def inner(self, key: str) -> "Page":
        value = self.values.get(key)
        return Page(value if isinstance(value, dict) else {}, "")


def parse(content: str, verbatim: Collection[str] = ()) -> Page:
    """The values of `verbatim` keys are taken as they stand, with any quotes and brackets."""
    first, *lines = content.lstrip().split("\n")
    opening = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    if first.rstrip() != "---" or not (_KEY.match(opening.strip()) or opening.rstrip() == "---"):
        return Page({}, content.strip("\n"))
    front, body = markdown.split_front_matter(content.lstrip(), closers=("---", "..."))
    head = lines if front is None else front.split("\n")[:-1]
    # Judged on the raw lines, so that no fault in them can make a private note public.
    private = bool(_PRIVATE.search("\n".join(head)))
    has_prose = not all(map(str.strip, head)) and not all(map(_YAML_LINE.match, head))
    if front is None or has_prose:
        # It was never closed, and any `---` belongs to the text.
        head = list(takewhile(lambda line: line.strip() and _YAML_LINE.match(line), lines))
        body = "\n".join(lines[len(head) :])
    return Page(_mapping(head, verbatim), body.strip("\n"), private)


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
