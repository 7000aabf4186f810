"""Curated memories as documents. Their details let lists, links and priming work from the index alone."""

from collections.abc import Iterator, Mapping

from core import ids
from core.search.document import STALE, SUPERSEDED, Document
from teamctx.memories import folding
from teamctx.memories.model import GONE, Memory, slug_of

_AS_THEY_ARE = ("slug", "category", "tags", "scope", "state", "pinned", "shown", "origin", "unreviewed")


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    memory = folding.parse(unit.split("/")[2], files)[0]
    if memory and memory.now.state not in GONE:
        yield document(memory)


def document(memory: Memory) -> Document:
    now = memory.now
    reason = f": {now.reason}" if now.reason else ""
    notes = (
        now.state != "active" and f"{now.state}{reason}",
        now.state != "active" and now.successor and f"see {ids.short(now.successor)}",
        not now.enabled and "switched off",
        memory.forks and "edited two ways at once",
        now.unreviewed and "not reviewed by a person",
    )
    parts = (
        memory.said("text"),
        (why := memory.said("rationale")) and f"Why: {why}",
        (others := memory.said("alternatives")) and f"Alternatives: {others}",
        now.tags and f"Tags: {', '.join(now.tags)}",
    )
    details = {name: getattr(now, name) for name in _AS_THEY_ARE} | {
        "successor": now.successor if now.state == "stale" else "",
        "links": now.links,
        "citations": [vars(each) for each in now.citations],
        "forked": bool(memory.forks),
        "by_agent": memory.by_agent,
        "off": not now.enabled,
        "heading": now.heading,
        "title_slug": slug_of(now.heading),
        "length": len(now.text),
    }
    return Document(
        id=memory.id,
        kind="memory",
        path=memory.path,
        title=now.title,
        text="\n".join(str(part) for part in parts if part),
        author=memory.versions[0].author,
        time=memory.edited,
        project=now.project,
        files=[*now.paths, *(each.path for each in now.citations)],
        state=SUPERSEDED if now.state == "retired" or not now.enabled else STALE if now.state == "stale" else "",
        note="; ".join(str(note) for note in notes if note),
        until=now.expires,
        details={name: value for name, value in details.items() if value},
    )
