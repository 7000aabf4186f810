"""How the clean-up that needs no model scales.

Usage: python -m bench.clean_up
"""

import json
import shutil
from collections import Counter
from pathlib import Path

from bench import measure, stage, texts
from bench.measure import Cost
from bench.scale import Bound
from teamctx.memories import files
from teamctx.memories.model import Citation, Fields, Version, path_of

PROJECT = "example.com/acme/lantern"


def memories(count: int) -> stage.Files:
    """Of each 50, one repeats another, one has a dead link, one a dead citation and one a link that works."""
    said, stored = texts.sentences(count, 60), {}
    for number, text in enumerate(said):
        planted = {1: f"{said[number - 1]}.", 2: f"{text} [[gone-{number}]]", 3: f"{text} [[note-{number - 1}]]"}
        cited = (Citation(f"gone/{number}.py"),) * (number % 50 == 4)
        fields = Fields(planted.get(number % 50, text), slug=f"note-{number}", project=PROJECT, citations=cited)
        name = stage.uuid(number)
        stored[path_of(name, name)] = files.encode(Version(name, fields, at="2026-01-05T09:00:00Z"))
    return stored


def clean_up(team: Bound, count: int) -> Cost:
    shutil.rmtree(team.machine.home / ".local/state/ox/suggestions", ignore_errors=True)
    cost = team.machine.ox("suggestions", "run", "--clean-up", "--no-model", "--json")
    found = Counter(each["action"] for each in json.loads(cost.output)["suggestions"])
    assert found == {"merge": count // 50, "edit": 2 * count // 50}, found
    return cost


def main(root: Path) -> None:
    few, many = (Bound(root / str(count), [memories(count)]) for count in (1000, 10_000))
    small, large = measure.in_turns(3, lambda: clean_up(few, 1000), lambda: clean_up(many, 10_000))
    label = f"10,000 memories {large.seconds:.1f} s / 1,000 memories {small.seconds:.2f} s"
    measure.report(label, large.seconds / small.seconds, at_most=12)
    measure.report("peak memory, MB", large.megabytes, at_most=200)


if __name__ == "__main__":
    with stage.temporary() as folder:
        main(folder)
