"""Stored text as a list shows it: one line with no markup, and with the words of a search marked."""

import re

from markupsafe import Markup, escape

from core.search import tokens
from teamctx.memories.model import Link, replace_links

_MARKUP = re.compile(r"(?<!\S)#{1,6} |\*\*|`")
_WORD = re.compile(r"([^\W_]+)")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ies|ed|es|s|y|e)$")
_LEAD = 60  # characters before the first match


def title(text: str) -> str:
    """With each `[[link]]` as words."""
    return replace_links(text, _as_words).replace("`", "") if "[[" in text or "`" in text else text


def _as_words(link: Link) -> str:
    return link.label or link.target.replace("-", " ")


def line(text: str) -> str:
    return " ".join(_MARKUP.sub("", title(text)).split())


def _starts(typed: str) -> tuple[str, ...]:
    return tuple(_ENDING.sub("", word) for word in tokens.of_query(typed)) if typed.strip() else ()


def around_match(text: str, typed: str, length: int) -> str:
    """From the start, unless the first match would not be seen then."""
    starts = _starts(typed)
    matches = (each.start() for each in _WORD.finditer(text) if each[0].casefold().startswith(starts))
    first = next(matches, 0) if starts else 0
    if first > length - _LEAD:
        text = "… " + text[first - _LEAD :].partition(" ")[2]
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + " …"


def marked(text: str, typed: str) -> Markup:
    starts = _starts(typed)
    if not starts:
        return escape(text)
    pieces = []
    for piece in _WORD.split(text):
        is_match = piece.casefold().startswith(starts)
        pieces.append(f"<mark>{escape(piece)}</mark>" if is_match else str(escape(piece)))
    return Markup("".join(pieces))
