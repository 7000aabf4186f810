"""Home: the inbox, the week's digest, the team's health, and that of each repository."""

import heapq
from collections import Counter
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from itertools import accumulate

from starlette.responses import Response

from cli.ui import addresses, caches, sync_state, waiting_list
from cli.ui.request import Note, Routes, Visit
from core import clock
from core.errors import BadInput, NeedsPerson, OxError
from core.search import records
from core.search.searcher import Searcher
from core.workspace import cache
from core.workspace.workspace import Workspace
from flows.lead import after_sync, digest, members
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


def _activity(here: Workspace) -> tuple[list[Bar], int]:
    with Searcher(cache.of_workspace(here), SOURCES) as searcher:
        return _chart(searcher)


@dataclass(frozen=True)
class _Week:
    since: str
    newest: list[digest.Entry]
    counts: Counter[str]  # by section
    groups: dict[str, dict[str, list[digest.Entry]]]
    markdown: str


def _week(here: Workspace) -> _Week:
    def work_out() -> _Week:
        since = clock.stamp(clock.now() - timedelta(_DIGEST_DAYS))
        learnt = digest.gather(here, since)
        return _Week(
            since,
            heapq.nlargest(_NEWEST, learnt, lambda each: each.time),
            Counter(digest.SECTIONS[each.section] for each in learnt),
            digest.grouped(learnt),
            digest.markdown(learnt, since, _MOST_IN_A_SECTION),
        )

    return caches.cached(here, "week", work_out)


def home(visit: Visit) -> Response:
    here = visit.here
    bars, most = caches.cached(here, "activity", lambda: _activity(here))
    waiting = waiting_list.gather(visit)
    learnt = _week(here)
    return visit.page(
        "home.html",
        inbox=waiting_list.groups(visit, waiting, _FEW),
        gaps=waiting.gaps,
        states=[(each, sync_state.badge(each), sync_state.next_try(each.sync)) for each in waiting.states],
        learnt=learnt.newest,
        address_of=partial(addresses.of_entry, visit),
        learnt_counts=learnt.counts,
        team=members.of(here).members,
        bars=bars,
        most=most,
        series=list(_SERIES),
    )


def week(visit: Visit) -> Response:
    return visit.page(
        "digest.html", week=_week(visit.here), most=_MOST_IN_A_SECTION, address_of=partial(addresses.of_entry, visit)
    )


def sync_now(visit: Visit) -> Response:
    here = visit.here
    mode = runner.Mode()
    reports = [runner.run(checkout, [here], mode) for checkout in here.checkouts()]
    remarks = list(dict.fromkeys(str(each.result.error) for each in reports if each.result.error))
    remarks += [warning for each in reports for warning in each.warnings[:_FEW]]
    remarks += after_sync.run([(each, here) for each in reports], [here], mode)
    summaries = [f"{each.checkout.kind.title()}: {each.summary}." for each in reports]
    outcomes = {each.outcome for each in reports}
    tone = "warn" if remarks or outcomes & {"parked", "aborted"} else "good"
    return visit.then(visit.url(), Note(" ".join(summaries + remarks), "bad" if "failed" in outcomes else tone))


def undo(visit: Visit) -> Response:
    """For the note of any page."""
    note = visit.site.notes.pop(visit.get("note"), None)
    back = visit.back(visit.url())
    if note is None or note.undo is None:
        return visit.then(back, Note("That can no longer be undone here.", "warn"))
    try:
        said = note.undo()
    except (BadInput, NeedsPerson):
        raise
    except OxError as error:  # a retry may help, so Undo is offered again
        return visit.then(back, replace(note, text=f"Not undone: {error}", tone="bad"))
    return visit.wrote(back, Note(said, projects=note.projects))


ROUTES: Routes = (("GET", "", home), ("GET", "digest", week), ("POST", "sync", sync_now), ("POST", "undo", undo))
