"""Times whole processes, and prints each figure as a ratio to a baseline from the same run."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

OX = [sys.executable, str(Path(__file__).resolve().parents[1] / "ox.py")]

# A child's peak memory starts at its parent's, so a small interpreter starts it and not the benchmark itself.
_STOPWATCH = """
import json, os, sys, time
report, *command = sys.argv[1:]
started = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
os.write(int(report), json.dumps([time.perf_counter() - started, used.ru_maxrss, status]).encode())
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # of the largest process, git's included
    output: bytes = b""


def process(command: Sequence[str | Path], folder: Path, variables: Mapping[str, str], stdin: bytes = b"") -> Cost:
    reading, writing = os.pipe()
    watched = [sys.executable, "-S", "-E", "-c", _STOPWATCH, str(writing), *map(str, command)]
    done = subprocess.run(watched, cwd=folder, env=variables, input=stdin, capture_output=True, pass_fds=[writing])
    os.close(writing)
    with open(reading) as report:
        seconds, kilobytes, status = json.loads(report.read() or "[0, 0, 1]")
    if status:
        raise SystemExit(f"{command} failed:\n{done.stdout.decode()}{done.stderr.decode()}")
    return Cost(seconds, kilobytes / (2**20 if sys.platform == "darwin" else 2**10), done.stdout)


def in_turns(rounds: int, *jobs: Callable[[], Cost]) -> list[Cost]:
    """Each job's median time and highest peak. They take turns, so that a busy moment slows them alike."""
    runs = [[job() for job in jobs] for _ in range(rounds)]
    return [
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        for costs in zip(*runs, strict=True)
    ]


def report(what: str, value: float, *, at_most: float | None = None, at_least: float | None = None) -> None:
    verdict = ""
    if at_most is not None:
        verdict = f"target at most {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"target at least {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    print(f"{what:<72} {value:>10.{0 if float(value).is_integer() else 3}f}  {verdict}", flush=True)
