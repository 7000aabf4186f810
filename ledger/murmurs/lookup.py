"""Lists murmurs. The search index picks them, so that only those shown are read."""

from dataclasses import replace

from core import dates
from core.repo.snapshot import Snapshot
from core.search import records
from core.workspace.workspace import Workspace
from ledger.listing import Page
from ledger.murmurs.murmur import SCOPES, Murmur, parse
from ledger.murmurs.send import checked_scope
from ledger.murmurs.source import SOURCE


def listed(
    here: Workspace,
    *,
    since: str = "12h",
    until: str = "",
    topic: str = "",
    scope: str = "",
    agent: str = "",
    limit: int = 0,
) -> Page[Murmur]:
    """Newest first. Times are spelled as people type them."""
    start = dates.bound(since, "--since") if since else ""
    end = dates.bound(until, "--until", end=True) if until else ""
    scopes = (checked_scope(scope),) if scope else SCOPES
    keys = {name: [value] for name, value in (("topic", topic.strip().casefold()), ("agent", agent)) if value}
    query = records.Query("murmur", keys, since=start, until=end)
    with records.opened(here, SOURCE, *scopes) as searcher:
        hits = records.find(searcher, query, limit=limit)
        page = Page[Murmur]([], records.count(searcher, query))
    snapshots = {kind: Snapshot.of(here.checkout(kind)) for kind in scopes}
    for hit in hits:
        murmur = parse(hit.document.path, snapshots[hit.repo.kind].read(hit.document.path) or b"")
        if isinstance(murmur, Murmur):
            page.append(replace(murmur, scope=hit.repo.kind))
    return page
