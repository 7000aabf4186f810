"""Who is in the team: everyone who has written, from git alone, with the heartbeats of their machines."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from core import clock, durable
from core.repo import git
from core.repo.checkout import BASE_REF, Checkout
from core.search import records
from core.search.records import Query
from core.workspace import cache
from core.workspace.workspace import Workspace
from flows.lead import heartbeat
from flows.lead.heartbeat import Heartbeat
from teamctx.memories.source import SOURCE


@dataclass
class Member:
    name: str
    last_write: str | None = None
    machines: list[Heartbeat] = field(default_factory=list)

    @property
    def last_sync(self) -> str | None:
        return max((each.last_sync for each in self.machines), default=None) or None

    @property
    def problems(self) -> list[str]:
        return [problem.text for each in self.machines for problem in each.problems]


@dataclass(frozen=True)
class Team:
    members: list[Member]  # those with a problem first, and then by their last write
    unreadable: list[str]  # machines


def of(here: Workspace) -> Team:
    members: dict[str, Member] = {}
    for checkout in here.checkouts():
        for name, seconds in _last_writes(checkout).items():
            member = members.setdefault(name.casefold(), Member(name))
            written = clock.stamp(datetime.fromtimestamp(min(seconds, 2**35), UTC))
            member.last_write = max(member.last_write or "", written)
    beats, unreadable = heartbeat.received(here.checkout("team"))
    for beat in beats:
        members.setdefault(beat.name.casefold(), Member(beat.name)).machines.append(beat)
    by_write = sorted(members.values(), key=lambda each: each.last_write or "", reverse=True)
    return Team(sorted(by_write, key=lambda each: not each.problems), unreadable)


def cache_name(checkout: Checkout) -> str:
    return f"members/{checkout.path.parent.name}-{checkout.path.name}.json"


def _last_writes(checkout: Checkout) -> dict[str, int]:
    """By author, in seconds. The part of the history that is on the remote stays as it is, so that is cached."""
    head = checkout.head() if checkout.exists else None
    if head is None:
        return {}
    settled = checkout.resolve(BASE_REF) if checkout.remote else head
    file = cache.writable_file(cache_name(checkout))
    stored = durable.read_state(Path(file)) if file else {}
    known, writes = stored.get("commit"), stored.get("writes")
    is_whole = isinstance(writes, dict) and all(isinstance(each, int) for each in writes.values())
    if not (settled and isinstance(writes, dict) and is_whole and _leads_to(checkout, str(known), settled)):
        known, writes = None, {}
    if settled and known != settled:
        writes = _with_commits(checkout, writes, settled, known)
        with suppress(OSError):
            if file:
                durable.write_json(Path(file), {"commit": settled, "writes": writes})
    for tip in {head, checkout.resolve(checkout.tracking_ref)} - {settled}:
        writes = _with_commits(checkout, writes, tip, settled) if tip else writes
    return writes


def _leads_to(checkout: Checkout, old: str, new: str) -> bool:
    return (
        old == new
        or not git.attempt(checkout.path, "merge-base", "--is-ancestor", "--end-of-options", old, new).returncode
    )


def _with_commits(checkout: Checkout, writes: dict[str, int], tip: str, without: str | None) -> dict[str, int]:
    span = [tip, f"^{without}"] if without else [tip]
    listed = git.run(
        checkout.path, "rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%at %an", *span, "--"
    )
    latest = dict(writes)
    for row in listed.decode(errors="replace").split("\n"):
        seconds, _, name = row.partition(" ")
        if seconds.isdigit() and name:
            latest[name] = max(latest.get(name, 0), int(seconds))
    return latest


@dataclass(frozen=True)
class Used:
    id: str
    title: str
    count: int


@dataclass(frozen=True)
class Usage:
    machines: int  # that report it
    given: list[Used]  # the most often first
    never: list[Used]  # the oldest first
    given_count: int
    never_count: int


def usage(here: Workspace, team: Team, limit: int) -> Usage | None:
    """Summed over the team. None where no machine reports it. A `limit` of 0 lists all."""
    reports = [each.usage for member in team.members for each in member.machines if each.usage is not None]
    if not reports:
        return None
    counts = Counter[str]()
    for report in reports:
        counts.update({name.lower(): count for name, count in report.items() if count})
    current = {"mark": ["withdrawn"]}
    unused = Query("memory", without=current | {"id": list(counts)})
    with records.opened(here, SOURCE, "team") as searcher:
        given = records.ids(searcher, Query("memory", {"id": list(counts)}, current))
        most_given = sorted((name.lower() for name in given), key=counts.__getitem__, reverse=True)[: limit or None]
        hits = (
            records.find(searcher, Query("memory", {"id": most_given})),
            records.find(searcher, unused, "oldest", limit),
        )
        never_count = records.count(searcher, unused)
    top, never = (
        [
            Used(hit.document.id, hit.document.details.get("heading", ""), counts[hit.document.id.lower()])
            for hit in each
        ]
        for each in hits
    )
    return Usage(len(reports), sorted(top, key=lambda each: -each.count), never, len(given), never_count)
