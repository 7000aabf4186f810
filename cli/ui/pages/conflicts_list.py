"""The lists of waiting and of resolved conflicts, deciding many at once, and Undo."""

import posixpath
from collections.abc import Sequence

from starlette.responses import Response

from cli.ui import hunks, paged
from cli.ui.request import Note, Visit, refusal
from core import wording
from core.errors import BadInput, NeedsPerson, OxError
from flows.lead import decisions
from flows.lead.decisions import Round
from flows.sync import conflicts as flow
from flows.sync.conflicts import Found


def listing(visit: Visit, note: Note | None = None) -> Response:
    waiting = visit.get("show") != "resolved"
    found = [each for each in flow.every(flow.of_project(visit.here)) if each.folder.conflict.is_open == waiting]
    in_order = sorted(found, key=_place) if waiting else decisions.newest_decided_first(found)
    page = paged.of(visit, in_order, key=lambda each: each.folder.conflict.id)
    people = sorted({name for each in page.rows for name in decisions.people(each.folder.conflict)})
    count = decisions.count_clashes
    return visit.page("conflicts/list.html", note, page=page, waiting=waiting, people=people, place=_place, count=count)


def _place(found: Found) -> tuple[str, str, str]:
    path = found.folder.conflict.path
    return found.checkout.kind, posixpath.dirname(path), path


def take_many(visit: Visit) -> Response:
    """Shows what taking one side in each would do. Saving needs the fingerprints that this preview carries."""
    wanted = set(visit.all("conflict"))
    found = sorted(
        (each for each in flow.every(flow.of_project(visit.here)) if each.folder.conflict.id in wanted), key=_place
    )
    if not (found and visit.get("take")):
        return listing(visit, refusal(BadInput("Tick the conflicts to decide, and choose a side.")))
    is_saving = visit.get("do") == "save"
    round_ = Round(found, commit_edits=is_saving)
    round_.take_each(found, visit.get("take"))
    shown = " ".join(f"{each.found.folder.conflict.id}:{each.decision.case.fingerprint}" for each in round_.decided)
    note = None
    if is_saving and round_.decided:
        try:
            if visit.get("shown") != shown:
                raise NeedsPerson("Something has changed since the preview. Here it is as it stands.")
            return saved(visit, round_)
        except OxError as error:
            note = refusal(error, "Nothing was saved.")
    return visit.page("conflicts/many.html", note, round=round_, found=found, shown=shown, change=hunks.change)


def saved(visit: Visit, round_: Round) -> Response:
    """Saves the decisions, and goes to the list with a note that can undo them."""
    round_.save(visit.get("why").strip())
    decided = round_.decided
    names = {each.found.folder.conflict.id for each in decided}
    as_saved = [each for each in flow.every(flow.of_project(visit.here)) if each.folder.conflict.id in names]
    first = decided[0].decision
    what = first.case.today.path if len(decided) == 1 else wording.count(len(decided), "conflict")
    sentences = [f"Resolved {what}.", *(remark for each in decided[:3] for remark in each.decision.remarks)]
    if round_.left_open:
        sentences.append(f"Left open: {wording.some([each.found.folder.conflict.path for each in round_.left_open])}.")
    sentences.append(
        "The next sync sends it to the team." if first.case.conflict.parked else "The next sync applies it."
    )
    return visit.wrote(visit.url("conflicts"), Note(" ".join(sentences), undo=lambda: reopen(as_saved)))


def reopen(found: Sequence[Found], why: str = "") -> str:
    """Returns what to tell the person."""
    reopened = decisions.reopen(found, why)
    what = reopened[0].before.path if len(reopened) == 1 else wording.count(len(reopened), "conflict")
    is_complete = all(each.undone.is_complete for each in reopened)
    return f"Reopened {what}." + ("" if is_complete else " What was edited since the decision stays.")
