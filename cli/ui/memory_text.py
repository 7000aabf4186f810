"""A memory's texts as HTML: with `[[links]]` that lead somewhere, and with concurrent edits marked."""

import html
import re
from collections.abc import Mapping

from markupsafe import Markup

from cli.ui import markdown, worddiff
from cli.ui.request import Visit
from core.search.document import Document
from teamctx.memories import folding, lookup
from teamctx.memories.model import LINK, Fields, Memory, Version

_PROSE = {"text": "", "rationale": "Why", "alternatives": "Alternatives"}
_LABELS = {
    "title": "Title", "category": "Category", "tags": "Tags", "scope": "Seen by", "rationale": "Why",
    "alternatives": "Alternatives", "citations": "Cites", "state": "Now", "reason": "Because",
    "successor": "Replaced by", "shown": "Shown", "paths": "Files", "expires": "Last day",
}  # fmt: skip
_SWITCHES = {"pinned": "Pinned", "enabled": "Switched off", "unreviewed": "Not reviewed"}  # when not as by default
_NOT_TEXT = re.compile(r"(<code.*?</code>|<a .*?</a>|<[^>]*>)", re.DOTALL)


def prose(visit: Visit, fields: Fields) -> list[tuple[str, Markup]]:
    """Each text that it has, with a heading."""
    links = lookup.links(visit.here, Memory("", (), (), fields, {}))
    return [(label, _linked(visit, text, links)) for name, label in _PROSE.items() if (text := getattr(fields, name))]


def _linked(visit: Visit, text: str, links: Mapping[str, Document | None]) -> Markup:
    def one(found: re.Match[str]) -> str:
        name = html.unescape(found[1]).strip()
        label = html.unescape(found[3] or "")
        if target := links.get(name):
            address = visit.url("memories", target.id)
            return Markup('<a href="{}">{}</a>').format(address, label or target.details.get("heading", name))
        return f'<span class="dangling" title="It leads to no single memory">{found[0]}</span>'

    # Only between tags, so that nothing is ever written into an attribute.
    pieces = _NOT_TEXT.split(str(markdown.block(text)))
    return Markup("".join(piece if at % 2 else LINK.sub(one, piece) for at, piece in enumerate(pieces)))


def sides(memory: Memory) -> list[tuple[Version, Markup]]:
    """What each concurrent edit says where they clash, with the words marked in which they differ."""
    rivals = folding.rivals(memory)
    texts = [readable(Fields(**{name: getattr(each, name) for name in memory.forks})) for _, each in rivals]
    if not rivals:
        return []
    first, *others = texts
    marked = [worddiff.sides(first, others[0])[0], *(worddiff.sides(first, other)[1] for other in others)]
    return [(version, text) for (version, _), text in zip(rivals, marked, strict=True)]


def readable(fields: Fields) -> str:
    """The text, and below it the other fields in the editor's words."""
    lines = []
    for name in fields.differences(Fields()):
        value = getattr(fields, name)
        if name in _SWITCHES:
            lines.append(_SWITCHES[name])
        elif name in _LABELS:
            lines.append(f"{_LABELS[name]}: {', '.join(map(str, value)) if isinstance(value, tuple) else value}")
    return "\n".join([fields.text, "", *lines]).strip()


def difference(before: Fields | None, after: Fields) -> Markup:
    """The text, and whichever other fields differ."""
    if before is None:
        return Markup.escape(readable(after))
    names = {"text", *before.differences(after)}
    old, new = (Fields(**{name: getattr(each, name) for name in names}) for each in (before, after))
    return worddiff.inline(readable(old), readable(new))
