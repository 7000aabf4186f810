"""Conflicts that wait for a person: the list, and deciding one by clash, by side or in an editor.

A form carries the version of the file that it was made from, so that edits made while it was open are kept.
"""

import base64
from collections.abc import Callable

from starlette.responses import Response

from cli.ui import hunks, paged
from cli.ui.request import Note, Routes, Visit, refusal
from core import text
from core.errors import BadInput, NeedsPerson, OxError
from core.repo import history
from flows.sync import conflicts as flow
from flows.sync.conflicts import Found
from merge import choices, lines, resolve
from merge.versions import Versions

_TAKES: dict[str, resolve.Take] = {"remote": "remote", "local": "local", "both": "both"}
_TYPED = "Your text"


def version_id(data: bytes | None) -> str:
    return "none" if data is None else history.blob_id(data)


def listing(visit: Visit) -> Response:
    waiting = visit.get("show") != "resolved"
    found = [each for each in flow.every(flow.of_project(visit.here)) if each.folder.conflict.is_open == waiting]
    return visit.page("conflicts/list.html", page=paged.of(visit, found if waiting else found[::-1]), waiting=waiting)


def _found(visit: Visit) -> Found:
    return flow.by_id(flow.of_project(visit.here), visit.get("id"))


def _now(found: Found) -> bytes | None:
    return resolve.current(found.checkout, found.folder, resolve.peek)


def _standing(found: Found) -> Versions:
    """Against today's file, unless that holds a resolution already, which would hide a side."""
    folder = found.folder
    as_parked = folder.conflict.resolutions or not folder.conflict.plain_files
    return folder.versions() if as_parked else resolve.as_it_stands(folder, _now(found))


def _seen(visit: Visit, found: Found) -> Versions:
    try:
        seen = None if visit.get("seen") == "-" else base64.urlsafe_b64decode(visit.get("seen"))
    except ValueError:
        raise BadInput("That form is damaged.", "Go back, copy your text and reload.") from None
    return resolve.as_it_stands(found.folder, seen)


def _known(found: Found) -> str:
    return " ".join(each.id for each in found.folder.conflict.resolutions)


def _page(
    visit: Visit,
    found: Found,
    versions: Versions,
    typed: str | None = None,
    error: OxError | None = None,
    preview: object = None,
    today: object = None,
) -> Response:
    """`typed` is the text for the editor. Without it the page offers the choices."""
    folder, conflict = found.folder, found.folder.conflict
    editable = conflict.plain_files and hunks.can_edit(versions)
    clashes = hunks.clashes(versions) if conflict.plain_files and typed is None else []
    carried = versions.remote if clashes or typed is not None else None
    return visit.page(
        "conflicts/one.html" if typed is None else "conflicts/editor.html",
        refusal(error, "Nothing was saved.") if error else None,
        found=found,
        conflict=conflict,
        versions=versions,
        clashes=clashes,
        editable=editable,
        typed=typed,
        parked_remote=folder.read("remote"),
        seen="-" if carried is None else base64.urlsafe_b64encode(carried).decode(),
        seen_id=version_id(versions.remote),
        known=_known(found),
        change=hunks.change,
        preview=preview,
        today=today,
    )


def show(visit: Visit) -> Response:
    found = _found(visit)
    return _page(visit, found, _standing(found))


def editor(visit: Visit) -> Response:
    found = _found(visit)
    versions = resolve.as_it_stands(found.folder, _now(found))
    conflict = found.folder.conflict
    if not (conflict.is_open and conflict.plain_files and hunks.can_edit(versions)):
        return show(visit)
    return _page(visit, found, versions, text.leniently(resolve.draft(versions)))


def _require_as_shown(visit: Visit, found: Found) -> None:
    if not found.folder.conflict.is_open or visit.get("known") != _known(found):
        try:
            flow.require_open(found)
        except BadInput as error:
            raise NeedsPerson(error.message) from None
        raise NeedsPerson(f"Since you opened this conflict, it was {found.folder.conflict.why}.")


