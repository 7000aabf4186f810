"""What the two forms for one conflict share: the choices by clash, and the editor for the whole file.

Each carries the fingerprint of what it showed, and all that the person has typed so far in either.
"""

import base64
from dataclasses import replace
from typing import Any

from starlette.responses import Response

from cli.ui import clash_cards, hunks
from cli.ui.request import Visit, refusal
from core.errors import BadInput, NeedsPerson, OxError
from flows.lead import decisions
from flows.sync import conflicts as flow
from flows.sync.conflicts import Found
from merge import choices, resolve
from merge.deciding.case import Case
from merge.versions import Merged


def find(visit: Visit) -> Found:
    return flow.by_id(flow.of_project(visit.here), visit.get("id"))


def packed(data: bytes | None) -> str:
    return "-" if data is None else base64.urlsafe_b64encode(data).decode()


def unpacked(field: str) -> bytes | None:
    try:
        return None if field == "-" else base64.urlsafe_b64decode(field)
    except ValueError:
        raise BadInput("That form is damaged.", "Go back, copy your text and reload.") from None


def known(found: Found) -> str:
    return " ".join(each.id for each in found.folder.conflict.resolutions)


def can_edit(case: Case) -> bool:
    return case.conflict.plain_files and hunks.can_edit(replace(case.versions, remote=case.today.data))


def page(visit: Visit, found: Found, template: str, error: OxError | None = None, **values: Any) -> Response:
    case = decisions.look(found)
    defaults: dict[str, Any] = {"preview": None, "since": None, "seen": packed(case.today.data)}
    return visit.page(
        f"conflicts/{template}.html",
        refusal(error, "Nothing was saved.") if error else None,
        found=found,
        conflict=case.conflict,
        case=case,
        cards=clash_cards.of(case),
        editable=can_edit(case),
        known=known(found),
        # A choice was made for the text that was shown then. Typed text is kept all the same.
        keeps_picks=visit.get("seen_id", case.fingerprint) == case.fingerprint,
        has_typed=has_typed_in_editor(visit),
        change=hunks.change,
        **(defaults | values),
    )


def has_typed_in_editor(visit: Visit) -> bool:
    typed = visit.get("text")
    draft = visit.get("draft")
    return bool(typed and draft) and typed.encode() != unpacked(draft)


def with_editor_text(visit: Visit, content: bytes) -> bytes | None:
    """The content with the changes that were typed in the whole file. None where the two collide."""
    verdict = choices.carry("", unpacked(visit.get("draft")), content, visit.get("text").encode())
    return verdict.content if isinstance(verdict, Merged) else None


def require_open_as_shown(visit: Visit, found: Found) -> None:
    if not found.folder.conflict.is_open or visit.get("known") != known(found):
        try:
            flow.require_open(found)
        except BadInput as error:
            raise NeedsPerson(error.message) from None
        raise NeedsPerson(f"Since you opened this conflict, it was {found.folder.conflict.why}.")


def by_text(case: Case, typed: bytes, like: bytes | None, seen: bytes | None) -> resolve.Decision:
    """The text gets the line ends of `like`. `seen` is the file that it was typed over."""
    return resolve.by_file(case, choices.like(typed, like, "Your text"), seen, "were in it")
