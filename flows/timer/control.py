"""Installs, inspects and removes the user's one timer, whichever scheduler holds it.

The scheduler is the truth about whether there is a timer. A file in the state folder records what was
installed, so that a stale timer can be noticed without parsing units and crontabs.
"""

import os
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from core import durable, folders
from core.errors import BadInput, OxError
from flows.timer import cron, job, launchd, model, systemd
from flows.timer.job import Job
from flows.timer.scheduler import Entries, Scheduler, succeeds

# The best comes first.
SCHEDULERS: dict[str, Scheduler] = {"launchd": launchd, "systemd": systemd, "cron": cron}
_REINSTALL = "Run `ox timer install` again."


@dataclass(frozen=True)
class Timer:
    """A job, and the entries that make one scheduler run it."""

    scheduler: str
    job: Job
    entries: Entries


@dataclass(frozen=True)
class Status:
    installed: bool
    scheduler: str | None = None
    minutes: int | None = None
    problems: tuple[str, ...] = ()  # each ends with its remedy
    model: str | None = None  # what its syncs may ask to merge a ledger's conflicts


def plan(minutes: int, name: str | None = None) -> Timer:
    """Returns the timer to install: with the named scheduler, else the best that runs here, else cron."""
    if name is None:
        running = (known for known, each in SCHEDULERS.items() if shutil.which(each.PROGRAM) and each.running())
        name = next(running, "cron")
    if name not in SCHEDULERS:
        raise BadInput(f"There is no scheduler named {name}.", f"Choose from {', '.join(SCHEDULERS)}.")
    scheduler = SCHEDULERS[name]
    task = job.current(scheduler.fit(minutes))
    if name == "launchd" and job.is_launchds(task.environment.get("SSH_AUTH_SOCK", "")):
        del task.environment["SSH_AUTH_SOCK"]
    return Timer(name, task, scheduler.render(task))


def install(minutes: int, name: str | None = None) -> Timer:
    """Replaces any earlier timer. A scheduler that was asked for by name need not be running yet."""
    wanted = plan(minutes, name)
    scheduler = SCHEDULERS[wanted.scheduler]
    if name is None and not scheduler.running():
        raise OxError(
            "No scheduler is running here (launchd, a systemd user session or cron), so no timer would fire.",
            "Run `ox daemon` instead, or start cron and try again.",
        )
    earlier = _installed()
    try:
        scheduler.install(wanted.entries)
    except OxError:
        if wanted.scheduler not in earlier and _read(wanted.scheduler):
            scheduler.remove()
        raise
    for other in earlier.keys() - {wanted.scheduler}:
        SCHEDULERS[other].remove()
    durable.write_json(_state_file(), asdict(wanted))
    return wanted


def remove() -> list[str]:
    """Returns the schedulers that held a timer."""
    names = list(_installed())
    for name in names:
        SCHEDULERS[name].remove()
    _state_file().unlink(missing_ok=True)
    return names


def status() -> Status:
    recorded = _last_installed()
    try:
        found = _installed()
    except OxError as error:
        return Status(installed=False, problems=(str(error),))
    if not found:
        if recorded is None:
            return Status(installed=False)
        gone = f"The timer has gone from {recorded.scheduler}. {_REINSTALL} Or forget it with `ox timer remove`."
        return Status(installed=False, problems=(gone,))
    name = recorded.scheduler if recorded and recorded.scheduler in found else next(iter(found))
    problems = list(_scheduler_problems(name, found))
    if recorded is None or recorded.entries != found[name]:
        problems.append(f"The timer was edited, or was installed for another OX_HOME. {_REINSTALL}")
        return Status(True, name, None, tuple(problems))
    problems += _job_problems(recorded.job)
    return Status(True, name, recorded.job.minutes, tuple(problems), recorded.job.environment.get(model.VARIABLE))


def _scheduler_problems(name: str, found: dict[str, Entries]) -> Iterator[str]:
    if len(found) > 1:
        yield f"There are timers in {' and '.join(found)}. {_REINSTALL}"
    if not SCHEDULERS[name].running():
        yield f"{name} is not running, so the timer does not fire. Start it, or use `ox daemon`."
    elif not SCHEDULERS[name].active():
        yield f"{name} has the timer switched off. {_REINSTALL}"


def _job_problems(task: Job) -> Iterator[str]:
    missing = [file for file in task.launcher if not os.path.exists(file)]
    if missing:
        yield f"The timer runs {missing[0]}, which is gone. {_REINSTALL}"
    elif not succeeds(*task.launcher, "timer", "--help"):
        yield f"The ox that the timer runs, under {task.launcher[0]}, does not start. {_REINSTALL}"
    if not shutil.which("git", path=task.environment.get("PATH")):
        yield f"git is not on the timer's PATH. {_REINSTALL}"
    problem = model.problem(task.environment)
    if problem:
        yield f"{problem} {_REINSTALL}"
    socket = task.environment.get("SSH_AUTH_SOCK", "")
    if job.agent_is_gone(socket):
        yield f"The timer's SSH agent at {socket} is gone. {_REINSTALL}"


def _installed() -> dict[str, Entries]:
    found = {name: _read(name) for name in SCHEDULERS}
    return {name: entries for name, entries in found.items() if entries}


def _read(name: str) -> Entries:
    try:
        return SCHEDULERS[name].read()
    except OxError:
        # Someone who may not use cron can still have a systemd timer.
        recorded = _last_installed()
        if recorded and recorded.scheduler == name:
            raise
        return {}


def _state_file() -> Path:
    return folders.state() / "timer.json"


def _last_installed() -> Timer | None:
    stored = durable.read_state(_state_file())
    try:
        task = Job(stored["job"]["minutes"], tuple(stored["job"]["launcher"]), dict(stored["job"]["environment"]))
        return Timer(stored["scheduler"], task, stored["entries"])
    except (KeyError, TypeError, ValueError):
        return None
