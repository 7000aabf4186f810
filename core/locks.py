"""Locks between ox's processes. The system holds them, so one whose holder died is free at once.

A lock is an open file under `flock`, and closing the file releases it. The first release took the same locks through
the filelock package, which also uses `flock`, so the two exclude each other. The prompt hook loads this module.
"""

import fcntl
import os
import time
from io import BufferedWriter

from core.errors import OxError

_POLL_SECONDS = 0.01


class Busy(OxError):
    """Another process holds the lock. Nothing was changed."""


def held(path: str | os.PathLike[str], seconds: float) -> BufferedWriter:
    """Takes the lock for a `with` block, and returns its file, open for appending. Raises Busy after `seconds`."""
    deadline = time.monotonic() + seconds
    while (lock := claim(path)) is None:
        if seconds >= 0 and time.monotonic() >= deadline:  # a negative time means no limit
            raise Busy(f"Another ox process holds {path}.", "Nothing is lost. Try again in a moment.")
        time.sleep(_POLL_SECONDS)
    return lock


def claim(path: str | os.PathLike[str]) -> BufferedWriter | None:
    """Takes the lock if it is free, and returns None if not. Creates the file and its folder."""
    os.makedirs(os.path.dirname(path) or ".", 0o700, exist_ok=True)
    lock = open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, 0o600), "ab")  # noqa: SIM115
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Some versions of filelock delete the file as they release it, and a lock on a deleted file excludes nobody.
        if os.fstat(lock.fileno()).st_nlink:
            return lock
    except BlockingIOError:
        pass
    lock.close()
    return None
