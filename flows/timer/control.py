"""Installs, inspects and removes the user's one timer, whichever scheduler holds it.

The scheduler is the truth about whether there is a timer. A note in the state folder remembers what went
into it, so that nobody has to parse units and crontabs to see that it has gone stale.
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
_AGAIN = "Run `ox timer install` again."


@dataclass(frozen=True)
class Plan:
    scheduler: str
    job: Job
    entries: Entries


@dataclass(frozen=True)
class Status:
    installed: bool
    scheduler: str | None = None
    minutes: int | None = None
    problems: tuple[str, ...] = ()  # each ends with the way out
    model: str | None = None  # what its syncs may ask to merge a ledger's conflicts


def plan(minutes: int, name: str | None = None) -> Plan:
    """The timer to install: with the named scheduler, else the best that runs here, else cron."""
    if name is None:
        present = [name for name, each in SCHEDULERS.items() if shutil.which(each.PROGRAM)]
        name = next((name for name in present if SCHEDULERS[name].running()), "cron")
    if name not in SCHEDULERS:
        raise BadInput(f"There is no scheduler named {name}.", f"Choose from {', '.join(SCHEDULERS)}.")
    scheduler = SCHEDULERS[name]
    task = job.current(scheduler.fit(minutes))
    return Plan(name, task, scheduler.render(task))


def install(minutes: int, name: str | None = None) -> Plan:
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
    durable.write_json(_note(), asdict(wanted))
    return wanted


def remove() -> list[str]:
    """Returns the schedulers that held a timer."""
    names = list(_installed())
    for name in names:
        SCHEDULERS[name].remove()
    _note().unlink(missing_ok=True)
    return names


def status() -> Status:
    noted = _noted()
    try:
        found = _installed()
    except OxError as error:
        return Status(False, problems=(str(error),))
    if not found:
        if noted is None:
            return Status(False)
        gone = f"The timer has gone from {noted.scheduler}. {_AGAIN} Or forget it with `ox timer remove`."
        return Status(False, problems=(gone,))
    name = noted.scheduler if noted and noted.scheduler in found else next(iter(found))
    problems = list(_scheduler_problems(name, found))
    if noted is None or noted.entries != found[name]:
        problems.append(f"The timer was edited, or was installed for another OX_HOME. {_AGAIN}")
        return Status(True, name, None, tuple(problems))
    problems += _job_problems(noted.job)
    return Status(True, name, noted.job.minutes, tuple(problems), noted.job.environment.get(model.VARIABLE))


def _scheduler_problems(name: str, found: dict[str, Entries]) -> Iterator[str]:
    if len(found) > 1:
        yield f"There are timers in {' and '.join(found)}. {_AGAIN}"
    if not SCHEDULERS[name].running():
        yield f"{name} is not running, so the timer does not fire. Start it, or use `ox daemon`."
    elif not SCHEDULERS[name].active():
        yield f"{name} has the timer switched off. {_AGAIN}"


def _job_problems(task: Job) -> Iterator[str]:
    if gone := [file for file in task.launcher if not os.path.exists(file)]:
        yield f"The timer runs {gone[0]}, which is gone. {_AGAIN}"
    elif not succeeds(*task.launcher, "timer", "--help"):
        yield f"The ox that the timer runs, under {task.launcher[0]}, does not start. {_AGAIN}"
    if not shutil.which("git", path=task.environment.get("PATH")):
        yield f"git is not on the timer's PATH. {_AGAIN}"
    if problem := model.problem(task.environment):
        yield f"{problem} {_AGAIN}"
    if job.agent_is_gone(socket := task.environment.get("SSH_AUTH_SOCK", "")):
        yield f"The timer's SSH agent at {socket} is gone. {_AGAIN}"


def _installed() -> dict[str, Entries]:
    return {name: entries for name in SCHEDULERS if (entries := _read(name))}


def _read(name: str) -> Entries:
    try:
        return SCHEDULERS[name].read()
    except OxError:
        # Someone who may not use cron can still have a systemd timer.
        if (noted := _noted()) and noted.scheduler == name:
            raise
        return {}


def _note() -> Path:
    return folders.state() / "timer.json"


def _noted() -> Plan | None:
    note = durable.read_state(_note())
    try:
        task = Job(note["job"]["minutes"], tuple(note["job"]["launcher"]), dict(note["job"]["environment"]))
        return Plan(note["scheduler"], task, note["entries"])
    except (KeyError, TypeError, ValueError):
        return None
