"""Home: the health of each repository, what needs a person, and what is new."""

from dataclasses import dataclass
from datetime import timedelta

from starlette.responses import Response

from cli.ui.request import Note, Routes, Visit
from core import clock
from core.search.index import Filters
from core.search.searcher import Library
from core.workspace import cache as views
from flows.suggestions import review
from flows.sync import health, runner
from recall import trace
from teamctx.distill import cache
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


def _chart(library: Library) -> tuple[list[Bar], int]:
    days = [(clock.now() - timedelta(back)).date().isoformat() for back in reversed(range(_DAYS))]
    counts = {day: [0] * len(_SERIES) for day in days}
    asked = "SELECT substr(time, 1, 10), count(*) FROM passages WHERE kind = ? AND time >= ? AND part = 0 GROUP BY 1"
    for number, kinds in enumerate(_SERIES.values()):
        for _, (day, count) in (row for kind in kinds for row in library.rows(asked, [kind, days[0]])):
            counts.get(day, [0] * len(_SERIES))[number] += count
    most = max(map(sum, counts.values()))
    unit = _HEIGHT / max(most, 1)
    return [
        Bar(day, row, [(_HEIGHT - sum(row[: at + 1]) * unit, count * unit) for at, count in enumerate(row)])
        for day, row in counts.items()
    ], most


def home(visit: Visit) -> Response:
    here = visit.here
    checkouts = [*here.checkouts(), *(each for each in [here.checkout("personal")] if each.exists)]
    with Library(views.of_workspace(here)) as library:
        bars, most = _chart(library)
        small = sum(index.size()[0] for index in library.indexes) < _COMPARED_AT_ONCE
        hits = library.each(lambda index: index.newest(Filters(kinds=["memory"]), _NEWEST))
    newest = sorted((hit.document for hit in hits), key=lambda each: (each.time, each.id), reverse=True)[:_NEWEST]
    states = [health.of(checkout) for checkout in checkouts]
    concerns = attention.survey(here)
    waiting = {
        "suggestions": len(review.waiting(here)),
        "memories": len({each.id for name in ("check", "concurrent") for each in concerns[name]}),
        "disputes": len(trace.disputes(here)) if small or cache.location(checkouts[0]).exists() else 0,
    }
    return visit.page(
        "home.html", waiting=waiting, states=states, bars=bars, most=most, series=list(_SERIES), newest=newest
    )


def sync_now(visit: Visit) -> Response:
    reports = [runner.run(checkout, [visit.here], runner.Mode()) for checkout in visit.here.checkouts()]
    text = " ".join(f"{each.checkout.kind.title()}: {each.summary}." for each in reports)
    outcomes = {each.outcome for each in reports}
    tone = "bad" if "failed" in outcomes else "warn" if outcomes & {"parked", "aborted"} else "good"
    return visit.then(visit.url(), Note(text, tone))


def undo(visit: Visit) -> Response:
    note = visit.site.notes.pop(visit.get("note"), None)
    back = visit.back(visit.url())
    if note is None or note.undo is None:
        return visit.then(back, Note("That can no longer be undone here.", "warn"))
    return visit.wrote(back, Note(note.undo()))


ROUTES: Routes = (("GET", "", home), ("POST", "sync", sync_now), ("POST", "undo", undo))
