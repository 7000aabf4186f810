"""The structure of a Markdown text: front matter, headings and code.

Lines are counted from 0, as in `text.split("\\n")`. markdown-it is slow to import, so it is loaded only for headings,
and for a text that may hold a code fence.
"""

import re
from collections import namedtuple
from collections.abc import Iterator
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# `markup` is "#" to "######", or "=" or "-" for an underlined heading.
Heading = namedtuple("Heading", "line markup text")

_INLINE_CODE = re.compile(r"(`[^`\n]*`)")


def split_front_matter(text: str, closers: tuple[str, ...] = ("---",)) -> tuple[str | None, str]:
    """Returns the lines between the opening `---` and the closing one, and the rest of the text, both unchanged.

    The front matter is None, and the rest is the whole text, unless it opens on the first line and is closed.
    """
    closer = "|".join(map(re.escape, closers))
    found = re.match(rf"(?ms)\ufeff?---[ \t\r]*\n(.*?)^(?:{closer})[ \t\r]*(?:\n|\Z)", text)
    if found is None:
        return None, text
    return found[1], text[found.end() :]


def without_front_matter(text: str) -> str:
    return split_front_matter(text)[1]


def headings(text: str) -> list[Heading]:
    """The headings outside code, in order, with their inline markup as written. Remove any front matter first."""
    parsed = tokens(text)
    return [
        Heading(token.map[0], token.markup, parsed[at + 1].content)
        for at, token in enumerate(parsed)
        if token.type == "heading_open" and token.map
    ]


def fences(text: str) -> list[range]:
    """The line numbers of each fenced code block, with its opening and closing lines."""
    if "```" not in text and "~~~" not in text:
        return []
    return [range(*token.map) for token in tokens(text) if token.type == "fence" and token.map]


def fenced_lines(text: str) -> set[int]:
    """The numbers of all the lines in `fences`."""
    return {number for fence in fences(text) for number in fence}


def split_code(text: str) -> Iterator[tuple[str, bool]]:
    """Yields the whole text in pieces, each with whether it is code (fenced or inline). No piece spans two lines."""
    fenced = fenced_lines(text)
    for number, line in enumerate(re.split(r"(?<=\n)", text)):
        if number in fenced:
            yield line, True
            continue
        for at, piece in enumerate(_INLINE_CODE.split(line)):
            yield piece, at % 2 == 1  # `split` puts each match between two other pieces


def without_code(text: str) -> str:
    """The text without its fenced and inline code."""
    return "".join(piece for piece, is_code in split_code(text) if not is_code)


def tokens(text: str, *, tables: bool = False) -> "list[Token]":
    # markdown-it would count a lone carriage return as the end of a line.
    return _parser(tables).parse(text.replace("\r", " "))


@cache
def _parser(tables: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # With HTML on, a tag would hide the headings and fences below it, up to the next blank line.
    return MarkdownIt("commonmark", {"html": False}).disable("inline").enable(["table"] if tables else [])
