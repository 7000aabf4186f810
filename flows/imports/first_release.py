"""What the first release made of a Markdown file, so that it is not imported a second time. This must not change."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import PurePosixPath

from core import front_matter
from core.front_matter import Page
from teamctx.memories.model import Fields

_BULLET = re.compile(r"^(?:[-*+•]|\d{1,6}[.)])(?:\s+|$)")
_HEADING_OR_RULE = re.compile(r"#{1,6}(?:\s|$)|[-*_=\s]{3,}$")
_INDEX_LINE = re.compile(r"\[[^\[\]\n]{0,300}\]\(<?[^()\n:]{1,300}\.md>?(?:#[^()\n]{0,300})?\)")
_DATE = re.compile(r"^\[[^\[\]\n]{0,30}\d{4}[^\[\]\n]{0,30}\] +[-–—] +")
_TYPED = re.compile(
    r"(?is)\[(?:architecture|bugfix|config|pattern|context|reference|note|preference|decision|gotcha|howto)\] +"
    r"(?:([^\n]{1,200}?): )?(.*)"
)


def page_of(content: str) -> Page:
    """It found front matter only at the very top."""
    if content.lstrip().partition("\n")[0].rstrip() != "---":
        return Page({}, content.strip("\n"))
    page = front_matter.parse(content)
    return Page({**page.inner("metadata").values, **page.values}, page.body)


def title(page: Page, stem: str, listed_as: str) -> str:
    name = page.word("name")
    if listed_as and name == stem and " " not in name:  # it only repeats the file's name
        name = listed_as
    heading = re.match(r"# +(\S.*)", page.body)
    return page.word("title") or name or (heading and heading[1]) or listed_as or stem


def whole(name: str, content: str, listed_as: str) -> Fields:
    """The one memory that it made of a note."""
    page = page_of(content)
    summary = page.word("description")
    text = page.body if summary in page.body else f"{summary}\n\n{page.body}"
    return Fields(text, title(page, PurePosixPath(name).stem, listed_as))


def fragments(body: str) -> Iterator[tuple[int, Fields]]:
    """The memories that it made of a file that it took for a list, each with its line from 0."""
    for number, (first, *rest) in _entries(body):
        entry = "\n".join((first, textwrap.dedent("\n".join(rest)))).strip()
        if entry and not _INDEX_LINE.match(entry):
            entry = _DATE.sub("", entry)
            typed = _TYPED.fullmatch(entry)
            yield number, Fields(typed[2], typed[1] or "") if typed else Fields(entry)


def _entries(body: str) -> list[tuple[int, list[str]]]:
    found = []
    lines: list[str] = []
    in_fence = False
    for number, line in enumerate(textwrap.dedent(body).split("\n")):
        is_fence = line.lstrip().startswith("```")
        if lines and (in_fence or is_fence or line[:1] in " \t"):
            lines.append(line)
        elif not line.strip() or _HEADING_OR_RULE.match(line.strip()):
            lines = []
        else:
            lines = [_BULLET.sub("", line.strip())]
            found.append((number, lines))
        in_fence ^= is_fence
    return found
