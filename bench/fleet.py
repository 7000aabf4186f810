"""Many clones that write and sync at the same moment against one remote, beside a plain git retry loop.

Usage: python -m bench.fleet [CLONES]
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import measure, scale, stage
from bench.stage import Machine

PUTS = 5
_RETRY = "until git pull -q --rebase && git push -q; do echo rejected; done 2>/dev/null"


def with_ox(machines: list[Machine], remote: Path) -> float:
    checkouts = []
    for machine in machines:
        machine.ox("init", "--team", remote)
        checkouts.append(machine.checkout("team"))

    def put(machine: Machine) -> list[str]:
        return [json.loads(machine.ox("memory", "put", "A fact", "--json").output)["ids"][0] for _ in range(PUTS)]

    def sync(machine: Machine) -> int:
        return int(json.loads(machine.ox("sync", "--json").output)["repos"][0]["rejected_pushes"])

    with ThreadPoolExecutor(len(machines)) as pool:
        ids = [each for made in pool.map(put, machines) for each in made]
        started, rejected, rounds = time.perf_counter(), list(pool.map(sync, machines)), 1
        seconds = time.perf_counter() - started
        while len({machines[0].git(each, "rev-parse", "HEAD") for each in (remote, *checkouts)}) > 1:
            rejected, rounds = rejected + list(pool.map(sync, machines)), rounds + 1
    names = machines[0].git(remote, "ls-tree", "-r", "--name-only", "main")
    measure.report("records lost", sum(each.rpartition(".")[0] not in names for each in ids), at_most=0)
    measure.report("rounds of syncs until all clones agree", rounds)
    measure.report("rejected pushes", sum(rejected))
    measure.report("most tries by one clone", max(rejected) + 1)
    return seconds


def with_git(machines: list[Machine], remote: Path) -> float:
    for machine in machines:
        machine.git(machine.home, "clone", "--quiet", remote, "plain")
        machine.commit(machine.home / "plain", scale.new_records(PUTS))
    with ThreadPoolExecutor(len(machines)) as pool:
        started = time.perf_counter()
        runs = list(pool.map(lambda each: each.run("sh", "-c", _RETRY, folder=each.home / "plain"), machines))
    measure.report("rejected pushes of plain git", sum(run.output.count(b"rejected") for run in runs))
    return time.perf_counter() - started


def main(clones: int = 20) -> None:
    with stage.temporary() as root:
        machines = [Machine(root, f"dev{number}") for number in range(clones)]
        remotes = [machines[0].remote(name) for name in ("team", "other")]
        for remote in remotes:
            machines[0].commit(remote, stage.at_once(stage.a_year_of(scale.texts(1000))))
        ratio = with_ox(machines, remotes[0]) / with_git(machines, remotes[1])
        measure.report("time until all have pushed / plain git's", ratio)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
