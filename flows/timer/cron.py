"""The timer as one marked line in the user's crontab, handled as bytes so that the rest stays as it is."""

import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

from core import durable, folders
from flows.timer.job import Job
from flows.timer.scheduler import Entries, call, check_call, failure, read_files

PROGRAM = "crontab"
_MARK = "# ox timer"
_OUR_LINE = re.compile(rb"^[ \t]*[^#\s].* " + _MARK.encode() + rb"[ \t]*$\n?", re.MULTILINE)
_NO_CRONTAB = re.compile(rb"no crontab for|can't open '[^']*': No such file")  # the second is BusyBox's
_LONGEST_COMMAND = 990  # Vixie cron takes 1,000 bytes
_DAEMONS = {"cron", "crond", "fcron"}

# `*/7` would fire at :56 and again at :00, so only the steps that divide an hour or a day are even.
_SCHEDULES = {
    1: "* * * * *",
    **{minutes: f"*/{minutes} * * * *" for minutes in (2, 3, 4, 5, 6, 10, 12, 15, 20, 30)},
    **{hours * 60: f"0 */{hours} * * *" for hours in (1, 2, 3, 4, 6, 8, 12)},
    24 * 60: "0 12 * * *",
}


def _script() -> Path:
    """The file that holds a command that is too long for a crontab."""
    return folders.config() / "timer.sh"


def running() -> bool:
    if not shutil.which(PROGRAM):
        return False
    if not Path("/proc/1/comm").exists():
        return True  # other users' processes cannot be seen here
    for name in Path("/proc").glob("[0-9]*/comm"):
        with suppress(OSError):
            if name.read_text(errors="replace").strip() in _DAEMONS:
                return True
    return False


def fit(minutes: int) -> int:
    return max(step for step in _SCHEDULES if step <= minutes)


def render(job: Job) -> Entries:
    # Variables go through env(1): set on lines of their own, they would reach the user's other jobs.
    words = ["/usr/bin/env", *(f"{name}={value}" for name, value in job.environment.items()), *job.arguments()]
    entries = {}
    if len(_command(words).encode()) > _LONGEST_COMMAND:
        entries[str(_script())] = f"exec {shlex.join(words)}\n"
        words = ["/bin/sh", str(_script())]
    return {PROGRAM: f"{_SCHEDULES[job.minutes]} {_command(words)}\n", **entries}


def _command(words: list[str]) -> str:
    # Cron ends a command at a bare `%`. Crons disagree about `\\`, so empty quotes follow each backslash.
    escaped = shlex.join(words).replace("\\", "\\''").replace("%", "\\%")
    return f"{escaped} >/dev/null 2>&1 {_MARK}"


def _crontab() -> bytes:
    """Raises if the crontab cannot be read: treating it as empty would wipe the user's other jobs."""
    done = call(PROGRAM, "-l")
    if done.returncode and not _NO_CRONTAB.search(done.stderr):
        raise failure(done)
    return done.stdout


def read() -> Entries:
    ours = b"".join(_OUR_LINE.findall(_crontab())) if shutil.which(PROGRAM) else b""
    return {PROGRAM: ours.decode(errors="replace"), **read_files([_script()])} if ours else {}


def active() -> bool:
    return True


def install(entries: Entries) -> None:
    others = _OUR_LINE.sub(b"", _crontab())
    if others and not others.endswith(b"\n"):
        others += b"\n"
    script = entries.get(str(_script()))
    if script:
        durable.write(_script(), script.encode())
    check_call(PROGRAM, "-", stdin=others + entries[PROGRAM].encode())
    if not script:
        _script().unlink(missing_ok=True)


def remove() -> None:
    check_call(PROGRAM, "-", stdin=_OUR_LINE.sub(b"", _crontab()))
    _script().unlink(missing_ok=True)
