"""A ledger that has not synced for two weeks: one `ox sync` against `git rebase -X theirs`.

Usage: python -m bench.wedge [ROUNDS]
"""

import json
import os
import statistics
import sys
from pathlib import Path

from bench import measure, stage
from bench.measure import Cost
from bench.stage import Files, Machine

AHEAD, BEHIND, CONFLICTS, SESSIONS = 341, 1055, 281, 2500  # four files a session


def _meta(number: int, **more: object) -> Files:
    fields = {"version": "1.0", "session_name": f"s{number}", "username": "dev", "summary_attempts": 0, **more}
    return {f"sessions/2026-03-04T09-00-dev-{number:06}/meta.json": json.dumps(fields, indent=2).encode() + b"\n"}


def _session(number: int) -> Files:
    folder = f"sessions/2026-03-04T09-00-dev-{number:06}"
    others = {f"{folder}/{name}": b'"%d %b"\n' % (number, name.encode()) for name in ("raw.jsonl", "summary.json")}
    return {**_meta(number), **others, f"{folder}/summary.md": b"# Session %d\n" % number}


def _murmur(side: str, number: int) -> Files:
    return {f"data/murmurs/2026-03-{number % 28 + 1:02}/{number % 24:02}/{side}{number}.json": b"[%d]\n" % number}


def _side(name: str, commits: int, attempts: int) -> list[Files]:
    """Both sides add a field of their own to the same files, and give one field different values."""
    edits = [_meta(number, summary_attempts=attempts, **{name: number}) for number in range(CONFLICTS)]
    return edits + [_murmur(name, number) for number in range(commits - CONFLICTS)]


def wedge(root: Path, scale: int, baseline: bool) -> tuple[Cost, Cost | None]:
    ana = Machine(root, "ana")
    remote, plain = ana.remote("ledger"), root / "plain"
    ana.commit(remote, [{path: data for number in range(SESSIONS) for path, data in _session(number).items()}])
    ana.ox("init", "--ledger", remote)
    clones = [ana.checkout("ledger")]
    if baseline:
        ana.git(root, "clone", "--quiet", remote, plain)
        clones.append(plain)
    for clone in clones:
        ana.commit(clone, _side("title", AHEAD * scale, 1))
    ana.commit(remote, _side("model", BEHIND * scale, 2))
    rebase = None
    if baseline:
        ana.git(plain, "fetch", "--quiet")
        os.sync()
        rebase = ana.run("git", "rebase", "--quiet", "-X", "theirs", "origin/main", folder=plain)
    os.sync()
    sync = ana.ox("sync")
    assert ana.git(remote, "rev-parse", "main") == ana.git(clones[0], "rev-parse", "HEAD")
    for number in range(CONFLICTS):
        fields = json.loads((clones[0] / next(iter(_meta(number)))).read_bytes())
        assert (fields["title"], fields["model"], fields["summary_attempts"]) == (number, number, 1), fields
    return sync, rebase


def main(rounds: int = 3) -> None:
    runs: dict[int, list[tuple[Cost, Cost | None]]] = {1: [], 10: []}
    for scale in [1, 10] * rounds:
        with stage.temporary() as root:
            runs[scale].append(wedge(root, scale, baseline=scale == 1))
    once, tenfold = (statistics.median(sync.seconds for sync, _ in runs[scale]) for scale in runs)
    rebase = statistics.median(rebase.seconds for _, rebase in runs[1] if rebase)
    print(f"ox sync {once:.2f} s, git rebase {rebase:.2f} s; both sides' fields kept in all {CONFLICTS} files")
    measure.report("times as fast as git rebase -X theirs", rebase / once, at_least=2.5)
    measure.report("peak memory, MB", max(sync.megabytes for sync, _ in runs[1]), at_most=150)
    measure.report("cost of ten times the commits", tenfold / once, at_most=15)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
