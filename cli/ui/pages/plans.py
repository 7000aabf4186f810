"""Browse, plans: their text, history and feedback, and the decisions on them."""

from collections.abc import Callable
from functools import partial

from starlette.responses import Response

from cli.ui import drawn, hunks, paged
from cli.ui.request import Note, Page, Routes, Visit, refusal
from core import json_values, wording
from core.errors import BadInput, OxError
from core.search import marks
from core.workspace.workspace import Workspace
from ledger.plans import edit, feedback, lookup, render, review
from ledger.plans.plan import STATUSES, TEXT, Plan

_DETAILS = {"approved": (), "realized": ("produced",), "abandoned": ("reason",), "superseded": ("superseded_by",)}


def listing(visit: Visit) -> Response:
    statuses = [visit.get("status")] if visit.get("status") else []
    page = paged.of(visit, lookup.newest(visit.here, statuses, paged.needed(visit)), key=str)
    rows = [render.fields(visit.here, each) for each in lookup.load(visit.here, page.rows)]
    return visit.page("browse/plans.html", page=page, rows=rows, statuses=STATUSES)


def _version(plan: Plan) -> str:
    return drawn.version(plan.text, plan.standing, review.fold(plan).open)


def _threads(plan: Plan) -> dict[str, list[review.Item]]:
    """By anchor, the open ones first. An answer is to an anchor, and so to all the remarks on it."""
    threads: dict[str, list[review.Item]] = {}
    for item in sorted(review.fold(plan).items, key=lambda each: not each.is_open):
        threads.setdefault(item.mark["anchor"], []).append(item)
    return threads


def show(visit: Visit, note: Note | None = None) -> Response:
    plan = lookup.find(visit.here, visit.get("name"))
    earlier = lookup.earlier_text(visit.here, plan)
    return visit.page(
        "browse/plan.html",
        note,
        plan=plan,
        version=_version(plan),
        threads=_threads(plan),
        version_of=drawn.version,
        revision=earlier is not None and hunks.change(earlier, plan.files.get(TEXT)),
        about=render.fields(visit.here, plan),
        review=review.fold(plan),
        conflicts=lookup.conflicts(visit.here, plan),
        others=[each for each in lookup.listed(visit.here, limit=paged.CARDS) if each.name != plan.name],
        marks=review.MARKS,
        states=review.STATES,
        string=json_values.trimmed,
    )


def _move_back(here: Workspace, before: Plan, after: Plan) -> str:
    return f"“{after.topic}” is {edit.move_back(here, before, after).plan.status} again."


def _move(visit: Visit) -> tuple[edit.Outcome, Note]:
    status = visit.get("to")
    if status not in _DETAILS:
        raise BadInput(f"A plan cannot be made {status[:40]!r}.", f"Choose from {', '.join(_DETAILS)}.")
    details = {name: visit.get(name) for name in _DETAILS[status]}
    plan = lookup.find(visit.here, visit.get("name"))
    drawn.require(visit, plan.name, _version(plan), "The plan")
    outcome = edit.move(visit.here, plan.name, status, **details)
    undo = partial(_move_back, visit.here, plan, outcome.plan)
    return outcome, Note(f"The plan is {status}: “{plan.topic}”.", undo=undo)


def _give(visit: Visit) -> tuple[edit.Outcome, Note]:
    label = visit.get("label").strip() or "The whole plan"
    said = visit.get("remark").strip()
    mark = visit.get("mark")
    if not said and mark != "approve":
        raise BadInput("The feedback is empty.", "Say what should change, or what you want to know.")
    if mark == "approve":
        drawn.require(visit, "text", drawn.version(lookup.find(visit.here, visit.get("name")).text), "The plan")
    # A reviewer's new mark on an anchor replaces their last, so each remark gets an anchor of its own.
    item = {"anchor": f"h{marks.checksum(label + said)}", "label": label, "status": mark, "note": said}
    return edit.apply(visit.here, visit.get("name"), feedback.checked([item])), Note("Your feedback is saved.")


def _resolve(visit: Visit) -> tuple[edit.Outcome, Note]:
    thread = _threads(lookup.find(visit.here, visit.get("name"))).get(visit.get("anchor"), [])
    drawn.require(visit, visit.get("anchor"), drawn.version(thread), "That feedback")
    given = (visit.get(name) for name in ("name", "anchor", "state", "commit", "answer"))
    return edit.resolve(visit.here, *given), Note(f"Resolved {wording.count(len(thread), 'remark')}.")


def _acting(act: Callable[[Visit], tuple[edit.Outcome, Note]]) -> Page:
    def page(visit: Visit) -> Response:
        try:
            outcome, done = act(visit)
        except OxError as error:
            return show(visit, refusal(error))
        address = visit.url("browse", "plans", outcome.plan.name)
        return visit.wrote(address, done if outcome.changed else Note("That was so already."))

    return page


ROUTES: Routes = (
    ("GET", "browse", listing),
    ("GET", "browse/plans/{name}", show),
    ("POST", "browse/plans/{name}/status", _acting(_move)),
    ("POST", "browse/plans/{name}/feedback", _acting(_give)),
    ("POST", "browse/plans/{name}/resolve", _acting(_resolve)),
)
