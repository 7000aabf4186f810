"""A year of small commits, against the same files in one commit.

Usage: python -m bench.year [COMMITS]
"""

import shutil
import sys
from pathlib import Path

from bench import measure, scale, stage

DAY_OF_PUTS = 300  # made through ox itself, so that its loose objects and its upkeep count


def disk(folder: Path) -> int:
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*"))


def main(commits: int = 50_000) -> None:
    files = stage.a_year_of(scale.texts(commits))
    with stage.temporary() as one, stage.temporary() as other:
        aged, flat = scale.Bound(one, files), scale.Bound(other, stage.at_once(files))
        objects = []
        for _ in range(DAY_OF_PUTS // 10):
            aged.busy_sync()
            objects.append(disk(aged.checkout / ".git"))
        shutil.copytree(aged.checkout / ".git", packed := one / "packed.git")
        aged.machine.git(packed, "gc", "--quiet", "--prune=now")
        measure.report("largest .git / what git gc leaves", max(objects) / disk(packed), at_most=2)
        flat.busy_sync()
        for name in ("put", "busy_sync", "idle_sync"):
            slow, quick = measure.in_turns(7, getattr(aged, name), getattr(flat, name))
            what = f"{name.replace('_', ' ')} with {commits:,} commits / with one"
            measure.report(what, slow.seconds / quick.seconds, at_most=1.5)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
