"""The timer as a launchd agent. It has run against a stand-in for launchctl only, never on macOS."""

import os
import plistlib
import time
from pathlib import Path

from core import durable
from flows.timer.job import Job
from flows.timer.scheduler import Entries, call, check_call, failure, read_files, succeeds

PROGRAM = "launchctl"
_LABEL = "local.ox.sync"
_SECONDS_TO_GO = 15


def _file() -> Path:
    return Path.home() / "Library/LaunchAgents" / f"{_LABEL}.plist"


def _domain() -> str:
    return f"gui/{os.getuid()}"


def running() -> bool:
    return succeeds(PROGRAM, "print", _domain())


def fit(minutes: int) -> int:
    return minutes


def render(job: Job) -> Entries:
    agent = {
        "Label": _LABEL,
        "ProgramArguments": job.arguments(),
        "EnvironmentVariables": job.environment,
        "StartInterval": job.minutes * 60,
        "RunAtLoad": True,
        "ProcessType": "Background",
    }
    return {str(_file()): plistlib.dumps(agent).decode()}


def read() -> Entries:
    return read_files([_file()])


def active() -> bool:
    return succeeds(PROGRAM, "print", f"{_domain()}/{_LABEL}")


def install(entries: Entries) -> None:
    check_call(PROGRAM, "print", _domain())
    remove()
    durable.write(_file(), entries[str(_file())].encode(), 0o644)
    succeeds(PROGRAM, "enable", f"{_domain()}/{_LABEL}")  # one that was once disabled stays so
    # `bootout` returns before the old job has gone, and until it has, launchd refuses the new one.
    deadline = time.monotonic() + _SECONDS_TO_GO
    while (done := call(PROGRAM, "bootstrap", _domain(), str(_file()))).returncode:
        if time.monotonic() > deadline:
            raise failure(done)
        time.sleep(0.25)


def remove() -> None:
    succeeds(PROGRAM, "bootout", f"{_domain()}/{_LABEL}")
    _file().unlink(missing_ok=True)
