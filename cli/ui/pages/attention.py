"""Needs attention: the inbox, memories that a person should look at, and observations that contradict each other."""

from functools import partial

from starlette.responses import Response

from cli.ui import addresses, caches, drawn, memory_rows, paged, waiting_list
from cli.ui.pages import memories
from cli.ui.request import Note, Routes, Visit, refusal
from core import wording
from core.errors import NeedsPerson, OxError
from core.workspace.workspace import Workspace
from flows.corrections import disputes, replacing
from teamctx import named
from teamctx.distill.selection import Dispute, Fact
from teamctx.memories import attention
from teamctx.memories.editor import Editor

# By their name in an address: the label, and what the list means.
_TABS = {
    "inbox": ("Inbox", "All that waits for a person, the most urgent first."),
    "check": (
        "Needs check",
        "The code that these cite has changed. Agents still get them, with a warning. Open one to see the change.",
    ),
    "disputed": ("Disputed", "These observations seem to contradict each other. Say which is right."),
    "concurrent": (
        "Concurrent edits",
        "Two people changed these at once. Both versions stay until an edit settles it.",
    ),
    "expired": ("Expired", "Agents no longer get these. Give each a later date, or retire it."),
    "unseen": ("No agent sees", "These are not retired, yet no session starts with them, whatever it works on."),
    "unused": (
        "Never used",
        "Nobody on this machine has opened these or found them by a search. Being listed at the start of a session "
        "does not count, and teammates' use is not known here.",
    ),
}


def listing(visit: Visit, note: Note | None = None) -> Response:
    not_yet = visit.get("tab") == "disputed" and caches.waiting_page(visit, caches.OBSERVATIONS)
    if not_yet:
        return not_yet
    waiting = waiting_list.gather(visit)
    found = attention.survey(visit.here)
    counts = {name: len(findings) for name, findings in found.items()} | {"inbox": len(waiting.items)}
    counts |= {tab: len(waiting.of_kind(kind)) for kind, tab in addresses.TABS.items()}
    tab = visit.get("tab")
    if tab not in _TABS:
        tab = "disputed" if note else "inbox"
    disputed = disputes.still_open(visit.here) if tab == "disputed" and counts[tab] else []
    page = paged.of(visit, found.get(tab, []), key=lambda each: each.id)
    return visit.page(
        "attention/list.html",
        note,
        tabs=_TABS,
        tab=tab,
        counts=counts,
        inbox=waiting_list.groups(visit, waiting, 10),
        version_of=_version,
        gaps=waiting.gaps,
        page=paged.of(visit, disputed, 20, lambda sides: sides[0].first.id) if tab == "disputed" else page,
        memories=[(memory_rows.row(each), why) for each, why in attention.described(visit.here, page.rows)],
        actions=memories.ACTION_LABELS,
    )


def _version(sides: Dispute) -> str:
    return drawn.version([side.ids for side in sides])


def _restore(here: Workspace, facts: list[Fact]) -> str:
    for fact in facts:
        replacing.restore(Editor(here), named.find(here, fact.id))
    return f"Restored {wording.count(len(facts), 'observation')}, so the dispute is open again."


def _reopen(here: Workspace, sides: Dispute) -> str:
    disputes.reopen(here, sides)
    return "The dispute is open again."


def settle(visit: Visit) -> Response:
    here = visit.here
    both = visit.get("both")
    chosen = both or visit.get("right")
    try:
        sides = next((each for each in disputes.still_open(here) if any(chosen in side.ids for side in each)), ())
        if sides:
            drawn.require(visit, "dispute", _version(sides), "That dispute")
        elif visit.all("drawn"):
            raise NeedsPerson("That dispute has been settled since the page was shown.", "Nothing was changed.")
        wrong = disputes.settle(here, chosen, both=bool(both), reason=visit.get("reason"))
    except OxError as error:
        return listing(visit, refusal(error))
    note = Note("Settled. All sides stand.", undo=partial(_reopen, here, sides) if sides else None)
    if wrong:
        said = f"Retracted {wording.count(len(wrong), 'observation')}: “{wording.shortened(wrong[0].text, 80)}”"
        note = Note(f"Settled. {said}.", undo=partial(_restore, here, wrong))
    return visit.wrote(visit.url("attention", tab="disputed"), note)


ROUTES: Routes = (("GET", "attention", listing), ("POST", "attention", settle))
