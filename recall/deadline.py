"""Stops a hook that takes too long, and keeps count of how often that happens.

The limit is on ox's own processor time, so that a busy machine still gets its answers. A looser limit on the wall clock
covers waiting for a disk or for git.
"""

import os
import signal
import time
from collections.abc import Callable

from core import folders

LOG = "hooks"
COUNTED_DAYS = 7
_WALL_FACTOR = 10


class _Late(BaseException):
    """It is no Exception, so that nothing on the way takes it for a failure to handle."""


def within(seconds: float, started: float, work: Callable[[], None]) -> str:
    """Runs `work`, and returns the limit that stopped it, if one did. `started` is by `time.monotonic`."""
    wall = _WALL_FACTOR * seconds
    limits: dict[int, str] = {
        signal.SIGPROF: f"{seconds * 1000:.0f} ms of processor time",
        signal.SIGALRM: f"{wall:g} s on the clock",
    }
    passed = []

    def give_up(number: int, _frame: object) -> None:
        passed.append(limits[number])
        raise _Late

    handlers = {number: signal.signal(number, give_up) for number in limits}
    try:
        try:
            # Fire the alarm again and again: SQLite catches the first one and raises its own error.
            signal.setitimer(signal.ITIMER_PROF, seconds, 0.01)
            signal.setitimer(signal.ITIMER_REAL, max(started + wall - time.monotonic(), 1e-5), 0.01)
            work()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_PROF, 0)
    except _Late:
        signal.setitimer(signal.ITIMER_REAL, 0)  # the alarm may have come as the timers were being stopped
        signal.setitimer(signal.ITIMER_PROF, 0)
        return passed[0]
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return ""


def extend(seconds: float) -> None:
    """Gives the work that `within` runs more processor time, for something that it seldom has to do."""
    left, interval = signal.getitimer(signal.ITIMER_PROF)
    if left:
        signal.setitimer(signal.ITIMER_PROF, left + seconds, interval)


def _folder() -> str:
    return os.path.join(folders.named("state"), "hook-runs")


def count_run(gave_up: str) -> None:
    """Adds one byte to the day's file. `gave_up` says why the hook could not finish, and goes to the log."""
    try:
        os.makedirs(_folder(), 0o700, exist_ok=True)
        with open(os.path.join(_folder(), str(int(time.time() // 86400))), "ab") as file:
            file.write(b"!" if gave_up else b".")
    except OSError:
        pass
    if gave_up:
        from core import log

        log.append(LOG, [gave_up])


def rate() -> tuple[int, int]:
    """How many of the last days' runs gave up, and how many there were. It deletes the older days' counts."""
    marks = b""
    for entry in os.scandir(_folder()) if os.path.isdir(_folder()) else ():
        if time.time() - entry.stat().st_mtime > COUNTED_DAYS * 86400:
            os.unlink(entry.path)
        else:
            with open(entry.path, "rb") as file:
                marks += file.read()
    return marks.count(b"!"), len(marks)
