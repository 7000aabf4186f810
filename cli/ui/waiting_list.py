"""The inbox as the pages show it: folded, and with a link in place of each command that has a page."""

from dataclasses import dataclass

from cli.ui.request import Visit
from core.workspace import background
from flows.lead import inbox
from flows.lead.inbox import Inbox, Item

TABS = {"check": "check", "dispute": "disputed", "fork": "concurrent"}  # of Needs attention, by an item's kind
_PAGE_OF_ONE = {"conflict": ("conflicts",), "fork": ("memories",), "check": ("memories",), "plan": ("browse", "plans")}
_PAGE_OF_ALL = {"conflict": ("conflicts",), "plan": ("browse", "plans"), "suggestion": ("suggestions",)}
_VERBS = {
    "conflict": "Resolve",
    "dispute": "Settle",
    "fork": "Choose",
    "check": "Check",
    "plan": "Review",
    "suggestion": "Review",
}


@dataclass(frozen=True)
class Group:
    heading: str
    total: int
    rows: list[tuple[Item, str]]  # each with its address, if it has one
    address: str
    command: str
    verb: str  # on each row's button


def gather(visit: Visit) -> Inbox:
    found = inbox.gather([visit.here], patient=False)
    if found.gaps and visit.here.root.is_dir():
        background.index_soon(str(visit.here.root), "--disputes")
    return found


def groups(visit: Visit, found: Inbox, most: int) -> list[Group]:
    result = []
    for kind, items in found.groups():
        address = visit.url(*_PAGE_OF_ALL[kind]) if kind in _PAGE_OF_ALL else ""
        address = visit.url("attention", tab=TABS[kind]) if kind in TABS else address
        page = _PAGE_OF_ONE.get(kind)
        rows = [(item, visit.url(*page, item.id) if page else address) for item in items[:most]]
        result.append(
            Group(inbox.KINDS[kind].heading, len(items), rows, address, inbox.KINDS[kind].lister, _VERBS.get(kind, ""))
        )
    return result
