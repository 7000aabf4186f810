"""Suggestions from every project on this machine: edit, approve and reject, singly or all that a page showed."""

import hashlib
from functools import partial
from typing import Any

from starlette.responses import Response

from cli.ui import excerpts, memory_text, paged
from cli.ui.request import Note, Routes, Visit, refusal
from core import wording
from core.errors import BadInput, NeedsPerson, OxError
from core.workspace import background
from flows.suggestions import review, undoable
from flows.suggestions.review import Waiting
from flows.suggestions.suggestion import AGENT, Change
from flows.suggestions.undoable import Undo
from teamctx.memories.model import CATEGORIES, GONE

_GONE = "That suggestion is no longer waiting."


def _token(one: Waiting) -> str:
    """Names a suggestion as it reads now, so that nobody approves words that they were not shown."""
    return f"{one.suggestion.id} {hashlib.sha256(repr(one.suggestion.changes).encode()).hexdigest()[:16]}"


def _row(one: Waiting) -> dict[str, Any]:
    suggestion = one.suggestion
    steps = [_step(each) for each in suggestion.changes]
    shown = {"title": excerpts.title(suggestion.heading), "steps": steps, "is_draft": suggestion.source == AGENT}
    return one.data() | shown | {"token": _token(one), "here": one.here}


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


def _send(approved: list[Waiting]) -> None:
    for root in {each.here.root for each in approved if each.here.root.is_dir()}:
        background.sync_soon(str(root))


def listing(visit: Visit) -> Response:
    page = paged.of(visit, review.everywhere(), paged.CARDS)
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
    _send([each for each in done if approving or each.suggestion.source == AGENT])
    verb = "Approved" if approving else "Rejected"
    headings = wording.some([f"“{wording.shortened(excerpts.title(each.suggestion.heading), 60)}”" for each in done])
    outcome = f"{verb} {wording.count(len(done), 'suggestion')}: {headings}."
    reasons = list(dict.fromkeys(refused))[:3]
    if len(refused) > 1:
        reasons.append(f"In all, {len(refused)} were left.")
    note = Note(" ".join([outcome, *reasons]), "warn" if refused else "good", partial(_undo_all, undoing))
    if refused and not done:
        note = Note(" ".join(reasons), "bad")
    return visit.then(visit.url("suggestions", page=visit.number("page", 0)), note)


def _form(visit: Visit, one: Waiting | None, values: dict[str, Any], error: OxError | None = None) -> Response:
    return visit.page(
        "suggestions/edit.html",
        refusal(error) if error else None,
        row=one and _row(one),
        values=values,
        categories=CATEGORIES,
    )


def editor(visit: Visit) -> Response:
    if one := _waiting().get(visit.get("id")):
        return _form(visit, one, {name: getattr(one.suggestion.fields, name) for name in review.EDITABLE})
    return visit.then(visit.url("suggestions"), Note(_GONE, "warn"))


def edited(visit: Visit) -> Response:
    found = _waiting().get(visit.get("id"))
    edits: dict[str, Any] = {name: visit.get(name) for name in review.EDITABLE}
    edits["tags"] = [tag.strip() for tag in edits["tags"].split(",") if tag.strip()]
    try:
        one = _require_as_shown(found, visit.get("shown"))
        if visit.get("do") == "approve":
            note = Note(
                f"Approved, as edited: “{wording.shortened(edits['title'] or edits['text'], 60)}”.",
                undo=undoable.approve(one, edits),
            )
            _send([one])
        else:
            review.edit(one.here, one.suggestion.id, edits)
            note = Note("Saved. It is still waiting.")
    except OxError as error:
        return _form(visit, found, edits, error)
    return visit.then(visit.url("suggestions"), note)


ROUTES: Routes = (
    ("GET", "suggestions", listing),
    ("POST", "suggestions", decide),
    ("GET", "suggestions/{id}", editor),
    ("POST", "suggestions/{id}", edited),
)
