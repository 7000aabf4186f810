"""Traces a distilled line to its observations."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core import text
from core.errors import BadInput
from core.repo.snapshot import Snapshot
from core.search import marks, standing
from core.search.english import Wording
from core.workspace.workspace import Workspace
from teamctx.distill import block, cache, selection
from teamctx.distill.selection import Fact

_MOST_TRACED = 20


@dataclass(frozen=True)
class Trace:
    path: str
    line: str
    facts: list[Fact]
    retracted: set[str]


def sources(here: Workspace, ids: Sequence[str]) -> tuple[list[Fact], set[str]]:
    """The observations with these ids, and which of them are retracted."""
    with cache.current(here.checkout("team")) as db:
        return _find_sources(db, ids)


def _find_sources(db: sqlite3.Connection, ids: Sequence[str]) -> tuple[list[Fact], set[str]]:
    found = selection.with_ids(db, ids, table="facts")
    return found, {each.id for each in standing.read(db, ids) if each.how in standing.WITHDRAWALS}


def why(here: Workspace, typed: str) -> list[Trace]:
    """The distilled lines that hold this text, or failing that all of its words. MEMORY.md first, then the newest."""
    wanted = " ".join(marks.stripped(typed).split()).lstrip(">-* ").casefold()
    if not wanted:
        raise BadInput("There is no text to trace.", 'Give part of a line: ox memory why "eight connections"')
    lines = list(_distilled_lines(Snapshot.of(here.checkout("team"))))
    found = [(path, line) for path, line in lines if wanted in marks.stripped(line).casefold()]
    stems = set(Wording(wanted).stems)
    if stems and not found:
        found = [(path, line) for path, line in lines if stems.issubset(Wording(marks.stripped(line)).stems)]
    found = found[:_MOST_TRACED]
    if not found:
        return []
    with cache.current(
        here.checkout("team")
    ) as db:  # once for all lines, since a read-only cache is built anew each time
        return [Trace(path, marks.statement(line), *_find_sources(db, marks.cited(line))) for path, line in found]


def _distilled_lines(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    pages = [(block.PATH, snapshot.read(block.PATH) or b"")]
    for folder in ("monthly", "weekly", "daily"):
        pages += reversed(list(snapshot.files(f"memory/{folder}")))
    return ((path, line) for path, data in pages for line in text.leniently(data).split("\n") if marks.cited(line))
