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
    """Below the page's own."""
    level = min(max(int(tokens[at].tag[1]), 2), 6)
    return f"</h{level}>" if tokens[at].nesting < 0 else f"<h{level}>"


def _cell(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Without the inline style for alignment, which the content policy forbids."""
    return f"<{tokens[at].tag}>"


def _strong(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Among programmers, `__init__` is a name."""
    if tokens[at].markup == "__":
        return "__"
    return "</strong>" if tokens[at].nesting < 0 else "<strong>"


def _task(found: re.Match[str]) -> str:
    is_done = found[2] != " "
    label = "Done" if is_done else "To do"
    return f'<li class="task">{found[1]}<input type="checkbox" disabled aria-label="{label}"{" checked" * is_done}> '


_PARSER = _Safe("commonmark", {"html": False}).enable(["table", "strikethrough"])
_RULES = {"image": _image, "link_open": _link, "heading_open": _heading, "heading_close": _heading}
for _name, _rule in (
    _RULES | {"th_open": _cell, "td_open": _cell, "strong_open": _strong, "strong_close": _strong}
).items():
    _PARSER.add_render_rule(_name, _rule)


def block(text: str) -> Markup:
    if len(text) > LONGEST:
        return Markup("<pre>{}</pre>").format(text)
    html = _PARSER.render(marks.stripped(text))
    return Markup(re.sub(r"<li>(\s*<p>|)\[([ xX])\] ", _task, html))


def inline(text: str) -> Markup:
    return Markup(_PARSER.renderInline(marks.stripped(text[:LONGEST])))


def plain(text: str) -> Markup:
    """Text that was not written as Markdown. Only its `code` is set apart."""
    return Markup(re.sub(r"(?<!`)`([^`\n]+)`(?!`)", r"<code>\1</code>", str(escape(text))))
