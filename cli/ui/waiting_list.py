"""The inbox as the pages show it: folded, and with a link in place of each command that has a page."""

from dataclasses import dataclass

from cli.ui import addresses
from cli.ui.request import Visit
from core.workspace import background
from flows.lead import inbox
from flows.lead.inbox import Inbox, Item

_VERBS = {
    "conflict": "Resolve",
    "dispute": "Settle",
    "fork": "Choose",
    "circle": "Choose",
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
        address = addresses.of_list(visit, kind)
        rows = [(item, addresses.of_record(visit, kind, item.id) or address) for item in items[:most]]
        about = inbox.KINDS[kind]
        result.append(Group(about.heading, len(items), rows, address, about.lister, _VERBS.get(kind, "")))
    return result
