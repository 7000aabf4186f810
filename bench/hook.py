"""The whole prompt hook process beside a bare interpreter, and a full build of the index.

Usage: python -m bench.hook
"""

import json
import statistics
import sys
from pathlib import Path

from bench import measure, stage, texts
from bench.measure import Cost
from bench.scale import Bound

PROMPTS = 60


def prompts(ana: stage.Machine, notes: list[str], records: int) -> None:
    def hook(number: int, prompt: str) -> Cost:
        payload = {"session_id": f"{len(prompt)}-{number}", "cwd": str(ana.project), "prompt": prompt}
        return ana.ox("agent", "hook", "UserPromptSubmit", stdin=json.dumps(payload).encode())

    hook(0, "What is the first thing that a hook does?")
    fillers = texts.sentences(PROMPTS, 70, seed=2)
    runs = [
        (
            hook(number, f"How did we {' '.join(notes[number * 13].split()[:5])}?"),
            hook(number, f"How did we {filler}"[:400]),
            ana.run(sys.executable, "-c", "import json, sqlite3"),
        )
        for number, filler in enumerate(fillers)
    ]
    short, long, bare = (sorted(cost.seconds for cost in costs) for costs in zip(*runs, strict=True))
    floor = statistics.median(bare)
    print(f"\n{records:,} records: hook {statistics.median(short) * 1e3:.0f} ms, bare {floor * 1e3:.0f} ms")
    measure.report("short prompts answered", sum(bool(run[0].output) for run in runs) / PROMPTS)
    measure.report("hook / bare interpreter, median", statistics.median(short) / floor, at_most=2)
    measure.report("400 characters, median", statistics.median(long) / floor, at_most=2.5)
    measure.report("400 characters, 95th percentile", long[int(PROMPTS * 0.95)] / floor, at_most=4)
    measure.report("peak memory, MB", max(cost.megabytes for run in runs for cost in run), at_most=50)


def measured(root: Path, records: int) -> Cost:
    notes = texts.sentences(records)
    ana = Bound(root, stage.at_once(stage.a_year_of(notes))).machine
    if records != 10_000:
        prompts(ana, notes, records)
    return measure.in_turns(3, lambda: ana.ox("index", "--rebuild"))[0]


def main() -> None:
    builds = {}
    for records in (1000, 10_000, 100_000):
        with stage.temporary() as root:
            builds[records] = measured(root, records)
    print(f"\nfull build of 100,000 records: {builds[100_000].seconds:.1f} s")
    measure.report("build of 100,000 / of 10,000", builds[100_000].seconds / builds[10_000].seconds, at_most=12)
    measure.report("peak memory of the build, MB", builds[100_000].megabytes, at_most=150)


if __name__ == "__main__":
    main()
