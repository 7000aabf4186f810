"""Home: the inbox, the week's digest, the team's health, and that of each repository."""

import heapq
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from itertools import accumulate

from starlette.responses import Response

from cli.ui import waiting_list
from cli.ui.request import Note, Routes, Visit
from core import clock
from core.search import records
from core.search.searcher import Searcher
from core.workspace import cache
from flows.lead import digest, members
from flows.sync import runner
from recall.record_types import SOURCES

_DAYS = 30
_DIGEST_DAYS = 7
_NEWEST = 8
_FEW = 3
_MOST_IN_A_SECTION = 50
_SERIES = {"Observations": ("observation",), "Memories": ("memory",), "Ledger": ("session", "plan", "murmur")}
_HEIGHT = 120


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
    with Searcher(cache.of_workspace(here), SOURCES) as searcher:
        bars, most = _chart(searcher)
    waiting = waiting_list.gather(visit)
    since = clock.stamp(clock.now() - timedelta(_DIGEST_DAYS))
    learnt = digest.gather(here, since)
    return visit.page(
        "home.html",
        inbox=waiting_list.groups(visit, waiting, _FEW),
        gaps=waiting.gaps,
        states=waiting.states,
        learnt=[(each, _address(visit, each)) for each in heapq.nlargest(_NEWEST, learnt, lambda each: each.time)],
        learnt_counts=Counter(digest.SECTIONS[each.section] for each in learnt),
        team=members.of(here).members,
        bars=bars,
        most=most,
        series=list(_SERIES),
    )


def week(visit: Visit) -> Response:
    since = clock.stamp(clock.now() - timedelta(_DIGEST_DAYS))
    return visit.page("digest.html", text=digest.markdown(digest.gather(visit.here, since), since, _MOST_IN_A_SECTION))


def _address(visit: Visit, entry: digest.Entry) -> str:
    if entry.kind == "observation":
        return visit.url("browse", "sources", id=entry.id)
    section = {"memory": ("memories",), "conflict": ("conflicts",), "plan": ("browse", "plans")}.get(entry.kind)
    return visit.url(*section, entry.id) if section else ""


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


ROUTES: Routes = (("GET", "", home), ("GET", "digest", week), ("POST", "sync", sync_now), ("POST", "undo", undo))
