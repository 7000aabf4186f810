"""The sessions that a project can see: its ledger's, and those that stay on this machine.

The search index picks them, so that only those shown are read.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import product

from core import ids
from core.repo.checkout import Checkout
from core.repo.snapshot import Snapshot
from core.search import records
from core.search.ranking import Hit
from core.workspace.workspace import Workspace
from ledger.digest import Entry
from ledger.listing import Page
from ledger.sessions import raw, reading
from ledger.sessions.reading import Session
from ledger.sessions.source import SOURCE


@dataclass(frozen=True)
class Found:
    checkout: Checkout
    session: Session

    def entries(self) -> list[Entry] | None:
        """None when the transcript is missing, or is an LFS pointer that has not been fetched."""
        data = reading.content(Snapshot.of(self.checkout).shown, self.session.name, "raw.jsonl")
        return None if data is None else list(raw.parse(data))

    def fields(self) -> dict[str, object]:
        """As `--json` gives it, under the names that `meta.json` uses."""
        session = self.session
        return {
            "session_id": session.id,
            "session_name": session.name,
            "title": session.title,
            "summary": session.summary,
            "username": session.author,
            "agent_type": session.agent,
            "model": session.model,
            "created_at": session.started or None,
            "stopped_at": session.stopped or None,
            "status": session.status,
            "entry_count": session.entries,
            "files_touched": list(session.files),
            "shared": self.checkout.kind == "ledger",
            "path": str(self.checkout.path / session.folder),
        }


def folder_of(hit: Hit) -> str:
    return hit.document.path.split("/")[1]


def load(here: Workspace, hits: Iterable[Hit]) -> list[Found]:
    """A session that began shared and went on privately is in two checkouts, and the private copy counts."""
    snapshots = [Snapshot.of(checkout) for checkout in (*reversed(here.private()), here.checkout("ledger"))]
    found: dict[str, Found] = {}
    for name, snapshot in product(map(folder_of, hits), snapshots):
        session = reading.parse(snapshot.shown, name)
        if session:
            found.setdefault(name, Found(snapshot.checkout, session))
    return list(found.values())


def listed(here: Workspace, since: str = "", limit: int = 0) -> Page[Found]:
    """Newest first: those that began or ended at `since` or later."""
    hits = newest(here, since, limit)
    return Page(load(here, hits), hits.total)


def newest(here: Workspace, since: str = "", limit: int = 0) -> Page[Hit]:
    """As `listed`, without reading the sessions."""
    query = records.Query("session", since=since)
    with (
        records.opened(here, SOURCE, "ledger") as shared,
        records.opened(here, SOURCE, "local") as private,
    ):
        # To count a session that is in both only once, those of the smaller one are all looked up.
        smaller, larger = sorted((shared, private), key=lambda searcher: records.count(searcher, query))
        hits = records.find(smaller, query)
        if hits:
            query = query._replace(without={"folder": [folder_of(hit) for hit in hits]})
        total = len(hits) + records.count(larger, query)
        hits += records.find(larger, query, "order", limit)
    hits.sort(key=lambda hit: (hit.document.details["started"], folder_of(hit)), reverse=True)
    return Page(hits[: limit or None], total)


def find(here: Workspace, typed: str) -> Found:
    """By its id or its folder's name, or by the start or the end of either. Failing that, by its agent's own id."""
    with records.opened(here, SOURCE, "ledger", "local") as searcher:
        candidates = load(here, records.by_id(searcher, "session", typed))
        agents_ids = [] if candidates else records.key_values(searcher, "session", "native")
        by_its_agent = [name for name in agents_ids if name.startswith(typed)]
        if len(typed) >= records.SHORTEST_ID and len(by_its_agent) == 1:
            hits = records.find(searcher, records.Query("session", {"native": by_its_agent}), limit=1)
            for found in load(here, hits):
                return found
    spellings = [(name, each) for each in candidates for name in {each.session.id, each.session.name}]
    _, found = ids.pick(spellings, typed, lambda pair: pair[0], "session", "ox session list --all")
    return found


def by_name(here: Workspace, names: Collection[str]) -> dict[str, Session]:
    """The sessions that have one of these as their id, their folder's name or their agent's own id."""
    wanted = {"id": [name.lower() for name in names if name], "native": [name for name in names if name]}
    with records.opened(here, SOURCE, "ledger", "local") as searcher:
        hits = [hit for key in wanted for hit in records.find(searcher, records.Query("session", {key: wanted[key]}))]
    sessions = (found.session for found in load(here, hits))
    return {name: each for each in sessions for name in (each.id, each.name, each.native) if name}
