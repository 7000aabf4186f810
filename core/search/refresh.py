"""Keeps a checkout's search index caught up after a write or a sync, so that a hook seldom has to."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress

from core.errors import OxError
from core.repo.checkout import Checkout
from core.search import database, index
from core.search.document import Source
from core.search.searcher import Progress, Searcher
from core.workspace import cache
from core.workspace.scope import Repo, View


def catch_up(checkout: Checkout, sources: Sequence[Source], progress: Progress | None = None) -> None:
    """A cache must never fail the job that it follows, so trouble is left for the next query to report."""
    repo = cache.repo_of(checkout)
    if index.location(repo) != database.IN_MEMORY:
        with suppress(OxError, OSError, sqlite3.Error):
            Searcher(View("", "", [repo], {}), sources, progress=progress).close()


def read_again(checkout: Checkout, sources: Sequence[Source], paths: Iterable[str]) -> None:
    from core.repo.snapshot import Snapshot
    from core.search import indexer

    snapshot = Snapshot.of(checkout)
    blobs = {path: entry.id for path in paths if (entry := snapshot.entry(path))}
    with (
        suppress(OxError, OSError, sqlite3.Error),
        Searcher(View("", "", [cache.repo_of(checkout)], {}), sources) as searcher,
    ):
        for each in searcher.indexes:
            indexer.read_again(each, sources, blobs)


def delete_index(checkout: Checkout) -> None:
    """For after a purge, since the words of a removed passage may linger in the file."""
    delete_caches(cache.repo_of(checkout))


def delete_caches(repo: Repo) -> None:
    """Deletes its index and its vectors."""
    import shutil

    index.delete(repo)
    for folder in cache.places(index.vectors_name(repo)):
        shutil.rmtree(folder, ignore_errors=True)
