"""Locks between ox's processes. The system holds them, so one whose holder died is free at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.errors import OxError


class Busy(OxError):
    """Someone else is at work here. What waits for them is safe."""


@contextmanager
def held(path: Path, seconds: float) -> Iterator[None]:
    import filelock

    lock = filelock.FileLock(path)
    try:
        lock.acquire(timeout=seconds, poll_interval=0.02)
    except filelock.Timeout:
        raise Busy(f"Another ox process holds {path}.", "Nothing is lost. Try again in a moment.") from None
    try:
        yield
    finally:
        lock.release()
