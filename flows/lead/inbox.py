"""The one list of all that waits for a person. It uses no network, and remembers nothing."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from itertools import groupby
from typing import NamedTuple

from core import clock, ids, wording
from core.errors import OxError
from core.repo import history
from core.repo.checkout import Checkout
from core.search import records
from core.search.records import Query
from core.search.searcher import Searcher
from core.workspace import cache, team_settings
from core.workspace.workspace import Workspace
from flows.corrections import disputes
from flows.lead import heartbeat, own_heartbeat
from flows.suggestions import review
from flows.sync import branch_facts, health
from flows.sync.health import Health, Problem
from ledger.plans.source import SOURCE as PLANS
from merge.conflicts import Conflict
from recall.record_types import SOURCES
from teamctx.memories import attention

_SILENT_DAYS = 14  # a stuck machine beats daily, so one that has been silent this long is not in use
_LONGEST_TITLE = 160


class Kind(NamedTuple):
    heading: str
    lister: str  # the command that shows all of them


# The most urgent first: what may lose records, what stops a machine, what misleads agents, and then what can wait.
KINDS = {
    "rewritten": Kind("Rewritten remote", "ox doctor"),
    "deleted": Kind("Deleted records", "ox doctor"),
    "damaged": Kind("Needs repair", "ox doctor"),
    "moved": Kind("Moved repository", "ox status"),
    "sync": Kind("Failing sync", "ox doctor"),
    "teammate": Kind("Stuck teammates", "ox team"),
    "conflict": Kind("Conflicts", "ox conflicts list"),
    "held-back": Kind("Held-back edits", "ox doctor"),
    "dispute": Kind("Disputes", "ox memory disputes"),
    "fork": Kind("Concurrent edits", "ox inbox --limit 0"),
    "circle": Kind("Memories that replace each other", "ox inbox --limit 0"),
    "check": Kind("Memories to check", "ox inbox --limit 0"),
    "abandoned": Kind("Facts of abandoned branches", "ox inbox --limit 0"),
    "plan": Kind("Plans to approve", "ox plan list --status draft"),
    "suggestion": Kind("Suggestions", "ox suggestions review"),
}
_KIND_OF_PROBLEM = {"rescued": "held-back", "blocked": "held-back"}  # any other that KINDS lacks needs repair


@dataclass(frozen=True)
class Item:
    kind: str
    id: str
    title: str
    since: str
    next: str  # the command that deals with it
    here: Workspace
    round: str = ""  # changes when it comes back after someone dealt with it
    stops_the_sync: bool = False
    may_pass: bool = False  # a short outage, of which nobody need be told yet

    @property
    def key(self) -> str:
        return f"{self.kind} {self.id} {self.round}"


@dataclass
class Inbox:
    items: list[Item] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # what could not be looked at, and why
    states: list[Health] = field(default_factory=list)

    def of_kind(self, kind: str) -> list[Item]:
        return [item for item in self.items if item.kind == kind]

    def groups(self) -> list[tuple[str, list[Item]]]:
        return [(kind, list(items)) for kind, items in groupby(self.items, lambda item: item.kind)]


def gather(projects: Sequence[Workspace], *, patient: bool = True) -> Inbox:
    """Without `patient` it leaves out what would first need a large cache to be built."""
    inbox = Inbox()
    found: dict[tuple[str, str], Item] = {}

    def add(what: str, items: Callable[[], Iterator[Item]]) -> None:
        try:
            for item in items():
                found.setdefault((item.kind, item.id), item)
        except OxError as error:
            inbox.gaps.append(f"{what} could not be looked at: {error}")

    for here in projects:
        seen = {state.checkout.path for state in inbox.states}
        checkouts = [*here.checkouts(), *filter(lambda each: each.exists, [here.checkout("personal")])]
        states = [health.for_projects(each, [here], quickly=True) for each in checkouts if each.path not in seen]
        inbox.states += states
        found |= {(item.kind, item.id): item for state in states for item in _of_checkout(here, state)}
        sources = {"Memories": _memories, "Branches": _abandoned, "Plans": _plans, "Suggestions": _suggestions}
        if here.checkout("team").path not in seen:
            sources["Teammates"] = _teammates
            if patient or disputes.are_ready(here):
                sources["Disputes"] = _disputes
            else:
                inbox.gaps.append("The observations are still being compared, so disputes are not listed yet.")
        for what, source in sources.items():
            add(what, partial(source, here))
    order = list(KINDS)
    inbox.items = sorted(found.values(), key=lambda it: (order.index(it.kind), not it.stops_the_sync, it.since, it.id))
    return inbox


def _short(text: str) -> str:
    return wording.shortened(text, _LONGEST_TITLE)


def _of_checkout(here: Workspace, state: Health) -> Iterator[Item]:
    yield from (_conflict(here, each) for each in state.conflicts)
    yield from (_problem(here, state, each) for each in state.problems if each.needs_person)


def _conflict(here: Workspace, conflict: Conflict) -> Item:
    people = " and ".join(dict.fromkeys(filter(None, (conflict.remote.name, conflict.local.name))))
    remarks = [people, "reopened" if conflict.resolutions else "", "stops the sync" if conflict.stops_the_sync else ""]
    title = f"{conflict.path} ({', '.join(filter(None, remarks))})".removesuffix(" ()")
    decisions = " ".join(each.id for each in (*conflict.undos, *conflict.resolutions))
    command = f"ox conflicts resolve {shlex.quote(ids.short(conflict.id))} -i"
    return Item("conflict", conflict.id, title, conflict.since, command, here, decisions, conflict.stops_the_sync)


def _problem(here: Workspace, state: Health, problem: Problem) -> Item:
    kind = problem.kind if problem.kind in KINDS else _KIND_OF_PROBLEM.get(problem.kind, "damaged")
    name = _digest(state.checkout, f"{problem.kind} {problem.subject}")
    since = problem.since or state.sync.last_sync or clock.stamp()
    if kind != "sync":
        return Item(kind, name, problem.message, since, "ox init" if kind == "moved" else "ox doctor", here)
    title = f"The {state.checkout.kind} sync is failing: {state.sync.error}"
    return Item(kind, name, title, since, "ox doctor", here, round=since, may_pass=state.sync.is_short_outage)


def _digest(checkout: Checkout, subject: str) -> str:
    return history.blob_id(ascii((str(checkout.path), subject)).encode())[:12]


def _teammates(here: Workspace) -> Iterator[Item]:
    if team_settings.of(here.checkout("team")).values.get("team.heartbeat", "off") == "off":
        return
    in_use_since = clock.stamp(clock.now() - timedelta(_SILENT_DAYS))
    for beat in heartbeat.received(here.checkout("team"))[0]:
        if beat.problems and beat.at >= in_use_since and beat.machine != own_heartbeat.machine_id(here):
            since = min((each.since for each in beat.problems if each.since), default="")
            title = _short(f"{beat.name}: {beat.problems[0].text}")
            yield Item("teammate", beat.machine, title, since or beat.at, "ox team", here, round=since)


def _disputes(here: Workspace) -> Iterator[Item]:
    for sides in disputes.still_open(here):
        title = " or ".join(f'"{wording.shortened(side.first.text, _LONGEST_TITLE // 2)}"' for side in sides[:3])
        oldest = min(side.first.id for side in sides)
        yield Item("dispute", oldest, title, max(side.latest for side in sides), "ox memory disputes", here)


def _memories(here: Workspace) -> Iterator[Item]:
    for concern, memory, why in attention.waiting(here):
        name = shlex.quote(ids.short(memory.id))
        heading = memory.details.get("heading", "")
        if concern == "concurrent":
            title = _short(f"{heading} (edited two ways at once)")
            yield Item("fork", memory.id, title, memory.time, f"ox memory edit {name}", here, round=memory.time)
        else:
            title = _short(f"{heading}: {why}")
            yield Item("check", memory.id, title, memory.time, f"ox memory check {name}", here, round=memory.time)
    for memory in attention.replaced_by_each_other(here):
        title = _short(f"{memory.details.get('heading', '')}: it and its successor were each replaced by the other.")
        command = f"ox memory restore {shlex.quote(ids.short(memory.id))}"
        yield Item("circle", memory.id, title, memory.time, command, here, round=memory.time)


def _abandoned(here: Workspace) -> Iterator[Item]:
    branch_of = {each.hold.id: each.work.branch for each in branch_facts.abandoned(here)}
    if not branch_of:
        return
    with Searcher(cache.of_workspace(here), SOURCES) as searcher:
        found = records.with_ids(searcher, ("observation", "memory"), branch_of)
    for record in (hit.document for hit in found if not hit.document.details.get("withdrawn")):
        name = shlex.quote(ids.short(record.id))
        fact = wording.shortened(record.heading, _LONGEST_TITLE // 2)
        title = f"{fact} ({branch_of[record.id]} was never merged; if it holds anyway: ox memory confirm {name})"
        verb = "retire" if record.kind == "memory" else "retract"
        yield Item("abandoned", record.id, title, record.time, f"ox memory {verb} {name}", here)


def _plans(here: Workspace) -> Iterator[Item]:
    with records.opened(here, PLANS, "ledger") as searcher:
        drafts = [hit.document for hit in records.find(searcher, Query("plan", {"status": ["draft"]}))]
    for plan in drafts:
        title = _short(f"{plan.heading} ({plan.author})" if plan.author else plan.heading)
        yield Item("plan", plan.id, title, plan.time, f"ox plan approve {shlex.quote(plan.id)}", here)


def _suggestions(here: Workspace) -> Iterator[Item]:
    for each in review.suggestions(here):
        title = _short(f"{each.action.capitalize()}: {each.heading}")
        yield Item("suggestion", each.id, title, each.created_at, "ox suggestions review", here)
