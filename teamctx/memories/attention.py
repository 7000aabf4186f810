"""The curated memories of a project that a person should look at, by what is the matter with them."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core import clock, globs
from core.search import usage
from core.search.document import SUPERSEDED, Document
from core.search.searcher import Library
from core.workspace import cache
from core.workspace.workspace import Workspace
from teamctx.memories import freshness
from teamctx.memories.citations import Code

CONCERNS = ("check", "concurrent", "expired", "unseen", "unused")
_OURS = "kind = 'memory' AND part = 0 AND project IN ('', ?)"
# Most memories have none of these, and matching text spares parsing their details.
_MARKED = " OR ".join(f"""instr(details, '"{each}"')""" for each in ("citations", "forked", "off", "files"))
_UNUSED = f"""SELECT time, id FROM passages WHERE {_OURS} AND state != '{SUPERSEDED}' AND (until = '' OR until >= ?)
    AND id NOT IN (SELECT value FROM json_each(?))"""


class Finding(NamedTuple):
    id: str
    why: str


def survey(here: Workspace) -> dict[str, list[Finding]]:
    """For each of CONCERNS, the longest unedited first. A retired memory has had its attention."""
    found: dict[str, list[Finding]] = {concern: [] for concern in CONCERNS}
    today, used = clock.stamp()[:10], list(usage.weights())
    with Library(view := cache.of_workspace(here)) as library:
        hits = library.each(lambda index: index.select(f"{_OURS} AND (until != '' OR {_MARKED})", [here.key]))
        unused = sorted(row for _, row in library.rows(_UNUSED, [here.key, today, json.dumps(used)]))
    marked = [hit.document for hit in hits if hit.document.details["state"] != "retired"]
    freshness.mark_doubts(code := freshness.code_of(view), marked)
    for memory in sorted(marked, key=lambda each: (each.time, each.id)):
        for concern, why in _concerns(memory, code, today):
            found[concern].append(Finding(memory.id, why))
    return found | {"unused": [Finding(name, "") for _, name in unused]}


def _concerns(memory: Document, code: Code, today: str) -> Iterator[tuple[str, str]]:
    details = memory.details
    if details.get("doubts") and details["state"] == "active":
        yield "check", "; ".join(details["doubts"])
    if details.get("forked"):
        yield "concurrent", "It was edited two ways at once."
    if memory.until and memory.until < today:
        yield "expired", f"It expired on {memory.until}."
    elif details.get("off"):
        yield "unseen", "It is switched off, so it is neither listed nor found by a search."
    # The files of a wider memory may be in another project.
    elif details.get("shown") == "files" and memory.project and not globs.overlap(memory.files, code.files):
        waits = f"It waits for a change to {', '.join(memory.files) or 'its files'}"
        yield "unseen", f"{waits}, and this project has no such file. No session lists it; a search still finds it."


def described(here: Workspace, some: Sequence[Finding]) -> list[tuple[Document, str]]:
    """Each with its memory, which a survey of thousands does not read."""
    values = [here.key, json.dumps([each.id for each in some])]
    with Library(cache.of_workspace(here)) as library:
        hits = library.each(lambda index: index.select(f"{_OURS} AND id IN (SELECT value FROM json_each(?))", values))
    memories = {hit.document.id: hit.document for hit in hits}
    return [(memories[each.id], each.why) for each in some if each.id in memories]
