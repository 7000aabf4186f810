"""SQLite files that are caches. One that is damaged is built again, and one that cannot be written is done without."""

import os
import sqlite3
from collections.abc import Callable

from core.workspace import cache, disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

IN_MEMORY = ":memory:"
AMONG = "IN (SELECT value FROM json_each(?))"  # takes a list of any length, as JSON
_BUSY = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_INTERRUPT", "SQLITE_NOMEM")


def connect(path: str, version: int, schema: str, wait: float, *, wal: bool = True) -> sqlite3.Connection:
    """Creates the tables of a new file. Raises DatabaseError when the file is corrupt or of another version.

    Two processes may create them at once, so `schema` must say IF NOT EXISTS.
    """
    db = sqlite3.connect(path, timeout=wait, isolation_level=None)
    # Python handles a signal only between its own steps, so a long query must give it some.
    db.set_progress_handler(lambda: 0, 20_000)
    (stored_version,) = db.execute("PRAGMA user_version").fetchone()
    if stored_version == 0:
        db.executescript(f"""
            PRAGMA synchronous = OFF; PRAGMA journal_mode = {journal_mode(path) if wal else "DELETE"};
            BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT;
        """)
    elif stored_version != version:
        db.close()
        raise sqlite3.DatabaseError("the cache is from another version")
    return db


def journal_mode(path: str) -> str:
    """WAL needs memory that all users of the file share, and machines that share a network disk have none."""
    if path == IN_MEMORY:
        return "MEMORY"
    return "DELETE" if disk.is_shared(path) else "WAL"


def open_or_rebuild(name: str, open_at: "Callable[[str], T]") -> "T":
    """Calls `open_at` with the cache's path, then with a new file there, then with IN_MEMORY, until it succeeds.

    `name` is the file's path inside the cache folder. An error that `is_busy` is raised at once.
    """
    path = cache.writable_file(name)
    for attempt in (path, path) if path else ():
        try:
            return open_at(attempt)
        except sqlite3.DatabaseError as error:
            if is_busy(error):
                raise
            delete(name)
    return open_at(IN_MEMORY)


def delete(name: str) -> None:
    for path in cache.places(name):
        for ending in ("", "-wal", "-shm"):
            try:  # noqa: SIM105 (the hooks do not load contextlib)
                os.unlink(path + ending)
            except OSError:
                pass


def is_busy(error: sqlite3.DatabaseError) -> bool:
    """Whether it comes from a lock or a deadline, which a new file would not help."""
    return getattr(error, "sqlite_errorname", "").startswith(_BUSY)
