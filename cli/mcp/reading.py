"""The tools that read. A tool's docstring and parameters are what the model is told about it."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field

import recall.query
from cli.mcp import pages
from cli.mcp.call import CURRENT, Call, heads, is_hidden
from core import ids
from core.search import quoting, usage
from core.search.meaning import use as meaning
from recall.record_types import KINDS
from teamctx.memories import lookup, render
from teamctx.memories.model import Memory

Id = Annotated[str, Field(max_length=300, description="The memory's id, as a result or a list gave it, or its slug.")]
Page = Annotated[int, Field(ge=1, description="For a long answer, which says when there is more.")]
Path = Annotated[str, Field(max_length=500)]
_MOST_LINKS = 20


def memory_search(
    query: Annotated[str, Field(description="A few distinctive words: names, error text, terms. Not a regex.")] = "",
    files: Annotated[
        Sequence[Path],
        Field(max_length=50, description="Only what concerns these files, folders or globs, from the project's root."),
    ] = (),
    kind: Annotated[str, Field(description=f"Only these, separated by commas: {', '.join(KINDS)}.")] = "",
    limit: Annotated[int, Field(ge=1, le=25)] = 8,
) -> str:
    """Search all that the team has recorded: curated memories, observations, plans, past sessions and murmurs.

    Use it before you make a design choice, debug something unfamiliar or save a memory. Give `files` with no query to
    learn what is known about code that you are about to change. It may match only words, so try synonyms when nothing
    is found. Results are excerpts, best first; memory_read gives a memory whole.
    """
    view = CURRENT.get().view
    hits = recall.query.find(view, query, recall.query.filters(view, [kind], files=files), limit)
    obstacle = meaning.obstacle(view, once=True)
    notice = f"\nTell your user: {quoting.inert(obstacle)}" if obstacle else ""
    if not hits:
        return f"Nothing matches. Try other words, or fewer filters.{notice}"
    items = (quoting.item(hit, view.key) for hit in hits)
    return pages.page("results", items, more="Further results were left out for length.") + notice


def memory_read(id: Id, page: Page = 1) -> str:
    """Read one curated memory whole, with its citations, its links and whether it may be out of date.

    Use it when a search result or the list at the start of the session looks relevant, and before memory_update.
    Values are JSON strings.
    """
    call = CURRENT.get()
    stored = call.find(id)
    answer = pages.page("memory", _memory_lines(call, stored.memory), page)
    if page == 1:
        call.seen[stored.memory.id] = heads(stored)
        usage.count([stored.memory.id], read=True)
    return answer


def memory_history(id: Id, page: Page = 1) -> str:
    """Show how a curated memory changed, newest version first: who changed it, when, and each field's new value.

    Use it to learn what the team believed earlier, or who to ask. For what holds now, use memory_read.
    """
    return pages.page("history", _history_lines(CURRENT.get().find(id).memory), page)


def _memory_lines(call: Call, memory: Memory) -> Iterator[str]:
    yield from pages.field("id", memory.id)
    yield from pages.field("slug", memory.now.slug)
    yield f"written: {render.signature(memory.versions[0])}"
    if len(memory.versions) > 1:
        yield f"last changed: {render.signature(memory.heads[-1])}"
    if memory.forks:
        yield "It was edited two ways at once. Both stand until an update gives that field."
    for label, value in render.labelled(call.here, memory):
        yield from pages.field(label, value)
    linked = {"links to": lookup.links(call.here, memory).values(), "linked from": lookup.backlinks(call.here, memory)}
    for label, others in linked.items():
        visible = [other for other in others if other and not is_hidden(other)]
        for other in visible[:_MOST_LINKS]:
            yield f"{label} {quoting.inert(ids.short(other.id))}: {quoting.quoted(other.heading, 200)}"


def _history_lines(memory: Memory) -> Iterator[str]:
    for number, version in reversed(list(enumerate(memory.versions, 1))):
        yield f"version {number}: {render.signature(version)}"
        yield from pages.field("  cannot be read whole", version.fault)
        for label, value in render.labelled_changes(memory, version).items():
            if value:
                yield from pages.field(f"  {label}", value)
            else:
                yield f"  {label} was removed"
