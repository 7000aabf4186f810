"""How often each curated record is read and found on this machine. It is machine state, so reading never commits.

Counting is a nicety, so a busy or damaged file costs a count and never a search.
"""

import json
import math
import os
import sqlite3
from collections.abc import Collection, Sequence

from core import clock, folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS usage (
        id PRIMARY KEY, seen, used DEFAULT '', reads DEFAULT 0, finds DEFAULT 0
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS listed (id PRIMARY KEY, times) WITHOUT ROWID;
"""


class Use:
    def __init__(self, seen: str = "", used: str = "", reads: int = 0, finds: int = 0) -> None:
        self.seen = seen  # when this machine first met the record
        self.used = used  # when it was last read or found
        self.reads = reads
        self.finds = finds

    @property
    def lift(self) -> float:
        """A factor for its rank, small enough that habit never outweighs a better match."""
        return min(1 + 0.05 * math.log1p(self.reads + self.finds / 4), 1.25)


def _run(sql: str, values: Sequence[object] = ()) -> "list[Any]":
    path = os.path.join(folders.named("state"), "usage.sqlite")
    try:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        db = sqlite3.connect(path, timeout=0.05, isolation_level=None)
        try:
            db.executescript(_SCHEMA)
            return db.execute(sql, values).fetchall()
        finally:
            db.close()
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            os.replace(path, path + ".damaged")
        return []


def of(ids: Collection[str] | None = None) -> dict[str, Use]:
    """Those that this machine has seen; with no `ids`, all."""
    if ids is None:
        rows = _run("SELECT * FROM usage")
    else:
        rows = _run("SELECT * FROM usage WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(list(ids))])
    return {row[0]: Use(*row[1:]) for row in rows}


def weights() -> dict[str, int]:
    """How much each has been used, for those that have been."""
    return dict(_run("SELECT id, 4 * reads + finds FROM usage WHERE used != ''"))


def idle(ids: Sequence[str], since: str) -> set[str]:
    """Those that were neither first seen nor used since then. Any that are new here count as seen now."""
    if not ids:
        return set()
    last = dict(_run("SELECT id, max(seen, used) FROM usage"))
    new = [each for each in ids if each not in last]
    if new:
        insert = "INSERT OR IGNORE INTO usage (id, seen) SELECT value, ? FROM json_each(?)"
        _run(insert, [clock.stamp(), json.dumps(new)])
    return {each for each in ids if last.get(each, since) < since}


def count(ids: Collection[str], *, read: bool) -> None:
    """Counts one read of each, or else one find."""
    if ids:
        _run(
            """INSERT INTO usage SELECT value, ?1, ?1, ?2, 1 - ?2 FROM json_each(?3) WHERE true
            ON CONFLICT DO UPDATE SET used = ?1, reads = reads + ?2, finds = finds + 1 - ?2""",
            [clock.stamp(), int(read), json.dumps(list(ids))],
        )


def count_listed(ids: Collection[str]) -> None:
    """Being listed at a session's start is no use, so it neither lifts a rank nor keeps a memory from fading."""
    if ids:
        upsert = """INSERT INTO listed SELECT value, 1 FROM json_each(?) WHERE true
            ON CONFLICT DO UPDATE SET times = times + 1"""
        _run(upsert, [json.dumps(list(ids))])


def given() -> dict[str, int]:
    """How often each was listed, offered, found or read."""
    both = "SELECT id, reads + finds AS times FROM usage WHERE used != '' UNION ALL SELECT id, times FROM listed"
    return dict(_run(f"SELECT id, sum(times) FROM ({both}) GROUP BY id"))
