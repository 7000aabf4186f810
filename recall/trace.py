"""Observations by where they came from: tracing a summary's line, retracting, and settling disputes."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from core import text
from core.errors import BadInput
from core.repo.snapshot import Snapshot
from core.search import marks
from core.search.disputes import Wording
from core.workspace.workspace import Workspace
from ledger.sessions import lookup
from teamctx import rulings
from teamctx.distill import block, cache, selection
from teamctx.distill.selection import Dispute, Fact
from teamctx.rulings import Ruling

_MOST_TRACED = 20


@contextmanager
def _facts(here: Workspace) -> Iterator[sqlite3.Connection]:
    checkout = here.checkout("team")
    with cache.at(checkout, Snapshot.of(checkout).commit) as db:
        yield db


@dataclass(frozen=True)
class Trace:
    path: str
    line: str
    facts: list[Fact]
    retracted: set[str]


def sources(here: Workspace, ids: Sequence[str]) -> tuple[list[Fact], set[str]]:
    """The observations with these ids, and which of them are retracted."""
    with _facts(here) as db:
        found = selection.facts(db, f"id {cache.AMONG}", json.dumps(list(ids)), table="facts")
        live = selection.facts(db, f"id {cache.AMONG}", json.dumps(list(ids)))
    return found, {each.id for each in found} - {each.id for each in live}


def why(here: Workspace, typed: str) -> list[Trace]:
    """The distilled lines that hold this text, or failing that all of its words. MEMORY.md first, then the newest."""
    wanted = " ".join(marks.stripped(typed).split()).lstrip(">-* ").casefold()
    if not wanted:
        raise BadInput("There is no text to trace.", 'Give part of a line: ox memory why "eight connections"')
    snapshot, stems = Snapshot.of(here.checkout("team")), set(Wording(wanted).stems)
    pages = [(block.PATH, snapshot.read(block.PATH) or b"")]
    pages += [each for f in ("monthly", "weekly", "daily") for each in reversed(list(snapshot.files(f"memory/{f}")))]
    lines = [(path, line) for path, data in pages for line in text.leniently(data).split("\n") if marks.cited(line)]
    found = [each for each in lines if wanted in marks.stripped(each[1]).casefold()]
    found = found or [each for each in lines if stems and stems <= set(Wording(marks.stripped(each[1])).stems)]
    return [
        Trace(path, marks.stripped(line).strip().removeprefix("- "), *sources(here, marks.cited(line)))
        for path, line in found[:_MOST_TRACED]
    ]


def _named(db: sqlite3.Connection, typed: str) -> list[Fact]:
    """By id or the end of one. A file's id without a line stands for all that one put recorded."""
    wanted = typed.strip().lower().encode(errors="replace").decode()
    where = "id = ?1 OR (length(?1) >= 6 AND (substr(id, -length(?1)) = ?1 OR instr(id, ?1 || '.')))"
    found = selection.facts(db, where, wanted, table="facts")
    if not found:
        raise BadInput(f"There is no observation {typed!r}.", "Nothing was changed. `ox query` shows ids.")
    if len({each.path for each in found}) > 1:
        raise BadInput(f"{typed!r} fits more than one observation.", "Give more of the id.")
    return found


def _of_session(here: Workspace, db: sqlite3.Connection, typed: str) -> list[Fact]:
    """Those that name the session, and those that its recorded commands put."""
    names, put = {typed.strip()}, []
    with suppress(BadInput):
        found = lookup.find(here, typed)
        names |= {found.session.id, found.session.name, found.session.native}
        commands = [each.text for each in found.entries() or () if each.type == "command" and "memory put" in each.text]
        around = selection.facts(db, "time >= ? AND project = ? AND session = ''", found.session.started, here.key)
        put = [
            each
            for each in around
            if each.who.startswith(found.session.author) and any(each.text in c for c in commands)
        ]
    listed = json.dumps(list(filter(None, names)))
    return selection.facts(db, f"session {cache.AMONG} OR source {cache.AMONG}", listed, listed) + put


def chosen(
    here: Workspace, ids: Sequence[str] = (), session: str = "", author: str = "", since: str = "", until: str = ""
) -> list[Fact]:
    """What `retract` would take. `since` and `until` are stamps."""
    if sum(map(bool, (ids, session, author))) != 1 or bool(author) != bool(since) or (until and not author):
        raise BadInput("Say what to retract.", "Give ids, or --session ID, or --author NAME with --since TIME.")
    with _facts(here) as db:
        if ids:
            found = [each for typed in ids for each in _named(db, typed)]
        elif session:
            found = _of_session(here, db, session)
        else:
            recent = selection.facts(db, "time BETWEEN ? AND ?", since, until or "9")
            found = [each for each in recent if each.who.casefold() == author.strip().casefold()]
        if not found:
            raise BadInput("No observation matches that.", "Nothing was changed. `ox query --since 1d` lists some.")
        return selection.facts(db, f"id {cache.AMONG}", json.dumps([each.id for each in found]))


def retract(here: Workspace, facts: Sequence[Fact], reason: str = "") -> None:
    if facts:
        rulings.record(here.open("team"), Ruling(tuple(each.id for each in facts), (), reason), here.author)


def disputes(here: Workspace) -> list[Dispute]:
    """The open ones, newest first."""
    with _facts(here) as db:
        return [selection.dispute(db, each) for each in selection.quarrels(db)]


def settle(here: Workspace, typed: str, *, both: bool, reason: str = "") -> list[Fact]:
    """The named observation is right and its rivals are retracted, or with `both` all stand. Returns the retracted."""
    with _facts(here) as db:
        keys = {each.key for each in _named(db, typed)}
        quarrels = [each for each in selection.quarrels(db) if keys & set(each.keys)]
        sides = selection.dispute(db, quarrels[0]) if len(quarrels) == 1 else ()
    if not sides:
        raise BadInput(f"{typed!r} is not one side of an open dispute.", "`ox memory disputes` lists them.")
    every = [each for side in sides for each in side.facts]
    wrong = [] if both else [each for side in sides if not keys & {f.key for f in side.facts} for each in side.facts]
    compatible = tuple({each.key: each.id for each in every}.values()) if both else ()
    rulings.record(here.open("team"), Ruling(tuple(each.id for each in wrong), compatible, reason), here.author)
    return wrong
