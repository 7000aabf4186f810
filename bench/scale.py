"""Put and sync beside plain git, as a team context grows.

Usage: python -m bench.scale [RECORDS ...]
"""

import itertools
import os
import sys
from datetime import date
from pathlib import Path

from bench import measure, stage
from bench.measure import Cost
from bench.stage import Files, Machine

ROUNDS = 9
LIBRARIES = "import pygit2, typer, filelock, uuid6"
SYNC_IMPORTS = "import pygit2, filelock, uuid6"
_numbers = itertools.count(10**7)


def texts(records: int) -> list[str]:
    return [f"Service {number % 97} keeps queue {number} warm for {number % 13} minutes" for number in range(records)]


def new_records(count: int) -> list[Files]:
    return [stage.observation(number, f"Fact {number}", date.today()) for number in itertools.islice(_numbers, count)]


class Bound:
    """A machine whose team context holds these commits."""

    def __init__(self, root: Path, commits: list[Files]) -> None:
        self.machine = Machine(root, "ana")
        self.remote = self.machine.remote("team")
        self.machine.commit(self.remote, commits)
        self.joining = self.machine.ox("init", "--team", self.remote)
        self.checkout = self.machine.checkout("team")
        self.machine.ox("sync")
        self.machine.ox("sync")

    def put(self) -> Cost:
        return self.machine.ox("memory", "put", f"Fact {next(_numbers)}")

    def idle_sync(self) -> Cost:
        return self.machine.ox("sync")

    def busy_sync(self) -> Cost:
        for _ in range(10):
            self.put()
        self.machine.commit(self.remote, new_records(10))
        return self.machine.ox("sync")


def compare(root: Path, records: int) -> None:
    files = stage.at_once(stage.a_year_of(texts(records)))
    ox = Bound(root, files)
    ana, plain = ox.machine, root / "plain"
    ana.commit(other := ana.remote("other"), files)
    ana.git(root, "clone", "--quiet", other, plain)
    os.sync()

    def git_put() -> Cost:
        ((path, data),) = new_records(1)[0].items()
        (plain / path).parent.mkdir(exist_ok=True)
        (plain / path).write_bytes(data)
        return ana.run("sh", "-c", f"git add {path} && git commit -qm record", folder=plain)

    def git_sync() -> Cost:
        for _ in range(10):
            git_put()
        ana.commit(other, new_records(10))
        return ana.run("sh", "-c", "git pull -q --rebase && git push -q", folder=plain)

    put, add, libraries = measure.in_turns(ROUNDS, ox.put, git_put, lambda: ana.run(sys.executable, "-c", LIBRARIES))
    ox.idle_sync()
    idle, status, imports = measure.in_turns(
        ROUNDS,
        ox.idle_sync,
        lambda: ana.run("git", "status", folder=plain),
        lambda: ana.run(sys.executable, "-c", SYNC_IMPORTS),
    )
    busy, pull = measure.in_turns(5, ox.busy_sync, git_sync)

    def at(size: int, target: float) -> float | None:
        return target if records == size else None

    print(f"\n{records:,} records: put {put.seconds:.3f} s, idle sync {idle.seconds:.3f} s, sync {busy.seconds:.3f} s")
    measure.report("put / git add + git commit", put.seconds / add.seconds, at_most=at(100_000, 1.25))
    measure.report("put / importing the four libraries", put.seconds / libraries.seconds, at_most=at(1000, 1))
    floor = imports.seconds + status.seconds
    measure.report("idle sync / imports + git status", idle.seconds / floor, at_most=at(100_000, 1.5))
    measure.report("10 in, 10 out / git pull --rebase + push", busy.seconds / pull.seconds, at_most=at(100_000, 0.75))
    peak = max(cost.megabytes for cost in (put, idle, busy))
    measure.report("peak memory of put and sync, MB", peak, at_most=at(100_000, 150))
    measure.report("peak memory of the first clone, MB", ox.joining.megabytes, at_most=at(100_000, 150))


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (1000, 10_000, 100_000)):
        with stage.temporary() as folder:
            compare(folder, size)
