"""Traces a distilled line to its observations, retracts observations, and settles disputes."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from core import text
from core.errors import BadInput
from core.repo.snapshot import Snapshot
from core.search import marks, standing
from core.search.disputes import take_the_same_side
from core.search.english import Wording
from core.search.standing import Effect
from core.workspace.workspace import Workspace
from ledger.sessions import lookup
from teamctx import rulings
from teamctx.distill import block, cache, selection
from teamctx.distill.selection import Dispute, Fact
from teamctx.rulings import Ruling

_MOST_TRACED = 20


@contextmanager
def _open_cache(here: Workspace) -> Iterator[sqlite3.Connection]:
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
    with _open_cache(here) as db:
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
    with _open_cache(here) as db:  # once for all lines, since a read-only cache is built anew each time
        return [Trace(path, marks.statement(line), *_find_sources(db, marks.cited(line))) for path, line in found]


def _distilled_lines(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    pages = [(block.PATH, snapshot.read(block.PATH) or b"")]
    for folder in ("monthly", "weekly", "daily"):
        pages += reversed(list(snapshot.files(f"memory/{folder}")))
    return ((path, line) for path, data in pages for line in text.leniently(data).split("\n") if marks.cited(line))


def _find_by_id(db: sqlite3.Connection, typed: str) -> list[Fact]:
    """Takes an id or the end of one. A file's id without a line stands for all that one put recorded."""
    wanted = typed.strip().lower().encode(errors="replace").decode()
    where = "id = ?1 OR (length(?1) >= 6 AND (substr(id, -length(?1)) = ?1 OR instr(id, ?1 || '.')))"
    found = selection.facts(db, where, wanted, table="facts")
    if not found:
        raise BadInput(f"There is no observation {typed!r}.", "Nothing was changed. `ox query` shows ids.")
    if len({each.path for each in found}) > 1:
        raise BadInput(f"{typed!r} fits more than one observation.", "Give more of the id.")
    return found


def sessions(here: Workspace) -> set[str]:
    """The ids of the sessions that observations name."""
    with _open_cache(here) as db:
        return {name for (name,) in db.execute("SELECT DISTINCT session FROM facts WHERE session != ''")}


def of_session(here: Workspace, names: Collection[str], recorded: lookup.Found | None) -> list[Fact]:
    """The observations that name the session or that its recorded commands put, apart from retracted ones."""
    with _open_cache(here) as db:
        return _not_retracted(db, _find_by_session(here, db, names, recorded))


def _find_by_session(
    here: Workspace, db: sqlite3.Connection, names: Collection[str], recorded: lookup.Found | None
) -> list[Fact]:
    listed = json.dumps(list(filter(None, names)))
    found = selection.facts(db, f"session {cache.AMONG} OR source {cache.AMONG}", listed, listed, table="facts")
    if recorded:
        session = recorded.session
        commands = [
            each.text for each in recorded.entries() or () if each.type == "command" and "memory put" in each.text
        ]
        for fact in selection.facts(db, "time >= ? AND project = ? AND session = ''", session.started, here.key):
            if fact.who.startswith(session.author) and any(fact.text in command for command in commands):
                found.append(fact)
    return found


def _not_retracted(db: sqlite3.Connection, facts: Sequence[Fact]) -> list[Fact]:
    """A replaced one stays, so that retracting its successor does not bring it back."""
    effects = standing.read(db, (each.id for each in facts))
    retracted = {each.id for each in effects if each.how in (standing.RETRACTED, standing.LOST)}
    return selection.with_ids(db, {each.id for each in facts} - retracted, table="facts")


def select_for_retraction(
    here: Workspace, ids: Sequence[str] = (), author: str = "", since: str = "", until: str = ""
) -> list[Fact]:
    """Returns the matching observations that are not yet retracted. `since` and `until` are stamps."""
    selectors = [each for each in (ids, author) if each]
    times_fit = bool(since) if author else not (since or until)
    if len(selectors) != 1 or not times_fit:
        raise BadInput("Say what to retract.", "Give ids, or --session ID, or --author NAME with --since TIME.")
    with _open_cache(here) as db:
        if ids:
            found = [each for typed in ids for each in _find_by_id(db, typed)]
        else:
            recent = selection.facts(db, "time BETWEEN ? AND ?", since, until or "9", table="facts")  # "9" sorts last
            found = [each for each in recent if each.who.casefold() == author.strip().casefold()]
        if not found:
            raise BadInput("No observation matches that.", "Nothing was changed. `ox query --since 1d` lists some.")
        return _not_retracted(db, found)


def disputes(here: Workspace) -> list[Dispute]:
    """Returns the open disputes, newest first."""
    with _open_cache(here) as db:
        return [selection.sides(db, each) for each in selection.open_disputes(db)]


def disputes_are_ready(here: Workspace) -> bool:
    """False while listing them would first have to compare thousands of observations."""
    return cache.is_near(here.checkout("team"))


def settle(here: Workspace, typed: str, *, both: bool, reason: str = "") -> list[Fact]:
    """Keeps the named observation and retracts its rivals, or with `both` keeps all. Returns the retracted ones."""
    with _open_cache(here) as db:
        keys = {each.key for each in _find_by_id(db, typed)}
        matching = [each for each in selection.open_disputes(db) if keys.intersection(each.keys)]
        if len(matching) != 1:
            raise BadInput(f"{typed!r} is not one side of an open dispute.", "`ox memory disputes` lists them.")
        sides = selection.sides(db, matching[0])
        # A dispute that was settled two ways is open again, and this ruling overrules both.
        earlier = standing.read(db, (name for side in sides for name in side.ids), "effects")
    undoes = rulings.undoing(each for each in earlier if each.how in (standing.LOST, standing.REPLACED))
    if both:
        ruling = Ruling((), tuple(side.ids[-1] for side in sides), reason, undoes=undoes)
        rulings.record(here.open("team"), ruling, here.author)
        return []
    # A dispute may list one claim in two wordings, and then both are right.
    right = [Wording(side.first.text) for side in sides if side.first.key in keys]
    wrong: list[Fact] = []
    for side in sides:
        if not any(take_the_same_side(each, Wording(side.first.text)) for each in right):
            wrong += side.facts
    retracts = tuple(each.id for each in wrong)
    keeps = tuple(name for side in sides for name in side.ids if name not in retracts)
    rulings.record(here.open("team"), Ruling(retracts, (), reason, keeps, undoes=undoes), here.author)
    return wrong


def reopen(here: Workspace, sides: Dispute) -> None:
    """Takes back the ruling that let all these sides stand."""
    keys = {side.first.key for side in sides}
    with _open_cache(here) as db:
        covering = {path: named for path, named in selection.compatible(db).items() if keys <= set(named.values())}
    effects = [Effect(name, "compatible", "", path) for path, named in covering.items() for name in named]
    if effects:
        rulings.record(here.open("team"), Ruling(undoes=rulings.undoing(effects)), here.author, "reopen: a dispute")
