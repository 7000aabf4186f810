"""Keeps large caches out of requests: a thread builds them, while the page says so and shows how far it is.

It also keeps what a page worked out from all the records, until a repository changes.
"""

import math
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

from starlette.responses import Response

from cli.ui.recent import Recent
from cli.ui.request import Page, Visit
from core import clock
from core.errors import OxError
from core.repo.snapshot import Snapshot
from core.search.searcher import Progress, Searcher
from core.workspace import cache
from core.workspace.scope import View
from core.workspace.workspace import Workspace
from flows.corrections import disputes
from recall import project_docs, query
from recall.record_types import SOURCES
from teamctx.distill import cache as distilled

T = TypeVar("T")
_FEW_RECORDS = 200  # a request catches up on so many itself
_PATIENCE = 0.7  # seconds that a request waits for a build before it says so
_TRUSTED_SECONDS = 5  # after a build, in which its cache counts as ready even if it could not be stored


@dataclass(frozen=True)
class Cache:
    doing: str
    is_ready: Callable[[Workspace], bool] = field(compare=False)
    build: Callable[[Workspace, Progress], object] = field(compare=False)
    question: Hashable = None  # tells apart those that are built the same way


def _view(here: Workspace) -> View:
    try:
        return cache.of_workspace(here)
    except OxError:  # a fault in the settings is for the pages that need them to report
        return View(here.key, str(here.root), cache.repos_of(here), {}, here.author.name)


def _index_is_ready(here: Workspace) -> bool:
    with Searcher(_view(here), SOURCES, most=_FEW_RECORDS) as searcher:
        project_docs.add_to(searcher)
        return not searcher.behind


def _build_index(here: Workspace, progress: Progress) -> None:
    query.update_index(_view(here), False, progress)


def _compare_observations(here: Workspace, progress: Progress) -> None:
    team = here.checkout("team")
    with distilled.at(team, Snapshot.of(team).commit, progress):
        pass


INDEX = Cache("Building the search index", _index_is_ready, _build_index)
OBSERVATIONS = Cache("Comparing the team's observations", disputes.are_ready, _compare_observations)


class Build(threading.Thread):
    def __init__(self, wanted: Cache, here: Workspace) -> None:
        super().__init__(daemon=True)
        self.wanted = wanted
        self.here = here
        self.progress = ""
        self.has_ended = threading.Event()
        self.trusted_until = math.inf

    def run(self) -> None:
        try:
            with suppress(OxError, OSError, sqlite3.Error):  # the page meets it again, and reports it
                self.wanted.build(self.here, self._report)
        finally:
            self.trusted_until = time.monotonic() + _TRUSTED_SECONDS
            self.has_ended.set()

    def _report(self, progress: str) -> None:
        self.progress = progress

    @property
    def steps(self) -> list[int]:
        """How many are done and how many there are, where that is known."""
        found = re.search(r"(\d+) of (\d+)", self.progress.replace(",", ""))
        return [int(each) for each in found.groups()] if found else []


_BUILDS = Recent[Build](100)
_RESULTS = Recent[Any](100)


def running_build(here: Workspace, wanted: Cache) -> Build | None:
    """Starts the build if one is needed. None once the cache can be used."""
    key = (here.root, wanted)
    build = _BUILDS.get(key)
    if build and build.trusted_until < time.monotonic():
        _BUILDS.drop(key)
        build = None
    if build is None:
        if wanted.is_ready(here):
            return None
        new = Build(wanted, here)
        build = _BUILDS.add(key, new)
        if build is new:
            build.start()
    if not build.has_ended.wait(_PATIENCE):
        return build
    _BUILDS.drop(key)
    return None


def waiting_page(visit: Visit, wanted: Cache) -> Response | None:
    """None when there is nothing to wait for. A form that was posted is never put off."""
    build = running_build(visit.here, wanted) if visit.request.method != "POST" else None
    if build is None:
        return None
    page = visit.page("waiting.html", status=202, build=build)
    page.headers["Refresh"] = "1"
    return page


def requiring(wanted: Cache, page: Page) -> Page:
    @wraps(page)
    def when_ready(visit: Visit) -> Response:
        return waiting_page(visit, wanted) or page(visit)

    return when_ready


def commits(here: Workspace) -> Hashable:
    return tuple((repo.path, repo.head()) for repo in cache.repos_of(here))


def _key(here: Workspace, question: Hashable) -> Hashable:
    return here.key, here.author.name, commits(here), clock.stamp()[:13], question


def cached(here: Workspace, question: Hashable, work_out: Callable[[], T]) -> T:
    """For what depends only on the repositories' commits and the hour. The caller must not change the result."""
    key = _key(here, question)
    result: T | None = _RESULTS.get(key)
    if result is None:
        result = work_out()
        _RESULTS.add(key, result)
    return result


def of_result(doing: str, question: Hashable, work_out: Callable[[], object]) -> Cache:
    """For `waiting_page`, where `cached` may take seconds."""
    return Cache(
        doing,
        is_ready=lambda here: _RESULTS.get(_key(here, question)) is not None,
        build=lambda here, _: cached(here, question, work_out),
        question=question,
    )
