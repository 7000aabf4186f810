"""The tools that read. A tool's docstring and parameters are what the model is told about it."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field

from cli.mcp import pages
from cli.mcp.call import CURRENT, Call, heads, is_hidden
from core import ids
from core.search import quoting, usage
from recall import query as querying
from recall.record_types import KINDS
from teamctx.memories import freshness, lookup
from teamctx.memories.model import GONE, Fields, Memory, Version

Id = Annotated[str, Field(max_length=300, description="The memory's id, as a result or a list gave it, or its slug.")]
Page = Annotated[int, Field(ge=1, description="For a long answer, which says when there is more.")]
Path = Annotated[str, Field(max_length=500)]
_MOST_LINKS = 20
_STORED_AS = {"cites": "citations", "replaced by": "successor"}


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
    learn what is known about code that you are about to change. It matches words, not meanings, so try synonyms when
    nothing is found. Results are excerpts, best first; memory_read gives a memory whole.
    """
    view = CURRENT.get().view
    hits = querying.find(view, query, querying.filters(view, [kind], files=files), limit)
    if not hits:
        return "Nothing matches. Try other words, or fewer filters."
    items = (quoting.item(hit, view.key) for hit in hits)
    return pages.page("results", items, more="Further results were left out for length.")


def memory_read(id: Id, page: Page = 1) -> str:
    """Read one curated memory whole, with its citations, its links and whether it may be out of date.

    Use it when a search result or the list at the start of the session looks relevant, and before memory_update.
    Values are JSON strings.
    """
    call = CURRENT.get()
    stored = call.find(id)
    answer = pages.page("memory", _described(call, stored.memory), page)
    if page == 1:
        call.seen[stored.memory.id] = heads(stored)
        usage.count([stored.memory.id], read=True)
    return answer


def memory_history(id: Id, page: Page = 1) -> str:
    """Show how a curated memory changed, newest version first: who changed it, when, and each field's new value.

    Use it to learn what the team believed earlier, or who to ask. For what holds now, use memory_read.
    """
    return pages.page("history", _changes(CURRENT.get().find(id).memory), page)


def _content(fields: Fields) -> dict[str, str]:
    return {
        "title": fields.heading,
        "category": fields.category,
        "scope": f"{fields.scope} {fields.project}".strip(),
        "state": fields.state + ", pinned" * fields.pinned + ", not reviewed by a person" * fields.unreviewed,
        "reason": fields.reason,
        "replaced by": fields.successor,
        "expires": fields.expires,
        "tags": ", ".join(fields.tags),
        "cites": ", ".join(map(str, fields.citations)),
        "text": fields.text,
        "rationale": fields.rationale,
        "alternatives": fields.alternatives,
    }


def _signed(version: Version) -> str:
    through = f" through {version.agent}" if version.agent else ""
    return quoting.quoted(f"{version.at} by {version.author or 'someone'}{through}", 300)


def _described(call: Call, memory: Memory) -> Iterator[str]:
    yield from pages.field("id", memory.id)
    yield from pages.field("slug", memory.now.slug)
    yield f"written: {_signed(memory.versions[0])}"
    if len(memory.versions) > 1:
        yield f"last changed: {_signed(memory.heads[-1])}"
    yield from pages.field("needs check", "; ".join(freshness.code_of(call.view).doubts(memory.now.citations)))
    if memory.forks:
        yield "It was edited two ways at once. Both stand until an update gives that field."
    for name, value in _content(memory.now).items():
        rivals = {_content(each.fields)[name]: each for each in memory.forks.get(_STORED_AS.get(name, name), ())}
        if not rivals:
            yield from pages.field(name, value)
        for said, version in rivals.items():
            yield from pages.field(f"{name} of {_signed(version)}", said)
    linked = {
        "links to": lookup.links(call.here, memory).values(),
        "linked from": lookup.backlinks(call.here, memory),
    }
    for name, others in linked.items():
        for other in [each for each in others if each and not is_hidden(each)][:_MOST_LINKS]:
            yield f"{name} {quoting.inert(ids.short(other.id))}: {quoting.quoted(other.heading, 200)}"


def _changes(memory: Memory) -> Iterator[str]:
    by_id = {each.id: each for each in memory.versions}
    for number, version in reversed(list(enumerate(memory.versions, 1))):
        yield f"version {number}: {_signed(version)}"
        before = next((_content(by_id[each].fields) for each in version.replaces if each in by_id), {})
        after = {"state": version.fields.state} if version.fields.state in GONE else _content(version.fields)
        for name, value in after.items():
            if value != before.get(name, ""):
                yield from pages.field(f"  {name}", value) if value else [f"  {name} was removed"]
