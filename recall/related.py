"""The current records that a new one may replace. Its writer is the best judge of that, so they are shown these.

It comes after the write, waits for no index and never fails.
"""

import sqlite3
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from core import log
from core.errors import OxError
from core.search import ranking, similarity
from core.search.evidence import Question
from core.search.index import Filters
from core.search.ranking import Hit
from core.search.searcher import Searcher
from core.workspace import background, cache
from core.workspace.scope import View
from recall import deadline
from recall.record_types import SOURCES

T = TypeVar("T")
MOST = 3
BAR = 0.9  # lower than a hook's, since a reversal is written in other words
_LEAST_LIKENESS = 0.5
_PER_LIKENESS = 6
_KINDS = ("observation", "memory", "document")
_MOST_INDEXED = 200
_NEWEST_COMMITS = 40
_MOST_TEXTS = 5  # of one batch
_OPENING = 2000  # characters


def to(folder: str, texts: Sequence[str], besides: Collection[str], *, by_meaning: bool = False) -> list[Hit]:
    """Best first. `besides` holds the ids of the new records, and of those that they have replaced.

    `by_meaning` is for a server, which loads the model only once.
    """
    return quickly(folder, lambda searcher: find(searcher, texts, besides, by_meaning)) or []


def find(searcher: Searcher, texts: Sequence[str], besides: Collection[str], by_meaning: bool) -> list[Hit]:
    """As `to`, for a caller that asks `quickly` for more."""
    skipped = set(besides)
    found = (hit for text in texts[:_MOST_TEXTS] for hit in _scored(searcher, text, skipped, by_meaning))
    return ranking.distinct(ranking.ordered([hit for hit in found if hit.score >= BAR]), MOST)


def repeats(folder: str, text: str, project: str) -> list[str]:
    """The ids of a project's current observations that say the same as the text."""
    same = similarity.normal_form(text)
    near = quickly(folder, lambda searcher: _scored(searcher, text, (), by_meaning=False)) or []
    found = (hit for hit in near if hit.document.kind == "observation")
    return [hit.document.id for hit in found if hit.document.project == project and hit.normal_form == same]


def quickly(folder: str, ask: Callable[[Searcher], T]) -> T | None:
    """Asks the index as far as it is built. None if that fails, or memory is switched off."""
    try:
        view = cache.of_folder(folder)
        if not view.settings["memory.enabled"]:
            return None
        with Searcher(view, SOURCES, most=_MOST_INDEXED) as searcher:
            if searcher.behind:
                background.index_soon(folder)
                searcher.add_newest(_NEWEST_COMMITS)
            return ask(searcher)
    except (OxError, OSError, sqlite3.Error) as error:
        log.append(deadline.LOG, [f"Related records could not be looked up, in {folder}: {error}"])
        return None


def _scored(searcher: Searcher, text: str, besides: Collection[str], by_meaning: bool) -> list[Hit]:
    question = Question(searcher, [text[:_OPENING]])
    hits = question.candidates(Filters(kinds=_KINDS))
    near = _by_meaning(searcher, text) if by_meaning else []
    # An index that is behind still offers what the newest commits have replaced.
    for index in searcher.indexes[1:] if searcher.behind else ():
        index.mark_standing([hit.document for hit in (*hits, *near)])
    for each in question.weigh(hits):
        each.hit.score = each.strength
    return [hit for hit in (*hits, *near) if hit.document.id not in besides and _is_current_here(hit, searcher.view)]


def _by_meaning(searcher: Searcher, text: str) -> list[Hit]:
    """With scores on the scale of those by words."""
    from core.search.meaning import use as meaning

    hits = meaning.near(searcher, text[:_OPENING], Filters(kinds=_KINDS), 20)
    for hit in hits:
        hit.score = BAR + _PER_LIKENESS * (hit.score - _LEAST_LIKENESS)
    return hits


def _is_current_here(hit: Hit, view: View) -> bool:
    record = hit.document
    return record.project in ("", view.key) and not record.state and "points_to" not in record.details
