"""Home: the health of each repository, what needs a person, and what is new."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import accumulate

from starlette.responses import Response

from cli.ui.request import Note, Routes, Visit
from core import clock
from core.search import records
from core.search.index import Filters
from core.search.searcher import Searcher
from core.workspace import cache
from flows.suggestions import review
from flows.sync import health, runner
from recall import trace
from recall.record_types import SOURCES
from teamctx.distill import cache as distill_cache
from teamctx.memories import attention

_DAYS, _NEWEST = 30, 6
_SERIES = {"Observations": ("observation",), "Memories": ("memory",), "Ledger": ("session", "plan", "murmur")}
_HEIGHT = 120
_COMPARED_AT_ONCE = 5000  # records; comparing more for the first time would keep the page waiting


@dataclass(frozen=True)
class Bar:
    day: str
    counts: list[int]
    parts: list[tuple[float, float]]  # the top and the height of each series


def _chart(searcher: Searcher) -> tuple[list[Bar], int]:
    """A bar for each day, and the count of the busiest."""
    days = [(clock.now() - timedelta(back)).date().isoformat() for back in reversed(range(_DAYS))]
    counts = {day: [0] * len(_SERIES) for day in days}
    for number, kinds in enumerate(_SERIES.values()):
        for kind in kinds:
            by_day = records.count_by_day(searcher, records.Query(kind, since=days[0]))
            for day in days:
                counts[day][number] += by_day.get(day, 0)
    most = max(map(sum, counts.values()))
    unit = _HEIGHT / max(most, 1)
    bars = []
    for day, row in counts.items():
        tops = [_HEIGHT - total * unit for total in accumulate(row)]
        bars.append(Bar(day, row, [(top, count * unit) for top, count in zip(tops, row, strict=True)]))
    return bars, most


def home(visit: Visit) -> Response:
    here = visit.here
    checkouts = list(here.checkouts())
    if here.checkout("personal").exists:
        checkouts.append(here.checkout("personal"))
    with Searcher(cache.of_workspace(here), SOURCES) as searcher:
        bars, most = _chart(searcher)
        is_small = sum(index.size()[0] for index in searcher.indexes) < _COMPARED_AT_ONCE
        hits = searcher.each(lambda index: index.newest(Filters(kinds=["memory"]), _NEWEST))
    newest = sorted((hit.document for hit in hits), key=lambda each: (each.time, each.id), reverse=True)[:_NEWEST]
    can_compare = is_small or distill_cache.location(checkouts[0]).exists()
    waiting = {
        "suggestions": len(review.waiting(here)),
        "memories": attention.count_waiting(here)[0],
        "disputes": len(trace.disputes(here)) if can_compare else 0,
    }
    states = [health.of(checkout) for checkout in checkouts]
    return visit.page(
        "home.html", waiting=waiting, states=states, bars=bars, most=most, series=list(_SERIES), newest=newest
    )


def sync_now(visit: Visit) -> Response:
    reports = [runner.run(checkout, [visit.here], runner.Mode()) for checkout in visit.here.checkouts()]
    text = " ".join(f"{each.checkout.kind.title()}: {each.summary}." for each in reports)
    outcomes = {each.outcome for each in reports}
    tone = "warn" if outcomes & {"parked", "aborted"} else "good"
    return visit.then(visit.url(), Note(text, "bad" if "failed" in outcomes else tone))


def undo(visit: Visit) -> Response:
    note = visit.site.notes.pop(visit.get("note"), None)
    back = visit.back(visit.url())
    if note is None or note.undo is None:
        return visit.then(back, Note("That can no longer be undone here.", "warn"))
    return visit.wrote(back, Note(note.undo()))


ROUTES: Routes = (("GET", "", home), ("POST", "sync", sync_now), ("POST", "undo", undo))
