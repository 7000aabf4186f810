"""Where each kind of record has its page. An address is empty for a kind that has none."""

from cli.ui.request import Visit
from core.search.ranking import Hit
from core.workspace.scope import CODE
from flows.lead import digest

# An inbox item's kind counts as a kind of record here.
TABS = {"check": "check", "dispute": "disputed", "fork": "concurrent"}  # of Needs attention
_LISTS = {"conflict": "conflicts", "plan": "browse", "suggestion": "suggestions"}


def of_list(visit: Visit, kind: str) -> str:
    if kind in TABS:
        return visit.url("attention", tab=TABS[kind])
    return visit.url(_LISTS[kind]) if kind in _LISTS else ""


def of_record(visit: Visit, kind: str, name: str) -> str:
    match kind:
        case "memory" | "fork" | "check" | "circle":
            return visit.url("memories", name)
        case "observation":
            return visit.url("browse", "sources", id=name)
        case "document":
            return visit.url("browse", "document", id=name)
        case "plan":
            return visit.url("browse", "plans", name)
        case "conflict":
            return visit.url("conflicts", name)
    return ""


def of_entry(visit: Visit, entry: digest.Entry) -> str:
    if entry.discussion:
        return visit.url("browse", "discussions", entry.discussion)
    return of_record(visit, entry.kind, entry.id)


def of_hit(visit: Visit, hit: Hit) -> str:
    found = hit.document
    if hit.repo.kind == CODE:
        return visit.url("browse", "file", path=found.path)
    folders = found.path.split("/")
    match found.kind:
        case "document" if folders[0] == "data":
            return of_record(visit, "document", found.id)
        case "guide" | "summary" | "rule" | "decision" | "document":
            return visit.url("browse", "summary", path=found.path)
        case "plan" | "feedback":
            return of_record(visit, "plan", folders[2])
        case "session" | "discussion" | "atom":
            return visit.url("browse", folders[0], folders[1])
    return of_record(visit, found.kind, found.id)
