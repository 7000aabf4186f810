"""The timer as a foreground loop, for machines with no scheduler.

Each sync is a process of its own, as under a scheduler, so one that crashes or leaks does not end the loop.
"""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from core import launch
from flows.timer.job import SYNC

# How long a sync gets before each signal. Together they fit the ten seconds that `docker stop` allows.
_ENDING = ((4, signal.SIGINT), (3, signal.SIGKILL))
_POLL_SECONDS = 0.1


def run(minutes: Callable[[], float], once: bool = False) -> int:
    """Syncs until told to stop, which is exit status 0. With `once`, returns that sync's status."""
    with _stop_signals() as stop:
        while not stop:
            status = _sync(stop)
            if once and not stop:
                return status if status >= 0 else 1
            due = time.monotonic() + minutes() * 60
            while not stop and time.monotonic() < due:
                time.sleep(5 * _POLL_SECONDS)
    return 0


@contextmanager
def _stop_signals() -> Iterator[list[int]]:
    """Yields a list that stays empty until SIGTERM or SIGINT arrives."""
    received: list[int] = []
    with ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGINT):
            previous = signal.signal(number, lambda caught, _: received.append(caught))
            stack.callback(signal.signal, number, previous)
        yield received


def _sync(stop: list[int]) -> int:
    sync = subprocess.Popen([*launch.command(), *SYNC], stdin=subprocess.DEVNULL, start_new_session=True)
    while not stop and sync.poll() is None:
        time.sleep(_POLL_SECONDS)
    for seconds, number in _ENDING:
        with suppress(subprocess.TimeoutExpired):
            return sync.wait(seconds)
        with suppress(ProcessLookupError):
            os.killpg(sync.pid, number)
    return sync.wait()
