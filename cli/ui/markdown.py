"""Teammates' Markdown as HTML: no raw HTML, no images, and links only to the web or to mail."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from core.search import marks

LONGEST = 200_000  # characters; a longer text is shown as it is


class _Safe(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(re.match(r"(?i)https?://|mailto:", url))


def _image(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    # Loading it would tell its host who read the text, and when.
    return f'<span class="muted">[image: {escape(tokens[at].content or "not loaded")}]</span>'


def _link(renderer: Any, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    tokens[at].attrSet("rel", "noopener noreferrer")
    return str(renderer.renderToken(tokens, at, *rest))


def _heading(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Two levels down, below the page's own."""
    level = min(int(tokens[at].tag[1]) + 2, 6)
    return f"</h{level}>" if tokens[at].nesting < 0 else f"<h{level}>"


def _cell(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Without the inline style for alignment, which the content policy forbids."""
    return f"<{tokens[at].tag}>"


_PARSER = _Safe("commonmark", {"html": False}).enable(["table", "strikethrough"])
_RULES = {"image": _image, "link_open": _link, "heading_open": _heading, "heading_close": _heading}
for _name, _rule in (_RULES | {"th_open": _cell, "td_open": _cell}).items():
    _PARSER.add_render_rule(_name, _rule)


def block(text: str) -> Markup:
    if len(text) > LONGEST:
        return Markup("<pre>{}</pre>").format(text)
    return Markup(_PARSER.render(marks.stripped(text)))


def inline(text: str) -> Markup:
    return Markup(_PARSER.renderInline(marks.stripped(text[:LONGEST])))
