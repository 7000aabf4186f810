"""One conflict: deciding it by clash, by side or in an editor.

Every form carries the fingerprint of what it showed, and all that the person has typed so far.
"""

import base64
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from starlette.responses import Response

from cli.ui import clash_cards, hunks
from cli.ui.pages import conflicts_list
from cli.ui.pages.conflicts_list import listing
from cli.ui.request import Note, Routes, Visit, refusal
from core import text
from core.errors import BadInput, NeedsPerson, OxError
from core.repo import history
from flows.lead import decisions
from flows.lead.decisions import Round
from flows.sync import conflicts as flow
from flows.sync.conflicts import Found
from merge import choices, resolve
from merge.deciding import answers, drafts
from merge.deciding.answers import Pick
from merge.deciding.case import Case
from merge.versions import Merged

_TYPED = "Your text"


def version_id(data: bytes | None) -> str:
    return "none" if data is None else history.blob_id(data)


def _found(visit: Visit) -> Found:
    return flow.by_id(flow.of_project(visit.here), visit.get("id"))


def _packed(data: bytes | None) -> str:
    return "-" if data is None else base64.urlsafe_b64encode(data).decode()


def _unpacked(field: str) -> bytes | None:
    try:
        return None if field == "-" else base64.urlsafe_b64decode(field)
    except ValueError:
        raise BadInput("That form is damaged.", "Go back, copy your text and reload.") from None


def _known(found: Found) -> str:
    return " ".join(each.id for each in found.folder.conflict.resolutions)


def _can_edit(case: Case) -> bool:
    return case.conflict.plain_files and hunks.can_edit(replace(case.versions, remote=case.today.data))


def _page(visit: Visit, found: Found, template: str, error: OxError | None = None, **values: Any) -> Response:
    case = decisions.look(found)
    defaults: dict[str, Any] = {"preview": None, "since": None, "seen": _packed(case.today.data)}
    return visit.page(
        f"conflicts/{template}.html",
        refusal(error, "Nothing was saved.") if error else None,
        found=found,
        conflict=case.conflict,
        case=case,
        cards=clash_cards.of(case),
        editable=_can_edit(case),
        known=_known(found),
        # A choice was made for the text that was shown then. Typed text is kept all the same.
        keeps_picks=visit.get("seen_id", case.fingerprint) == case.fingerprint,
        has_typed=_has_typed_in_editor(visit),
        change=hunks.change,
        **(defaults | values),
    )


def show(visit: Visit) -> Response:
    return _page(visit, _found(visit), "one")


def editor(visit: Visit) -> Response:
    found = _found(visit)
    case = decisions.look(found)
    if not (case.conflict.is_open and _can_edit(case)):
        return show(visit)
    return _editor(visit, found, case, drafts.marked(case))


def _editor(visit: Visit, found: Found, case: Case, draft: bytes, **values: object) -> Response:
    """Opens the editor on a draft. What the person typed there on an earlier visit is carried onto it."""
    start = text.leniently(draft)
    values = {"typed": start, "draft": _packed(start.encode())} | values
    if _has_typed_in_editor(visit):
        carried = _with_editor_text(visit, start.encode())
        values |= {"preview": None, "typed": text.leniently(carried or visit.get("text").encode())}
        values |= {} if carried else {"seen": visit.get("seen")}
    return _page(visit, found, "editor", None, **values)


def _has_typed_in_editor(visit: Visit) -> bool:
    return bool(visit.get("text") and visit.get("draft")) and visit.get("text").encode() != _unpacked(
        visit.get("draft")
    )


def _with_editor_text(visit: Visit, content: bytes) -> bytes | None:
    """The content with the changes that were typed in the whole file. None where the two collide."""
    verdict = choices.carry("", _unpacked(visit.get("draft")), content, visit.get("text").encode())
    return verdict.content if isinstance(verdict, Merged) else None


def _require_open_as_shown(visit: Visit, found: Found) -> None:
    if not found.folder.conflict.is_open or visit.get("known") != _known(found):
        try:
            flow.require_open(found)
        except BadInput as error:
            raise NeedsPerson(error.message) from None
        raise NeedsPerson(f"Since you opened this conflict, it was {found.folder.conflict.why}.")


def _require_as_shown(visit: Visit, found: Found, case: Case) -> None:
    _require_open_as_shown(visit, found)
    if visit.get("seen_id") != case.fingerprint:
        raise NeedsPerson(f"{case.today.path} has changed since you opened the page. Here it is as it stands.")


