"""One memory: what it says, its concurrent edits and its history. Its routes come after the fixed `memories/…` ones."""

from dataclasses import replace
from typing import Any

from starlette.responses import Response

from cli.ui import memory_rows, memory_text, paged
from cli.ui.pages.memories import changed, titles
from cli.ui.request import Routes, Visit
from core.errors import BadInput
from core.search import usage
from flows.corrections import replacing
from ledger.sessions import lookup as sessions
from teamctx.memories import folding, lookup, render, rows, undo
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored
from teamctx.memories.model import GONE, PROSE, Memory
from teamctx.named import of_memory


def named(visit: Visit) -> Stored:
    return lookup.by_id(visit.here, visit.get("id")) or lookup.find(visit.here, visit.get("id"), deleted=True)


def _readable(memory: Memory) -> Memory:
    """A deleted one with what it last said."""
    last = folding.last_alive(memory) or memory
    return replace(memory, now=replace(last.now, state=memory.now.state))


def _page(visit: Visit, template: str, memory: Memory, **values: Any) -> Response:
    row = memory_rows.row(rows.document(memory))
    return visit.page(
        f"memories/{template}.html", row=row, heads=memory.head_ids, gone=memory.now.state in GONE, **values
    )


def show(visit: Visit) -> Response:
    memory = _readable(named(visit).memory)
    clashing: dict[str, Any] = dict.fromkeys(memory.forks.keys() & PROSE, "")  # shown side by side instead
    if memory.now.text.strip() == memory.now.heading and not memory.now.links:
        clashing["text"] = ""  # the heading says it all
    successor = lookup.by_id(visit.here, memory.now.successor) if memory.now.successor.strip("/") else None
    return _page(
        visit,
        "memory",
        memory,
        data=render.whole(visit.here, memory),
        prose=memory_text.prose(visit, replace(memory.now, **clashing)),
        sides=memory_text.sides(memory),
        cited=cited(visit, memory),
        session=sessions.by_name(visit.here, [memory.versions[0].session]).get(memory.versions[0].session),
        successor=successor and successor.memory,
        use=usage.of([memory.id]).get(memory.id, usage.Use()),
    )


def cited(visit: Visit, memory: Memory) -> str:
    """Names the cited code as it is now, so that nobody confirms a change that they were not shown."""
    code = Editor(visit.here).code
    return " ".join(now.hash for each in memory.now.citations if (now := code.citation(each.path, "")))


def require_code_as_shown(visit: Visit, memory: Memory) -> None:
    if visit.get("cited") != cited(visit, memory):
        raise BadInput("Its code has changed again since the page was shown.", "Nothing was changed. Look at it again.")


def history(visit: Visit) -> Response:
    memory = named(visit).memory
    versions = lookup.versions(visit.here, memory.id)
    fields = {each.id: each.fields for each in versions}
    page = paged.of(visit, render.history(versions)[::-1], paged.CARDS, lambda each: each["id"])
    for row in page.rows:
        after = fields[row["id"]]
        before = next((fields[each] for each in row["replaces"] if each in fields), None)
        row["difference"] = None if after.state in GONE else memory_text.difference(before, after)
    by_number = dict(enumerate(versions, 1))
    old = by_number.get(visit.number("from", 0))
    new = by_number.get(visit.number("to", 0))
    return _page(
        visit,
        "history",
        _readable(memory),
        page=page,
        versions=by_number,
        merged=len(memory.heads) > 1 and not memory.forks and memory_text.difference(None, memory.now),
        compared=old and new and memory_text.difference(old.fields, new.fields),
    )


def _as_shown(visit: Visit) -> Stored:
    stored = named(visit)
    if set(visit.all("heads")) != set(stored.memory.head_ids):
        raise BadInput("That memory has changed since the page was shown.", "Nothing was changed. Look at it again.")
    return stored


def revert(visit: Visit) -> Response:
    stored = _as_shown(visit)
    versions = {each.id: each for each in lookup.versions(visit.here, stored.memory.id)}
    version = versions.get(visit.get("version"))
    if not version:
        raise BadInput("That memory has no such version.", "Choose one from its history.")
    after = Editor(visit.here).revert(stored, version)
    changes = [] if after is stored else [undo.Change(stored, after)]
    said = "It says that already." if after is stored else f"Reverted {titles([after.memory.now.heading])}."
    return changed(visit, visit.url("memories", stored.memory.id), said, changes)


def confirm(visit: Visit) -> Response:
    stored = _as_shown(visit)
    require_code_as_shown(visit, stored.memory)
    confirmed, _ = replacing.confirm(Editor(visit.here), of_memory(stored))
    after = confirmed.stored or stored
    changes = [] if after is stored else [undo.Change(stored, after)]
    said = f"Confirmed as still true: {titles([after.memory.now.heading])}."
    return changed(visit, visit.back(visit.url("memories", stored.memory.id)), said, changes)


def keep(visit: Visit) -> Response:
    stored = _as_shown(visit)
    rivals = {version.id: fields for version, fields in folding.rivals(stored.memory)}
    kept = rivals.get(visit.get("version"))
    if not kept:
        raise BadInput("That is not one of the concurrent edits.", "Reload the memory's page.")
    after = Editor(visit.here).change(stored, **vars(kept))
    said = f"Settled on {titles([kept.heading])}. The other edit stays in the history."
    return changed(visit, visit.url("memories", stored.memory.id), said, [undo.Change(stored, after)])


ROUTES: Routes = (
    ("GET", "memories/{id}", show),
    ("GET", "memories/{id}/history", history),
    ("POST", "memories/{id}/revert", revert),
    ("POST", "memories/{id}/keep", keep),
    ("POST", "memories/{id}/confirm", confirm),
)
