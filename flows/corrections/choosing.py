"""Chooses the observations that a retraction is about: by id, by session, or by author and time."""

import sqlite3
from collections.abc import Collection, Sequence

from core.errors import BadInput
from core.search import standing
from core.workspace.workspace import Workspace
from ledger.sessions import lookup
from teamctx.distill import cache, selection
from teamctx.distill.selection import Fact


def sessions(here: Workspace) -> set[str]:
    """The ids of the sessions that observations name."""
    with cache.current(here.checkout("team")) as db:
        return selection.sessions(db)


def of_session(here: Workspace, names: Collection[str], recorded: lookup.Found | None) -> list[Fact]:
    """The observations that name the session or that its recorded commands put, apart from retracted ones."""
    with cache.current(here.checkout("team")) as db:
        return _not_retracted(db, _find_by_session(here, db, names, recorded))


def _find_by_session(
    here: Workspace, db: sqlite3.Connection, names: Collection[str], recorded: lookup.Found | None
) -> list[Fact]:
    found = selection.of_sessions(db, names)
    if recorded:
        session = recorded.session
        commands = [
            each.text for each in recorded.entries() or () if each.type == "command" and "memory put" in each.text
        ]
        for fact in selection.without_session(db, here.key, session.started):
            if fact.who.startswith(session.author) and any(fact.text in command for command in commands):
                found.append(fact)
    return found


def _not_retracted(db: sqlite3.Connection, facts: Sequence[Fact]) -> list[Fact]:
    """A replaced one stays, so that retracting its successor does not bring it back."""
    effects = standing.read(db, (each.id for each in facts))
    retracted = {each.id for each in effects if each.how in (standing.RETRACTED, standing.LOST)}
    return selection.with_ids(db, {each.id for each in facts} - retracted, table="facts")


def by_id_or_author(
    here: Workspace, ids: Sequence[str] = (), author: str = "", since: str = "", until: str = ""
) -> list[Fact]:
    """Returns the matching observations that are not yet retracted. `since` and `until` are stamps."""
    selectors = [each for each in (ids, author) if each]
    times_fit = bool(since) if author else not (since or until)
    if len(selectors) != 1 or not times_fit:
        raise BadInput("Say what to retract.", "Give ids, or --session ID, or --author NAME with --since TIME.")
    with cache.current(here.checkout("team")) as db:
        if ids:
            found = [each for typed in ids for each in selection.by_typed_id(db, typed)]
        else:
            recent = selection.between(db, since, until)
            found = [each for each in recent if each.who.casefold() == author.strip().casefold()]
        if not found:
            raise BadInput("No observation matches that.", "Nothing was changed. `ox query --since 1d` lists some.")
        return _not_retracted(db, found)
