"""What a scheduler's module provides, and the one place that runs a scheduler's program."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from core.errors import OxError
from flows.timer.job import Job

Entries = dict[str, str]  # the text that makes up a timer, by the file (or "crontab") that holds it


class Scheduler(Protocol):
    PROGRAM: str

    def running(self) -> bool:
        """Whether a timer installed now would fire. The program alone proves nothing in a container."""

    def fit(self, minutes: int) -> int:
        """The longest interval that the scheduler can keep, up to `minutes`."""

    def render(self, job: Job) -> Entries: ...

    def read(self) -> Entries:
        """What is installed; empty when nothing is."""

    def active(self) -> bool:
        """Whether the scheduler has what is installed switched on."""

    def install(self, entries: Entries) -> None: ...

    def remove(self) -> None: ...


def call(*command: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Runs a program in the C locale. A program that is missing or hangs is reported as having failed."""
    environment = {**os.environ, "LC_ALL": "C", "CRONTAB_NOHEADER": "Y"}
    try:
        return subprocess.run(command, input=stdin, capture_output=True, env=environment, timeout=30)
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 127, b"", str(error).encode())


def succeeds(*command: str) -> bool:
    return call(*command).returncode == 0


def check_call(*command: str, stdin: bytes = b"") -> None:
    done = call(*command, stdin=stdin)
    if done.returncode:
        raise failure(done)


def failure(done: subprocess.CompletedProcess[bytes]) -> OxError:
    reason = " ".join(done.stderr.decode(errors="replace").split()) or f"exit status {done.returncode}"
    return OxError(
        f"`{' '.join(done.args)}` failed: {reason}",
        "Your other scheduled jobs are untouched. Fix that and try again, or use `ox daemon` instead.",
    )


def read_files(files: Iterable[Path]) -> Entries:
    return {str(file): file.read_text("utf-8", "replace") for file in files if file.is_file()}
