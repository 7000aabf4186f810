"""Which of teammates' fresh murmurs an agent hears, and in what order."""

from collections.abc import Container, Sequence
from datetime import timedelta

from core import clock, globs
from core.search.index import Filters
from core.search.ranking import Hit
from core.search.searcher import Searcher
from recall.session import name

MOST_MURMURS = 5
FRESH_HOURS = 12


def fresh_murmurs(library: Searcher, shown: Container[str]) -> list[Hit]:
    since = clock.stamp(clock.now() - timedelta(hours=FRESH_HOURS))
    until = clock.stamp(clock.now() + timedelta(hours=1))  # a teammate's clock may be ahead
    filters = Filters(kinds=["murmur"], since=since, until=until)
    return [hit for hit in library.each(lambda index: index.newest(filters, 200)) if name(hit) not in shown]


def rank_murmurs(murmurs: Sequence[Hit], activity: str, files: Sequence[str], prompt: bool) -> list[Hit]:
    """Critical ones first, then those about the files at hand. An ambient one interrupts only work on its files."""
    ranks = {}
    for hit in murmurs:
        murmur = hit.document
        is_near = bool(murmur.files) and (globs.overlap(murmur.files, files) or globs.mentioned(murmur.files, activity))
        importance = murmur.details.get("importance")
        if prompt or is_near or importance != "ambient":
            ranks[hit] = (importance == "critical", is_near, importance != "ambient", murmur.time)
    return sorted(ranks, key=ranks.__getitem__, reverse=True)[:MOST_MURMURS]
