"""What the writer of a new fact is told besides its id: what it replaced, and which records are near it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from core import ids
from core.search import quoting
from flows.corrections.writing import Written

if TYPE_CHECKING:
    from teamctx.named import Record

_EXCERPT = 300


def fields(written: Written) -> dict[str, object]:
    found = (hit.document for hit in written.related)
    related = [{"id": each.id, "text": each.text.strip(), "kind": each.kind, "author": each.author} for each in found]
    replaced = {"replaced": [each.id for each in written.replaced]} if written.replaced else {}
    return {"related": related, **replaced, **({"branch": written.branch} if written.branch else {})}


def lines(written: Written, project: str, how_to_replace: str = "ox memory replace ID --by {}") -> Iterator[str]:
    """`how_to_replace` has a place for the new record's id."""
    if written.branch:
        yield f"Only agents on {quoting.inert(written.branch)} get it, until that work is merged."
    yield from replaced_lines(written.replaced)
    if not written.related:
        return
    yield "Related notes, quoted from the memory:"
    for hit in written.related:
        about = quoting.origin(hit, project, with_id=False).replace(f" {hit.document.id[-8:]}", "", 1)
        text = quoting.quoted(quoting.excerpt(hit, _EXCERPT), _EXCERPT + 100)
        yield f"  {quoting.inert(ids.short(hit.document.id))} ({about}) {text}"
    yield f"If yours makes one of them untrue: {how_to_replace.format(ids.short(written.ids[0]))}"


def replaced_lines(replaced: "Sequence[Record]") -> Iterator[str]:
    for each in replaced:
        waits = ", for teammates once a person approves" if each.stored and each.stored.memory.drafts else ""
        yield f"Replaced {each.kind} {quoting.inert(ids.short(each.id))}{waits}: {quoting.quoted(each.title, 200)}"


def warning(written: Written) -> str:
    """For a person whose new memory repeats another's text or title. Otherwise empty."""
    if written.twin:
        return f"It nearly repeats {written.twin.id}, {written.twin.details['heading']!r}."
    if written.namesake:
        link = f"[[{written.namesake.details['title_slug']}]]"
        return (
            f"{ids.short(written.namesake.id)} has the same title, so {link} now leads to neither. "
            "Link to each by its id, or write this one again under another title."
        )
    return ""
