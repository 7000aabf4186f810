"""Curated memories as rows of the index. Their details and keys let lists, links and priming work from it alone."""

from binascii import crc32
from collections.abc import Iterator, Mapping

from core import ids
from core.search import similarity
from core.search.document import STALE, SUPERSEDED, Document, id_keys
from teamctx.memories import folding, visibility
from teamctx.memories.model import DRAFT, GONE, Memory, slug_of

_COPIED_FIELDS = ("slug", "category", "tags", "scope", "state", "pinned", "shown", "origin", "unreviewed")


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    """The memory as everyone reads it, and as each person does whose drafts wait for review."""
    authors = list(folding.drafts_by_author(files)) if any(path.endswith(DRAFT) for path in files) else []
    for reader in (None, *authors):
        memory, _ = folding.parse(unit.split("/")[2], files, reader)
        if memory and (memory.now.state not in GONE or memory.newer_format):
            row = document(memory)
            if authors:
                row.details = {**row.details, **({"not_for": authors} if reader is None else {"only_for": [reader]})}
            yield row


def document(memory: Memory) -> Document:
    now = memory.now
    withdrawn = visibility.why_withdrawn(memory)
    details = {name: getattr(now, name) for name in _COPIED_FIELDS} | {
        "curated": True,
        "withdrawn": withdrawn,
        "successor": now.successor if now.state == "stale" else "",
        "superseded_by": now.successor if now.state == "retired" else "",
        "links": now.links,
        "citations": [vars(each) for each in now.citations],
        "forked": bool(memory.forks),
        "by_agent": memory.by_agent,
        "off": not now.enabled,
        "heading": now.heading,
        "title_slug": slug_of(now.heading),
        "length": len(now.text),
        "text_key": text_key(now.text),
        "created": memory.versions[0].at,
        "edited_by": _last_editor(memory),
    }
    state = STALE if now.state == "stale" else ""
    row = Document(
        id=memory.id,
        kind="memory",
        path=memory.path,
        title=now.title,
        text=_text(memory),
        author=memory.versions[0].author,
        time=memory.edited,
        project=now.project,
        files=[*now.paths, *(each.path for each in now.citations)],
        state=SUPERSEDED if withdrawn else state,
        note="; ".join(_notes(memory)),
        until=now.expires,
        details={name: value for name, value in details.items() if value},
    )
    row.keys = [*id_keys(memory.id), ("text", row.details["text_key"]), *_keys(row)]
    if now.state == "active":
        before = (each.fields for each in memory.versions if each.id in memory.heads[-1].replaces)
        row.keys += [
            ("former_successor", each.successor) for each in before if each.state == "retired" and each.successor
        ]
    return row


def _last_editor(memory: Memory) -> str:
    """Of one that is retired or stale, whoever made it so."""
    state = memory.now.state
    if state == "active":
        return memory.heads[-1].author
    in_that_state = {each.id: each for each in memory.versions if each.fields.state == state}
    changers = [each for each in in_that_state.values() if in_that_state.keys().isdisjoint(each.replaces)]
    return (changers or memory.heads)[-1].author


def text_key(text: str) -> str:
    """Texts that say the same have the same key."""
    return f"{crc32(similarity.normal_form(text).encode(errors='replace')):08x}"


def tag_key(tag: str) -> str:
    return tag.lstrip("#").casefold()


def _keys(row: Document) -> Iterator[tuple[str, str]]:
    details = row.details
    yield "project", row.project
    yield "pinned", "yes" if details.get("pinned") else "no"
    for name in ("state", "scope", "category", "title_slug"):
        yield name, details.get(name, "")
    for name in ("slug", "successor"):
        if name in details:
            yield name, details[name]
    for tag in details.get("tags", ()):
        yield "tag", tag_key(tag)
    for link in details.get("links", ()):
        yield "link", slug_of(link)
    marks = {
        "forked": details.get("forked"),
        "cites": details.get("citations"),
        "has_files": row.files,
        "withdrawn": details.get("withdrawn"),
        "shown_for_files": details.get("shown") == "files",
        "expires": row.until,
        "replaced": details.get("superseded_by"),
    }
    yield from (("mark", name) for name, applies in marks.items() if applies)


def _text(memory: Memory) -> str:
    labelled = (
        ("", memory.said("text")),
        ("Why: ", memory.said("rationale")),
        ("Alternatives: ", memory.said("alternatives")),
        ("Tags: ", ", ".join(memory.now.tags)),
    )
    return "\n".join(label + text for label, text in labelled if text)


def _notes(memory: Memory) -> Iterator[str]:
    now = memory.now
    if memory.newer_format:
        yield f"{visibility.NEWER_FORMAT}: upgrade ox to read it"
    if now.state != "active":
        yield f"{now.state}: {now.reason}" if now.reason else now.state
        if now.successor:
            yield f"see {ids.short(now.successor)}"
    if not now.enabled:
        yield "switched off"
    if memory.forks:
        yield "edited two ways at once"
    if memory.drafts:
        yield "waiting for review"
    if now.unreviewed:
        yield "not reviewed by a person"
