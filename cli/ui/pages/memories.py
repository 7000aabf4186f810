"""Memories: the list, what can be done to several at once, and the picture of their links."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from starlette.responses import Response

from cli.ui import caches, drawn, excerpts, link_picture, memory_rows, paged
from cli.ui.request import Note, Routes, Visit
from core import strings, wording
from core.errors import BadInput
from core.search import usage
from flows.corrections import replacing
from flows.imports import batches
from teamctx.memories import freshness, listing, lookup, rows, undo
from teamctx.memories import links as graph
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored
from teamctx.memories.model import CATEGORIES, GONE
from teamctx.named import of_memory

MOST_AT_ONCE, _GROUPS = 200, 6
_Act = Callable[[Editor, Stored, Visit], Stored]


def _setting(verb: str, **changes: object) -> _Act:
    return lambda writer, stored, _: writer.change(stored, verb, **changes)


def _moving(scope: str) -> _Act:
    return lambda writer, stored, _: writer.change(stored, "move", scope=scope, project=writer.here.key)


def _retire(writer: Editor, stored: Stored, visit: Visit) -> Stored:
    reason = visit.get("detail") or visit.get("default_reason")
    if visit.get("row"):  # a row's button has nothing to do with the bar
        reason = ""
    typed = visit.get("successor").strip()
    if typed in ("", stored.memory.now.successor):
        return writer.retire(stored, reason)
    return writer.retire(stored, reason, lookup.find(writer.here, typed))


def _stale(writer: Editor, stored: Stored, visit: Visit) -> Stored:
    now = stored.memory.now
    if now.state == "retired":  # among many that are ticked, it would come back unnoticed
        raise BadInput("It is retired, so restore it first.")
    typed = visit.get("successor", now.successor).strip()
    if not typed:
        return writer.change(stored, "stale", state="stale", reason=visit.get("detail") or now.reason, successor="")
    successor = None if typed == now.successor else lookup.find(writer.here, typed)
    return writer.mark_stale(stored, visit.get("detail"), successor)


def _restore(writer: Editor, stored: Stored, visit: Visit) -> Stored:
    """Where only a ruling had replaced it, it gets no new version, so a copy stands for the change."""
    restored, has_changed = replacing.restore(writer, of_memory(stored))
    return replace(restored.stored or stored) if has_changed else stored


def _tagging(add: bool) -> _Act:
    def act(writer: Editor, stored: Stored, visit: Visit) -> Stored:
        names = (each.lstrip("#") for each in strings.split_commas(visit.get("detail")))
        typed = {name.casefold(): name for name in names if name}
        tags = stored.memory.now.tags
        if not add:
            return writer.change(stored, tags=tuple(each for each in tags if each.casefold() not in typed))
        present = {each.casefold() for each in tags}
        return writer.change(stored, tags=(*tags, *(name for key, name in typed.items() if key not in present)))

    return act


# The label, what is said afterwards, and the change.
_ACTIONS: dict[str, tuple[str, str, _Act]] = {
    "pin": ("Pin", "Pinned {}.", _setting("pin", pinned=True)),
    "unpin": ("Unpin", "Unpinned {}.", _setting("unpin", pinned=False)),
    "tag": ("Add a tag", "Tagged {}.", _tagging(add=True)),
    "untag": ("Remove a tag", "Took the tag off {}.", _tagging(add=False)),
    "off": ("Switch off", "Switched off {}.", _setting("edit", enabled=False)),
    "on": ("Switch on", "Switched on {}.", _setting("edit", enabled=True)),
    "stale": ("Mark stale", "Marked {} stale.", _stale),
    "retire": ("Retire", "Retired {}.", _retire),
    "restore": ("Restore", "Restored {}.", _restore),
    "project": ("Move to this project", "Moved {} to this project.", _moving("project")),
    "team": ("Move to the whole team", "Moved {} to the team.", _moving("team")),
    "personal": ("Make personal", "Made {} personal.", _moving("personal")),
    "delete": ("Delete", "Deleted {}. Git history keeps the text.", lambda writer, stored, _: writer.delete(stored)),
}
ACTION_LABELS = {name: label for name, (label, _, _) in _ACTIONS.items()}


def titles(headings: list[str]) -> str:
    """Names what was acted on, for a message."""
    quoted = wording.some([f"“{wording.shortened(excerpts.title(each), 60)}”" for each in headings])
    return quoted if len(headings) == 1 else f"{len(headings):,} memories: {quoted}"


def changed(visit: Visit, address: str, said: str, changes: list[undo.Change], tone: str = "good") -> Response:
    """Ends a form with a note that can take the changes back."""
    if any(each.before and each.before.checkout.kind != each.after.checkout.kind for each in changes):
        said += " The team's git history keeps whatever was once shared."
    written = [each for each in changes if each.before != each.after]
    take_back = partial(undo.undo, Editor(visit.here), written) if written else None
    return visit.wrote(address, Note(said, tone, take_back))


def _chosen_import(visit: Visit) -> dict[str, Any] | None:
    if not visit.get("import"):
        return None
    return next((each for each in batches.listed(visit.here) if each["id"] == visit.get("import")), None)


def listed(visit: Visit) -> Response:
    here = visit.here
    state = visit.get("state") or "active"
    batch = _chosen_import(visit)
    wanted = listing.Wanted(
        words=visit.get("q"),
        project=visit.get("within"),
        state="" if state == "any" else state,
        pinned=bool(visit.get("pinned")),
        among=tuple(batch["memories"]) if batch else (),
        **{name: visit.get(name).strip() for name in ("scope", "category", "tag", "sort")},
    )
    number = paged.asked(visit)
    shown = visit.shown_rows
    if state == "deleted":  # the index lacks them, so finding them goes through every memory
        found = caches.cached(here, (wanted, number, shown), lambda: listing.page(here, wanted, number, shown))
    else:
        found = listing.page(here, wanted, number, shown)
        freshness.mark_doubts(Editor(here).code, found.documents)
    total = (found.number - 1) * listing.SIZE + len(found.documents)
    if found.more or shown:
        total = caches.cached(here, wanted, lambda: listing.count(here, wanted))
    return visit.page(
        "memories/list.html",
        found=found,
        total=total,
        batch=batch,
        rows=[memory_rows.row(each, wanted.words) for each in found.documents],
        used=usage.of([each.id for each in found.documents]),
        narrowed=wanted != listing.Wanted(state="active", sort=wanted.sort),
        categories=CATEGORIES,
        actions=ACTION_LABELS,
    )


def bulk(visit: Visit) -> Response:
    back = visit.back(visit.url("memories"))
    names = visit.all("ids")
    action = visit.get("action")
    if visit.get("row"):  # a row's own button, which leaves the ticked ones alone
        action, _, name = visit.get("row").partition(" ")
        names = [name]
    writer = Editor(visit.here)
    if action not in _ACTIONS or not 0 < len(names) <= MOST_AT_ONCE:
        return visit.then(back, Note(f"Select from 1 to {MOST_AT_ONCE} memories, and choose an action.", "bad"))
    if action in ("tag", "untag") and not visit.get("detail").strip(" ,#"):
        return visit.then(back, Note("Nothing changed. Type the tag beside the action.", "bad"))
    _, said, act = _ACTIONS[action]

    def one(stored: Stored) -> Stored:
        drawn.require(visit, stored.memory.id, memory_rows.version(rows.document(stored.memory)))
        if stored.memory.now.state in GONE and action != "restore":
            raise BadInput("It is deleted, so restore it first.")
        return act(writer, stored, visit)

    changes, refusals = undo.each_of(writer, names, one)
    if not changes:
        return visit.then(back, Note(" ".join(["Nothing changed.", *refusals[:3]]), "bad" if refusals else "good"))
    sentences = [said.format(titles([each.heading for each in changes])), wording.some(refusals)]
    return changed(visit, back, " ".join(sentences).strip(), changes, "warn" if refusals else "good")


def links(visit: Visit) -> Response:
    here = visit.here
    every = caches.cached(here, "links", lambda: graph.read(here))
    centre = every.nodes.get(visit.get("around"))
    groups = [(centre.id, 0)] if centre else caches.cached(here, "groups of links", every.groups)
    page = paged.of(visit, groups, _GROUPS, lambda group: group[0])
    return visit.page(
        "memories/graph.html",
        graph=every,
        centre=centre,
        pictures=[(link_picture.around(every, name), size) for name, size in page.rows],
        box=(link_picture.WIDTH, link_picture.HEIGHT),
        page=page,
    )


ROUTES: Routes = (("GET", "memories", listed), ("POST", "memories/bulk", bulk), ("GET", "memories/graph", links))