def _done(visit: Visit, found: Found) -> Response:
    conflict = found.folder.conflict
    after = "The next sync sends it to the team." if conflict.parked else "The next sync applies it."
    return visit.wrote(visit.url("conflicts"), Note(f"Resolved {conflict.path}. {after}"))


def _save(visit: Visit, found: Found, versions: Versions, typed: str, content: Callable[[], bytes]) -> Response:
    """Saves a whole text, or only checks it. Whatever goes wrong, the text comes back in the editor."""
    try:
        _require_as_shown(visit, found)
        if visit.get("do") != "save":
            resolve.check(found.folder, content(), versions.remote)
            return _page(visit, found, versions, typed, preview=hunks.change(versions.remote, content()))
        resolve.by_content(found.checkout, found.folder, content(), found.author, versions.remote)
    except NeedsPerson as error:
        now = _now(found)
        since = hunks.change(versions.remote, now) if now != versions.remote else None
        if since and found.folder.conflict.is_open:
            # The next try starts from today's file, so the text must hold what changed meanwhile.
            marked = lines.marked(Versions(versions.path, versions.remote, now, typed.encode()))
            typed = text.leniently(marked) if marked else typed
        return _page(visit, found, resolve.as_it_stands(found.folder, now), typed, error, today=since)
    except OxError as error:
        return _page(visit, found, versions, typed, error)
    return _done(visit, found)


def edited(visit: Visit) -> Response:
    found, typed = _found(visit), visit.get("text")
    versions = _seen(visit, found)
    return _save(visit, found, versions, typed, lambda: choices.like(typed.encode(), resolve.draft(versions), _TYPED))


def chosen(visit: Visit) -> Response:
    found = _found(visit)
    versions = _seen(visit, found)
    numbers = range(1, len(choices.clashes(versions)) + 1)
    picks = {
        number: visit.get(f"own-{number}").encode() if pick == "own" else pick
        for number in numbers
        if (pick := visit.get(f"pick-{number}")) in (*_TAKES, "own")
    }
    content = choices.by_clash(versions, picks) or b""
    typed = text.normalise(content.decode(errors="replace"))
    if missing := [number for number in numbers if number not in picks]:
        if visit.get("do") == "save" or not hunks.can_edit(versions):
            return _page(visit, found, versions, error=BadInput(f"Clash {missing[0]} needs a choice."))
        return _page(visit, found, versions, typed)
    if hunks.can_edit(versions):
        return _save(visit, found, versions, typed, lambda: content)
    return _decide(
        visit, found, lambda: resolve.by_content(found.checkout, found.folder, content, found.author, versions.remote)
    )


def _decide(visit: Visit, found: Found, act: Callable[[], None]) -> Response:
    try:
        _require_as_shown(visit, found)
        act()
    except OxError as error:
        return _page(visit, found, _standing(found), error=error)
    return _done(visit, found)


def taken(visit: Visit) -> Response:
    found, take = _found(visit), visit.get("take")
    checkout = found.checkout
    folder = found.folder
    author = found.author

    def act() -> None:
        versions = _standing(found)
        to = visit.get("to").strip() if take == "beside" else None
        if earlier := [each for each in folder.conflict.resolutions if each.id == take]:
            return resolve.by_earlier(checkout, folder, earlier[0], author)
        if not (to or take in _TAKES):
            raise BadInput("Choose a side, or give a path for the local version.")
        if not to and visit.get("seen_id") != version_id(versions.remote):
            raise NeedsPerson(f"{versions.path} has changed since you opened the page. Here it is as it stands.")
        return resolve.by_side(checkout, folder, _TAKES.get(take, "local"), author, to, versions)

    return _decide(visit, found, act)


ROUTES: Routes = (
    ("GET", "conflicts", listing),
    ("GET", "conflicts/{id}", show),
    ("GET", "conflicts/{id}/edit", editor),
    ("POST", "conflicts/{id}/edit", edited),
    ("POST", "conflicts/{id}/choose", chosen),
    ("POST", "conflicts/{id}/take", taken),
)
