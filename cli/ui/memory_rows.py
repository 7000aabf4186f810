"""A memory as the pages' lists and headings show it."""

from typing import Any

from cli.ui import drawn, excerpts
from core.search.document import Document
from teamctx.memories import render, visibility
from teamctx.memories.model import GONE

_EXCERPT = 170


def version(memory: Document) -> str:
    """The same for a row of the index and for one made from the memory's files."""
    details = memory.details
    if details.get("state") in GONE:
        return drawn.version(memory.path)
    return drawn.version(memory.path, [details.get(name) for name in ("heading", "text_key", "forked", "scope")])


def row(memory: Document, typed: str = "") -> dict[str, Any]:
    """`typed` is the search that found it."""
    summary = render.summary(memory)
    title = excerpts.title(summary["title"])
    text = excerpts.line(memory.text[: memory.details.get("length", 0)])
    rest = text.removeprefix(excerpts.line(title).removesuffix("…"))
    if rest != text:
        rest = f"… {rest.strip()}" if title.endswith("…") else rest.lstrip(".: ")
    return summary | {
        "title": title,
        "excerpt": excerpts.around_match(rest, typed, _EXCERPT),
        "version": version(memory),
        "has_expired": visibility.has_expired(memory.until),
        "imported": "origin" in memory.details,
    }
