"""A search as a person or an agent asks for it."""

import os
import sqlite3
from collections.abc import Sequence

from core.errors import BadInput, OxError
from core.search import index, ranking
from core.search.index import Filters
from core.search.ranking import Hit
from core.search.searcher import Progress, Searcher
from core.workspace.scope import View
from recall.record_types import SOURCES
from teamctx.memories import freshness

MOST_RESULTS, LONGEST_QUERY = 1000, 10_000


def _listed(values: Sequence[str]) -> list[str]:
    return [each.strip() for value in values for each in value.split(",") if each.strip()]


def filters(
    view: View,
    kinds: Sequence[str] = (),
    author: str = "",
    since: str = "",
    until: str = "",
    files: Sequence[str] = (),
    superseded: bool = False,
) -> Filters:
    """Lists may be separated by commas, and times spelled as people type them."""
    wanted = [kind.lower() for kind in _listed(kinds)]
    if wanted:
        from recall.record_types import KINDS

        if unknown := next((kind for kind in wanted if kind not in KINDS), None):
            raise BadInput(f"There is no kind {unknown!r}.", f"Choose from {', '.join(KINDS)}.")
    if since or until:
        from core import dates

        since, until = since and dates.bound(since, "--since"), until and dates.bound(until, "--until", end=True)
    paths = [os.path.relpath(each, view.root) if os.path.isabs(each) else each for each in _listed(files)]
    return Filters(kinds=wanted, author=author.strip(), since=since, until=until, files=paths, superseded=superseded)


def find(
    view: View, text: str, wanted: Filters, limit: int, progress: Progress | None = None, *, counted: bool = True
) -> list[Hit]:
    """Best first. With filters and no text, newest first. A memory that is found counts as used, if `counted`."""
    if not 1 <= limit <= MOST_RESULTS:
        raise BadInput(f"The number of results must be from 1 to {MOST_RESULTS:,}.", "Try -k 10.")
    if len(text) > LONGEST_QUERY:
        raise BadInput(f"A query is at most {LONGEST_QUERY:,} characters.", "A few distinctive words work best.")
    if not (text.strip() or wanted.kinds or wanted.author or wanted.since or wanted.until or wanted.files):
        raise BadInput("There is nothing to search for.", 'Give some words, as in `ox query "printer retries"`.')
    try:
        with Searcher(view, SOURCES, progress=progress) as library:
            if text.strip():
                hits = library.search(text, wanted, limit)
            else:
                hits = ranking.ordered(library.each(lambda each: each.newest(wanted, 2 * limit)))
    except sqlite3.Error as error:
        folder = os.path.dirname(index.location(view.repos[0]))
        raise OxError(
            f"The search index cannot be used: {error}.", f"Check the space and rights in {folder}."
        ) from None
    freshness.count_and_check(view, best := ranking.distinct(hits, limit), counted=counted)
    return best
