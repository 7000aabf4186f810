"""Suggestions from every project on this machine: edit, approve and reject, singly or all that a page showed."""

from functools import partial
from typing import Any

from starlette.responses import Response

from cli.ui import drawn, excerpts, memory_text, paged
from cli.ui.request import Note, Routes, Visit, refusal
from core import strings, wording
from core.errors import BadInput, NeedsPerson, OxError
from flows.suggestions import review, undoable
from flows.suggestions.review import Waiting
from flows.suggestions.suggestion import AGENT, Change
from flows.suggestions.undoable import Undo
from teamctx.memories.model import CATEGORIES, GONE

_LONGEST_TITLE = 90
_GONE = "That suggestion is no longer waiting."


def _token(one: Waiting) -> str:
    """Names a suggestion as it reads now, so that nobody approves words that they were not shown."""
    return f"{one.suggestion.id} {drawn.version(one.suggestion.changes)}"


def _row(one: Waiting) -> dict[str, Any]:
    suggestion = one.suggestion
    title = excerpts.title(suggestion.heading)
    steps = [_step(each) for each in suggestion.changes]
    if suggestion.action == "add" and steps[0]["text"] == title and len(title) <= _LONGEST_TITLE:
        del steps[0]  # the heading says it all
    shown = {
        "title": title,
        "heading": wording.shortened(title, _LONGEST_TITLE),
        "steps": steps,
        "is_draft": suggestion.source == AGENT,
    }
    return one.data() | shown | {"scope": suggestion.fields.scope, "token": _token(one), "here": one.here}


def _step(change: Change) -> dict[str, Any]:
    """What approving does to one memory, in a verb and a text."""
    before = change.before
    after = change.after
    if before is None:
        return {"verb": "Add", "text": memory_text.difference(None, after), "memory": ""}
    if after.state in (*GONE, "retired") and after.state != before.state:
        verb = "Retire" if after.state == "retired" else "Delete"
        return {"verb": verb, "text": before.text, "memory": change.memory}
    verb = "Keep" if (after.text, after.state) == (before.text, before.state) else "Change"
    return {"verb": verb, "text": memory_text.difference(before, after), "memory": change.memory}


def _undo_all(steps: list[Undo]) -> str:
    """One that is refused does not stop the others."""
    said = []
    for step in steps:
        try:
            said.append(step())
        except OxError as error:
            said.append(error.message)
    return " ".join(dict.fromkeys(said))


def _waiting() -> dict[str, Waiting]:
    return {each.suggestion.id: each for each in review.everywhere()}


def _require_as_shown(one: Waiting | None, token: str) -> Waiting:
    if one is None:
        raise BadInput(_GONE)
    if _token(one) != token:
        raise NeedsPerson(f"“{one.suggestion.fields.heading}” has been edited since you opened the page.")
    return one


def listing(visit: Visit) -> Response:
    page = paged.of(visit, review.everywhere(), paged.CARDS, lambda each: each.suggestion.id)
    return visit.page("suggestions/list.html", page=page, rows=[_row(each) for each in page.rows])


def decide(visit: Visit) -> Response:
    approving = visit.get("do") == "approve"
    waiting = _waiting()
    done = []
    undoing = []
    refused = []
    if not (approving or visit.get("do") == "reject"):
        raise BadInput("Say whether to approve or to reject.")
    for token in dict.fromkeys(visit.all("shown")):
        try:
            one = _require_as_shown(waiting.get(token.partition(" ")[0]), token)
            undoing.append(undoable.approve(one) if approving else undoable.reject(one))
            done.append(one)
        except OxError as error:
            refused.append(error.message)
    verb = "Approved" if approving else "Rejected"
    headings = wording.some([f"“{wording.shortened(excerpts.title(each.suggestion.heading), 60)}”" for each in done])
    outcome = f"{verb} {wording.count(len(done), 'suggestion')}: {headings}."
    reasons = list(dict.fromkeys(refused))[:3]
    if len(refused) > 1:
        reasons.append(f"In all, {len(refused)} were left.")
    address = visit.url("suggestions", page=visit.number("page", 0), after=visit.get("after"))
    if refused and not done:
        return visit.then(address, Note(" ".join(reasons), "bad"))
    undo = partial(_undo_all, undoing) if done else None
    projects = tuple(each.here for each in done)
    note = Note(" ".join([outcome, *reasons]), "warn" if refused else "good", undo, projects=projects)
    is_shared = approving or any(each.suggestion.source == AGENT for each in done)
    return visit.wrote(address, note) if is_shared else visit.then(address, note)


def _form_values(one: Waiting) -> dict[str, str]:
    fields = one.suggestion.fields
    return {name: getattr(fields, name) for name in review.EDITABLE} | {"tags": ", ".join(fields.tags)}


def _form(visit: Visit, one: Waiting | None, touched: dict[str, str], error: OxError | None = None) -> Response:
    """The suggestion as it reads now, with what the person changed on top."""
    shown = _form_values(one) if one else {name: visit.get(name) for name in review.EDITABLE}
    return visit.page(
        "suggestions/edit.html",
        refusal(error) if error else None,
        row=one and _row(one),
        shown=shown,
        values=shown | touched,
        categories=CATEGORIES,
    )


def editor(visit: Visit) -> Response:
    one = _waiting().get(visit.get("id"))
    if one:
        return _form(visit, one, {})
    return visit.then(visit.url("suggestions"), Note(_GONE, "warn"))


def edited(visit: Visit) -> Response:
    found = _waiting().get(visit.get("id"))
    typed = {name: visit.get(name) for name in review.EDITABLE}
    # The first release's form does not say what it showed.
    touched = {
        name: value
        for name, value in typed.items()
        if not visit.all(f"was:{name}") or value != visit.get(f"was:{name}")
    }
    edits: dict[str, Any] = touched | ({"tags": strings.split_commas(touched["tags"])} if "tags" in touched else {})
    try:
        one = _require_as_shown(found, visit.get("shown"))
        if visit.get("do") != "approve":
            review.edit(one.here, one.suggestion.id, edits)
            return visit.then(visit.url("suggestions"), Note("Saved. It is still waiting."))
        if one.suggestion.action == "retire" and not touched:
            raise BadInput(
                "Nothing is corrected yet.", "Change something to keep it, or approve it in the list to retire it."
            )
        undo = undoable.approve(one, edits)
    except OxError as error:
        return _form(visit, found, touched, error)
    said = f"Approved, as edited: “{wording.shortened(typed['title'] or typed['text'], 60)}”."
    return visit.wrote(visit.url("suggestions"), Note(said, undo=undo, projects=(one.here,)))


ROUTES: Routes = (
    ("GET", "suggestions", listing),
    ("POST", "suggestions", decide),
    ("GET", "suggestions/{id}", editor),
    ("POST", "suggestions/{id}", edited),
)
