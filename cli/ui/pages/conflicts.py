"""One conflict: deciding it by clash or by side, and reopening it."""

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from urllib.parse import quote

from starlette.responses import Response

from cli.ui import conflict_form, hunks
from cli.ui.pages import conflicts_editor, conflicts_list
from cli.ui.pages.conflicts_list import listing
from cli.ui.request import Note, Routes, Visit
from core import text
from core.errors import BadInput, NeedsPerson, OxError
from core.repo import history
from flows.lead import decisions
from flows.lead.decisions import Round
from flows.sync.conflicts import Found
from merge import resolve
from merge.deciding import answers, drafts
from merge.deciding.answers import Pick
from merge.deciding.case import Case


def version_id(data: bytes | None) -> str:
    return "none" if data is None else history.blob_id(data)


def show(visit: Visit) -> Response:
    return conflict_form.page(visit, conflict_form.find(visit), "one")


def _require_as_shown(visit: Visit, found: Found, case: Case) -> None:
    conflict_form.require_open_as_shown(visit, found)
    if visit.get("seen_id") != case.fingerprint:
        raise NeedsPerson(f"{case.today.path} has changed since you opened the page. Here it is as it stands.")


def _picks(visit: Visit, case: Case) -> dict[int, Pick]:
    """By the clash's number from 1."""
    picks = {}
    for number, clash in enumerate(case.clashes, 1):
        choice = visit.get(f"pick-{number}")
        if choice == "own":
            picks[number] = answers.typed(case, visit.get(f"own-{number}").encode())
        elif choice:
            picks[number] = answers.pick(case, clash, choice)
    return picks


def _by_clash(visit: Visit, case: Case, picks: dict[int, Pick]) -> resolve.Decision:
    numbers: Sequence[int] = range(1, len(case.clashes) + 1)
    for number in numbers:
        if number not in picks:
            raise BadInput(f"Clash {number} needs a choice.")
    chosen = [visit.get(f"pick-{number}") for number in numbers]
    how = decisions.how(case, ["edited" if each == "own" else each for each in chosen])
    return resolve.by_picks(case, list(picks.values()), how)


def _with_all_typed(visit: Visit, case: Case, picks: dict[int, Pick]) -> resolve.Decision:
    decision = _by_clash(visit, case, picks)
    if not conflict_form.has_typed_in_editor(visit):
        return decision
    carried = conflict_form.with_editor_text(visit, text.leniently(decision.outcome.result or b"").encode())
    if carried is None:
        raise NeedsPerson("Your choices collide with what you typed in the whole file.", "Finish it there.")
    return conflict_form.by_text(case, carried, case.today.data, case.today.data)


def chosen(visit: Visit) -> Response:
    """`do` is "save", "preview", or "check", which goes on to the editor. A `take` button decides every clash."""
    if visit.get("take"):
        return taken(visit)

    def act(found: Found, round_: Round, case: Case) -> Response | None:
        picks = _picks(visit, case)
        if visit.get("do") == "save":
            round_.add(found, _with_all_typed(visit, case, picks))
            return None
        if visit.get("do") == "preview" or not conflict_form.can_edit(case):
            result = _with_all_typed(visit, case, picks).outcome.result
            return conflict_form.page(visit, found, "one", preview=hunks.change(case.today.data, result))
        try:
            result = _by_clash(visit, case, picks).outcome.result or b""
        except OxError:
            texts = {case.clashes[number - 1].index: pick.written for number, pick in picks.items()}
            return conflicts_editor.open_on(visit, found, drafts.marked(case, texts))
        return conflicts_editor.open_on(visit, found, result, preview=hunks.change(case.today.data, result))

    return _decide(visit, act, commit_edits=visit.get("do") == "save")


def taken(visit: Visit) -> Response:
    def act(found: Found, round_: Round, case: Case) -> None:
        take = visit.get("take")
        to = visit.get("to").strip() if take == "beside" else None
        if not take or to == "":
            raise BadInput("Choose a side, or give a path for the local version.")
        round_.take(found, "local" if to else take, to, seen=case.fingerprint)

    return _decide(visit, act, commit_edits=True)


def _decide(visit: Visit, act: Callable[[Found, Round, Case], Response | None], commit_edits: bool) -> Response:
    """`act` adds a decision to the round, or answers with a page."""
    found = conflict_form.find(visit)
    round_ = Round([found], commit_edits=commit_edits)
    try:
        case = round_.case(found)
        _require_as_shown(visit, found, case)
        return act(found, round_, case) or conflicts_list.saved(visit, round_)
    except OxError as error:
        return conflict_form.page(visit, found, "one", error)


def download(visit: Visit) -> Response:
    found = conflict_form.find(visit)
    side = visit.get("side")
    data = found.folder.read(side) if side in ("base", "remote", "local") else None
    data = decisions.look(found).today.data if side == "today" else data
    if data is None:
        raise BadInput("That side has no such file.")
    name = quote(f"{side}-{PurePosixPath(found.folder.conflict.path).name}", safe="", errors="replace")
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(data, media_type="application/octet-stream", headers=disposition)


def reopen(visit: Visit) -> Response:
    found = conflict_form.find(visit)
    if found.folder.conflict.is_open or visit.get("known") != conflict_form.known(found):
        return conflict_form.page(
            visit, found, "one", NeedsPerson("This conflict has changed since you opened the page.")
        )
    said = conflicts_list.reopen([found], visit.get("why"))
    return visit.wrote(visit.url("conflicts", found.folder.conflict.id), Note(said))


ROUTES: Routes = (
    ("GET", "conflicts", listing),
    ("POST", "conflicts", conflicts_list.take_many),
    ("GET", "conflicts/{id}", show),
    ("GET", "conflicts/{id}/download/{side}", download),
    ("POST", "conflicts/{id}/choose", chosen),
    ("POST", "conflicts/{id}/take", taken),
    ("POST", "conflicts/{id}/reopen", reopen),
)
