"""The curated memories of a project that a person should look at, by what is the matter with them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core import globs
from core.search import records, standing, usage
from core.search.document import Document
from core.search.records import Query
from core.workspace.workspace import Workspace
from teamctx.memories import freshness, lookup, visibility
from teamctx.memories.citations import ProjectTree

CONCERNS = ("check", "concurrent", "expired", "unseen", "unused")


class Finding(NamedTuple):
    id: str
    why: str


def _marked(here: Workspace, *marks: str) -> Query:
    """A retired memory has had its attention."""
    return Query("memory", {"mark": marks}, {"state": ["retired"]}, ("", here.key))


def survey(here: Workspace) -> dict[str, list[Finding]]:
    """For each of CONCERNS, the longest unedited first. It checks every citation."""
    found: dict[str, list[Finding]] = {concern: [] for concern in CONCERNS}
    never_used = Query("memory", without={"mark": ["withdrawn"], "id": usage.weights()}, projects=("", here.key))
    with lookup.open_index(here) as searcher:
        marked = lookup.select(searcher, _marked(here, "forked", "cites", "shown_for_files", "withdrawn", "expires"))
        unused = records.ids(searcher, never_used, "oldest")
    tree = ProjectTree(here.root, here.key)
    freshness.mark_doubts(tree, marked)
    for memory in reversed(marked):
        for concern, why in _concerns(memory, tree):
            found[concern].append(Finding(memory.id, why))
    expired = {each.id for each in found["expired"]}
    found["unused"] = [Finding(name, "") for name in unused if name not in expired]
    return found


def waiting(here: Workspace) -> Iterator[tuple[str, Document, str]]:
    """Those that were edited two ways at once or need a check: the concern, the memory and why."""
    with lookup.open_index(here) as searcher:
        marked = lookup.select(searcher, _marked(here, "forked", "cites"))
    tree = ProjectTree(here.root, here.key)
    freshness.mark_doubts(tree, marked)
    for memory in marked:
        yield from ((concern, memory, why) for concern, why in _urgent_concerns(memory))


def replaced_by_each_other(here: Workspace) -> list[Document]:
    """Two people each retired one memory in favour of the other, so that agents get neither."""
    with lookup.open_index(here) as searcher:
        retired = lookup.select(searcher, Query("memory", {"mark": ["replaced"]}, projects=("", here.key)))
    circular = dict(standing.in_circles({(each.id, each.details["superseded_by"]) for each in retired}))
    return [each for each in retired if each.id in circular]


def _needs_check(memory: Document) -> bool:
    """A branch's memory is about code that other branches lack."""
    details = memory.details
    return "doubts" in details and details.get("state") == "active" and "set_aside" not in details


def _urgent_concerns(memory: Document) -> Iterator[tuple[str, str]]:
    details = memory.details
    if _needs_check(memory):
        yield "check", "; ".join(details["doubts"])
    if details.get("forked"):
        yield "concurrent", "It was edited two ways at once."


def _concerns(memory: Document, tree: ProjectTree) -> Iterator[tuple[str, str]]:
    details = memory.details
    yield from _urgent_concerns(memory)
    if visibility.has_expired(memory.until):
        yield "expired", f"It expired on {memory.until}."
    elif details.get("withdrawn") == visibility.NEWER_FORMAT:
        yield "unseen", "A newer ox wrote it. Upgrade ox to read it."
    elif details.get("off"):
        yield "unseen", "It is switched off, so it is neither listed nor found by a search."
    # The files of a team or personal memory may be in another project.
    elif details.get("shown") == "files" and memory.project and not globs.overlap(memory.files, tree.files):
        waits = f"It waits for a change to {', '.join(memory.files) or 'its files'}"
        yield "unseen", f"{waits}, and this project has no such file. No session lists it; a search still finds it."


def described(here: Workspace, some: Sequence[Finding]) -> list[tuple[Document, str]]:
    """Each finding with its memory, which a survey of thousands does not keep."""
    with lookup.open_index(here) as searcher:
        found = lookup.select(searcher, Query("memory", {"id": [each.id.lower() for each in some]}))
    memories = {each.id: each for each in found}
    return [(memories[each.id], each.why) for each in some if each.id in memories]
