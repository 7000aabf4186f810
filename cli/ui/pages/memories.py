"""Memories: the list, what can be done to several at once, and the picture of their links."""

from collections.abc import Callable

from starlette.responses import Response

from cli.ui import link_picture, paged
from cli.ui.request import Note, Routes, Visit
from core import wording
from core.errors import BadInput
from core.search import usage
from teamctx.memories import freshness, listing, lookup, render, undo
from teamctx.memories import links as graph
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored
from teamctx.memories.model import CATEGORIES, GONE

MOST_AT_ONCE, _GROUPS = 200, 6
_Act = Callable[[Editor, Stored, Visit], Stored]


def _setting(verb: str, **changes: object) -> _Act:
    return lambda writer, stored, _: writer.change(stored, verb, **changes)


def _moving(scope: str) -> _Act:
    return lambda writer, stored, _: writer.change(stored, "move", scope=scope, project=writer.here.key)


def _stale(writer: Editor, stored: Stored, visit: Visit) -> Stored:
    typed = visit.get("successor").strip()
    successor = lookup.find(writer.here, typed) if typed else None
    return writer.mark_stale(stored, visit.get("detail"), successor)


def _tagging(add: bool) -> _Act:
    def act(writer: Editor, stored: Stored, visit: Visit) -> Stored:
        tag = visit.get("detail").strip().lstrip("#")
        if not tag:
            raise BadInput("Type the tag beside the action.")
        tags = stored.memory.now.tags
        others = tuple(each for each in tags if each.casefold() != tag.casefold())
        if not add:
            return writer.change(stored, tags=others)
        return writer.change(stored, tags=(*tags, tag) if others == tags else tags)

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
    "retire": ("Retire", "Retired {}.", lambda writer, stored, visit: writer.retire(stored, visit.get("detail"))),
    "restore": ("Restore", "Restored {}.", lambda writer, stored, _: writer.restore(stored)),
    "project": ("Move to this project", "Moved {} to this project.", _moving("project")),
    "team": ("Move to the whole team", "Moved {} to the team.", _moving("team")),
    "personal": ("Make personal", "Made {} personal.", _moving("personal")),
    "delete": ("Delete", "Deleted {}. Git history keeps the text.", lambda writer, stored, _: writer.delete(stored)),
}
ACTION_LABELS = {name: label for name, (label, _, _) in _ACTIONS.items()}


def changed(visit: Visit, address: str, said: str, changes: list[undo.Change], tone: str = "good") -> Response:
    """Ends a form with a note that can take the changes back."""
    if any(each.before and each.before.checkout.kind != each.after.checkout.kind for each in changes):
        said += " The team's git history keeps whatever was once shared."
    here = visit.here
    return visit.wrote(address, Note(said, tone, (lambda: undo.undo(Editor(here), changes)) if changes else None))


def listed(visit: Visit) -> Response:
    state = visit.get("state") or "active"
    wanted = listing.Wanted(
        words=visit.get("q"),
        project=visit.get("within"),
        state="" if state == "any" else state,
        pinned=bool(visit.get("pinned")),
        **{name: visit.get(name).strip() for name in ("scope", "category", "tag", "sort")},
    )
    found = listing.page(visit.here, wanted, paged.asked(visit))
    freshness.mark_doubts(Editor(visit.here).code, found.documents)
    return visit.page(
        "memories/list.html",
        found=found,
        rows=[render.summary(each) for each in found.documents],
        used=usage.of([each.id for each in found.documents]),
        narrowed=wanted != listing.Wanted(state="active", sort=wanted.sort),
        categories=CATEGORIES,
        actions=ACTION_LABELS,
    )


def bulk(visit: Visit) -> Response:
    back = visit.back(visit.url("memories"))
    names = visit.all("ids")
    action = visit.get("action")
    writer = Editor(visit.here)
    if action not in _ACTIONS or not 0 < len(names) <= MOST_AT_ONCE:
        return visit.then(back, Note(f"Select from 1 to {MOST_AT_ONCE} memories, and choose an action.", "warn"))
    _, said, act = _ACTIONS[action]

    def one(stored: Stored) -> Stored:
        if stored.memory.now.state in GONE and action != "restore":
            raise BadInput("It is deleted, so restore it first.")
        return act(writer, stored, visit)

    changes, refusals = undo.each_of(writer, names, one)
    said = said.format(wording.count(len(changes), "memory", "memories")) if changes else "Nothing changed."
    return changed(visit, back, f"{said} {wording.some(refusals)}".strip(), changes, "warn" if refusals else "good")


def links(visit: Visit) -> Response:
    every = graph.read(visit.here)
    centre = every.nodes.get(visit.get("around"))
    page = paged.of(visit, [(centre.id, 0)] if centre else every.groups(), _GROUPS)
    return visit.page(
        "memories/graph.html",
        graph=every,
        centre=centre,
        pictures=[(link_picture.around(every, name), size) for name, size in page.rows],
        box=(link_picture.WIDTH, link_picture.HEIGHT),
        page=page,
    )


ROUTES: Routes = (("GET", "memories", listed), ("POST", "memories/bulk", bulk), ("GET", "memories/graph", links))
