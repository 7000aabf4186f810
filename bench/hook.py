"""Whole hook processes and priming beside a bare interpreter, and a full build of the index.

Usage: python -m bench.hook
"""

import itertools
import json
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

from bench import measure, stage, texts
from bench.measure import Cost
from bench.scale import Bound
from teamctx.memories import files
from teamctx.memories.model import Fields, Version, path_of

PROMPTS = 60
TARGETS = {"a prompt": 2, "2,000 characters": 2.5, "a file with no note": 1.5}


def hooks(ana: stage.Machine, notes: list[str], records: int) -> None:
    sessions = itertools.count()

    def hook(event: str, **fields: object) -> Cost:
        payload = {"session_id": str(next(sessions)), "cwd": str(ana.project), **fields}
        return ana.ox("agent", "hook", event, stdin=json.dumps(payload).encode())

    hook("UserPromptSubmit", prompt="What is the first thing that a hook does?")
    sentences = iter(texts.sentences(PROMPTS * 40, 14, seed=2))
    costs = defaultdict(list)
    for number in range(PROMPTS):
        point = " ".join(notes[number * 13].split()[:5])
        ticket = ". ".join(itertools.islice(sentences, 40))
        log = "".join(f"test_{line} ... ok\n" for line in range(299)) + f"Error: {point}"
        costs["a prompt"].append(hook("UserPromptSubmit", prompt=f"Change {point}"))
        costs["2,000 characters"].append(hook("UserPromptSubmit", prompt=ticket[:2000]))
        costs["a file with no note"].append(hook("PostToolUse", tool_input={"file_path": f"src/{number}.py"}))
        costs["a failure"].append(hook("PostToolUseFailure", tool_input={"command": "make"}, error=log))
        costs["bare"].append(ana.run(sys.executable, "-c", "import json, sqlite3"))
    floor = statistics.median(each.seconds for each in costs.pop("bare"))
    print(f"\n{records:,} records: bare interpreter {floor * 1e3:.0f} ms")
    for what, runs in costs.items():
        seconds = sorted(each.seconds for each in runs)
        answered = sum(bool(each.output) for each in runs) / PROMPTS
        label = f"{what} / bare ({answered:.0%} answered; 95th percentile {seconds[int(PROMPTS * 0.95)] / floor:.2f})"
        measure.report(label, statistics.median(seconds) / floor, at_most=TARGETS.get(what))
    measure.report("peak memory, MB", max(each.megabytes for runs in costs.values() for each in runs), at_most=50)


def priming(root: Path) -> None:
    """2,000 memories, each about a file or a glob of its own, in a project with 5,000 changed files."""
    stored = {}
    for number, text in enumerate(texts.sentences(2000)):
        name = stage.uuid(number)
        fields = Fields(text, scope="team", paths=(f"src/m{number}.py" if number % 2 else f"**/*_{number}.sql",))
        stored[path_of(name, name)] = files.encode(Version(name, fields))
    ana = Bound(root, [stored]).machine
    (ana.project / "build").mkdir()
    for number in range(5000):
        (ana.project / f"build/part_{number}.o").touch()
    prime, bare = measure.in_turns(
        9, lambda: ana.ox("agent", "prime"), lambda: ana.run(sys.executable, "-c", "import json, sqlite3")
    )
    measure.report("priming with 5,000 changed files / bare", prime.seconds / bare.seconds, at_most=8)


def measured(root: Path, records: int) -> Cost:
    notes = texts.sentences(records)
    ana = Bound(root, stage.at_once(stage.a_year_of(notes))).machine
    if records != 10_000:
        hooks(ana, notes, records)
    return measure.in_turns(3, lambda: ana.ox("index", "--rebuild"))[0]


def large_project(root: Path) -> None:
    """1,000 records, in a project of 100,000 tracked files, with 300 decision records and 50 rules files."""
    notes = texts.sentences(1000)
    ana = Bound(root, stage.at_once(stage.a_year_of(notes))).machine
    tracked = {f"lib/p{number // 300}/m{number}.py": b"pass\n" for number in range(100_000)}
    for number, text in enumerate(texts.sentences(350, 200, seed=3)):
        path = f"docs/adr/{number:04}.md" if number < 300 else f"lib/p{number - 300}/AGENTS.md"
        tracked[path] = f"# {text[:30]}\n\n## Context\n\n{text[:700]}\n\n## Decision\n\n{text[700:]}\n".encode()
    ana.git(ana.project, "symbolic-ref", "HEAD", "refs/heads/main")
    ana.commit(ana.project, [tracked])
    print(f"\nA project of 100,000 files, whose docs `ox index` reads in {ana.ox('index').seconds:.1f} s:", end="")
    hooks(ana, notes, 1000)
    payload = json.dumps({"cwd": str(ana.project), "prompt": f"Change {notes[0]}"}).encode()
    for what, path in (("code", "lib/p1/m300.py"), ("a decision record", "docs/adr/0001.md")):

        def after_a_commit(path: str = path) -> Cost:
            ana.commit(ana.project, [{path: f"# {time.time()}\n\nA change.\n".encode()}])
            return ana.ox("agent", "hook", "UserPromptSubmit", stdin=payload)

        hook, bare = measure.in_turns(9, after_a_commit, lambda: ana.run(sys.executable, "-c", "import json, sqlite3"))
        measure.report(f"the first prompt after a commit of {what} / bare", hook.seconds / bare.seconds)


def main() -> None:
    with stage.temporary() as root:
        priming(root)
    with stage.temporary() as root:
        large_project(root)
    builds = {}
    for records in (1000, 10_000, 100_000):
        with stage.temporary() as root:
            builds[records] = measured(root, records)
    print(f"\nfull build of 100,000 records: {builds[100_000].seconds:.1f} s")
    measure.report("build of 100,000 / of 10,000", builds[100_000].seconds / builds[10_000].seconds, at_most=12)
    measure.report("peak memory of the build, MB", builds[100_000].megabytes, at_most=150)


if __name__ == "__main__":
    main()
