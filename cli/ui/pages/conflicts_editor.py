"""One conflict, decided by typing the whole file."""

from functools import partial

from starlette.responses import Response

from cli.ui import conflict_form, hunks
from cli.ui.pages import conflicts_list
from cli.ui.request import Routes, Visit
from core import text
from core.errors import NeedsPerson, OxError
from flows.lead import decisions
from flows.lead.decisions import Round
from flows.sync.conflicts import Found
from merge.deciding import drafts


def show(visit: Visit) -> Response:
    found = conflict_form.find(visit)
    case = decisions.look(found)
    if not (case.conflict.is_open and conflict_form.can_edit(case)):
        return conflict_form.page(visit, found, "one")
    return open_on(visit, found, drafts.marked(case))


def open_on(visit: Visit, found: Found, draft: bytes, preview: hunks.Diff | None = None) -> Response:
    """What the person typed here on an earlier visit is carried onto the draft."""
    start = text.leniently(draft)
    page = partial(conflict_form.page, visit, found, "editor", draft=conflict_form.packed(start.encode()))
    if not conflict_form.has_typed_in_editor(visit):
        return page(typed=start, preview=preview)
    carried = conflict_form.with_editor_text(visit, start.encode())
    if carried:
        return page(typed=text.leniently(carried))
    return page(typed=visit.get("text"), seen=visit.get("seen"))


def save(visit: Visit) -> Response:
    """Saves a whole text, or only checks it. Whatever goes wrong, the text comes back in the editor."""
    found = conflict_form.find(visit)
    typed = visit.get("text")
    if visit.get("do") == "back":
        return conflict_form.page(visit, found, "one")
    seen = conflict_form.unpacked(visit.get("seen"))
    round_ = Round([found], commit_edits=visit.get("do") == "save")
    case = round_.case(found)
    form = {"typed": typed, "seen": conflict_form.packed(seen), "draft": visit.get("draft")}
    try:
        conflict_form.require_open_as_shown(visit, found)
        decision = conflict_form.by_text(case, typed.encode(), seen or case.versions.local, seen)
        if visit.get("do") != "save":
            preview = hunks.change(case.today.data, decision.outcome.result)
            return conflict_form.page(visit, found, "editor", None, preview=preview, **form)
        round_.add(found, decision)
        return conflicts_list.saved(visit, round_)
    except NeedsPerson as error:
        now = case.today.data
        if now != seen and case.conflict.is_open:
            # The next try starts from today's file, so the text must hold what changed meanwhile.
            form["typed"] = text.leniently(drafts.caught_up(case, seen, typed.encode()))
            form["seen"] = conflict_form.packed(now)
        since = hunks.change(seen, now) if now != seen else None
        return conflict_form.page(visit, found, "editor", error, since=since, **form)
    except OxError as error:
        return conflict_form.page(visit, found, "editor", error, **form)


ROUTES: Routes = (("GET", "conflicts/{id}/edit", show), ("POST", "conflicts/{id}/edit", save))
