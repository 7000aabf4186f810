"""Keeps the search indexes caught up, so that a hook seldom has to."""

import sqlite3
from contextlib import suppress

from core.errors import OxError
from core.repo.checkout import Checkout
from core.search import index
from core.search.searcher import Library, Progress
from core.workspace.scope import Repo, View


def _repo(checkout: Checkout) -> Repo:
    return Repo(checkout.kind, str(checkout.path), checkout.ref)


def now(checkout: Checkout, progress: Progress | None = None) -> None:
    """A cache must never fail the job that it follows, so trouble is left for the next query to report."""
    with suppress(OxError, OSError, sqlite3.Error):
        Library(View("", "", [_repo(checkout)], {}), progress=progress).close()


def forget(checkout: Checkout) -> None:
    """After a purge, since the words of a removed passage may linger in the file."""
    from teamctx.distill import cache

    index.delete(_repo(checkout))
    cache.delete(checkout)
