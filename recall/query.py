"""A search as a person or an agent asks for it."""

import sqlite3
from collections.abc import Sequence

from core import strings
from core.errors import BadInput, OxError
from core.search import index, ranking, recency
from core.search.index import Filters
from core.search.meaning import use as meaning
from core.search.ranking import Hit
from core.search.searcher import CANDIDATES, Progress, Searcher
from core.workspace.scope import CODE, View
from recall import project_docs
from recall.record_types import KINDS, SOURCES
from teamctx.memories import freshness

MOST_RESULTS = 1000
LONGEST_QUERY = 10_000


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
    wanted = [kind.lower() for kind in strings.split_commas(*kinds)]
    for kind in wanted:
        if kind not in KINDS:
            raise BadInput(f"There is no kind {kind!r}.", f"Choose from {', '.join(KINDS)}.")
    if since or until:
        from core import dates

        since = dates.bound(since, "--since") if since else ""
        until = dates.bound(until, "--until", end=True) if until else ""
    paths = []
    if files:
        from pathlib import Path

        from core.workspace import locate

        paths = [locate.in_project(each, Path(view.root)) for each in strings.split_commas(*files)]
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
        with Searcher(view, SOURCES, progress=progress) as searcher:
            project_docs.add_to(searcher)
            if text.strip():
                hits = searcher.search(text, wanted, limit)
                hits = meaning.ranked(searcher, text, hits, wanted, max(CANDIDATES, 2 * limit))
            else:
                hits = ranking.ordered(searcher.each(lambda each: each.newest(wanted, 2 * limit)))
    except sqlite3.Error as error:
        raise OxError(f"The search index cannot be used: {error}.", "Try again, or run `ox index --rebuild`.") from None
    best = ranking.distinct(hits, limit)
    freshness.count_and_check(view, best, counted=counted)
    recency.mark([hit.document for hit in best])
    return best


def update_index(view: View, rebuild: bool, progress: Progress | None = None) -> dict[str, int]:
    """Returns the number of passages in each kind of repository."""
    if rebuild:
        for repo in (*view.repos, project_docs.repo_of(view)):
            index.delete(repo)
    with Searcher(view, SOURCES, progress=progress) as searcher:
        for each in searcher.indexes:
            each.conditions(Filters())  # renews what is cached about merged branches
        project_docs.add_to(searcher)
        sizes = {each.repo.kind: each.size()[0] for each in searcher.indexes}
    return {kind: size for kind, size in sizes.items() if size or kind != CODE}


def embed(view: View, progress: Progress | None = None, *, seconds: float | None = None) -> int:
    """Gives each passage its vector, where search by meaning works. See `meaning.embed_all`."""
    if not meaning.is_on(view):
        return 0
    with Searcher(view, SOURCES) as searcher:
        project_docs.add_to(searcher)
        try:
            return meaning.embed_all(searcher, progress, seconds=seconds)
        except sqlite3.Error as error:
            raise OxError(f"The vectors cannot be stored: {error}.", "Try again: what is done is kept.") from None