def edited(visit: Visit) -> Response:
    """Saves a whole text, or only checks it. Whatever goes wrong, the text comes back in the editor."""
    found, typed = _found(visit), visit.get("text")
    if visit.get("do") == "back":
        return _page(visit, found, "one")
    seen = _unpacked(visit.get("seen"))
    round_ = Round([found], commit_edits=visit.get("do") == "save")
    case = round_.case(found)
    form = {"typed": typed, "seen": _packed(seen), "draft": visit.get("draft")}
    try:
        _require_open_as_shown(visit, found)
        decision = resolve.by_file(
            case, choices.like(typed.encode(), seen or case.versions.local, _TYPED), seen, "were in it"
        )
        if visit.get("do") != "save":
            preview = hunks.change(case.today.data, decision.outcome.result)
            return _page(visit, found, "editor", None, preview=preview, **form)
        round_.add(found, decision)
        return conflicts_list.saved(visit, round_)
    except NeedsPerson as error:
        now = case.today.data
        if now != seen and case.conflict.is_open:
            # The next try starts from today's file, so the text must hold what changed meanwhile.
            form |= {"typed": text.leniently(drafts.caught_up(case, seen, typed.encode())), "seen": _packed(now)}
        return _page(visit, found, "editor", error, since=hunks.change(seen, now) if now != seen else None, **form)
    except OxError as error:
        return _page(visit, found, "editor", error, **form)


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
    if not _has_typed_in_editor(visit):
        return decision
    carried = _with_editor_text(visit, text.leniently(decision.outcome.result or b"").encode())
    if carried is None:
        raise NeedsPerson("Your choices collide with what you typed in the whole file.", "Finish it there.")
    return resolve.by_file(case, choices.like(carried, case.today.data, _TYPED), case.today.data, "were in it")


def chosen(visit: Visit) -> Response:
    """`do` is "save", "preview", or "check", which goes on to the editor. A `take` button decides every clash."""
    if visit.get("take"):
        return taken(visit)

    def act(found: Found, round_: Round, case: Case) -> Response | None:
        picks = _picks(visit, case)
        if visit.get("do") == "save":
            round_.add(found, _with_all_typed(visit, case, picks))
            return None
        if visit.get("do") == "preview" or not _can_edit(case):
            result = _with_all_typed(visit, case, picks).outcome.result
            return _page(visit, found, "one", preview=hunks.change(case.today.data, result))
        try:
            result = _by_clash(visit, case, picks).outcome.result or b""
        except OxError:
            texts = {case.clashes[number - 1].index: pick.written for number, pick in picks.items()}
            return _editor(visit, found, case, drafts.marked(case, texts))
        return _editor(visit, found, case, result, preview=hunks.change(case.today.data, result))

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
    found = _found(visit)
    round_ = Round([found], commit_edits=commit_edits)
    try:
        case = round_.case(found)
        _require_as_shown(visit, found, case)
        return act(found, round_, case) or conflicts_list.saved(visit, round_)
    except OxError as error:
        return _page(visit, found, "one", error)


def download(visit: Visit) -> Response:
    found, side = _found(visit), visit.get("side")
    data = found.folder.read(side) if side in ("base", "remote", "local") else None
    data = decisions.look(found).today.data if side == "today" else data
    if data is None:
        raise BadInput("That side has no such file.")
    name = quote(f"{side}-{PurePosixPath(found.folder.conflict.path).name}", safe="", errors="replace")
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(data, media_type="application/octet-stream", headers=disposition)


def reopened(visit: Visit) -> Response:
    found = _found(visit)
    if found.folder.conflict.is_open or visit.get("known") != _known(found):
        return _page(visit, found, "one", NeedsPerson("This conflict has changed since you opened the page."))
    said = conflicts_list.reopen([found], visit.get("why"))
    return visit.wrote(visit.url("conflicts", found.folder.conflict.id), Note(said))


ROUTES: Routes = (
    ("GET", "conflicts", listing),
    ("POST", "conflicts", conflicts_list.take_many),
    ("GET", "conflicts/{id}", show),
    ("GET", "conflicts/{id}/edit", editor),
    ("GET", "conflicts/{id}/download/{side}", download),
    ("POST", "conflicts/{id}/edit", edited),
    ("POST", "conflicts/{id}/choose", chosen),
    ("POST", "conflicts/{id}/take", taken),
    ("POST", "conflicts/{id}/reopen", reopened),
)
