"""Ends a timer's run that hangs. launchd and systemd start no new run while the last one lasts."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from core import log

LONGEST_RUN = 90 * 60  # seconds; more than the hour that one transfer may take
_TO_UNWIND = 10


@contextmanager
def limited() -> Iterator[None]:
    """A signal lets the run stop its git and drop its locks. If it is stuck outside Python, the process is ended."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    done = threading.Event()

    def watch() -> None:
        if done.wait(LONGEST_RUN):
            return
        log.append("sync", [f"The run was stopped after {LONGEST_RUN / 60:.0f} minutes. The next one starts afresh."])
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)
        if not done.wait(_TO_UNWIND):
            os._exit(1)

    def stop(*_: object) -> None:
        raise SystemExit(1)

    previous = signal.signal(signal.SIGUSR1, stop)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        signal.signal(signal.SIGUSR1, previous)
