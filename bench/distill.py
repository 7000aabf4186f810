"""How distillation scales, and how well it tells duplicates and disputes.

Usage: python -m bench.distill [pairs]

`pairs.jsonl` is model-labelled. It was written without sight of the rules, and the rules were not tuned on it.
"""

import json
import os
import sys
from collections import Counter
from datetime import date
from pathlib import Path

from bench import measure, stage, texts
from bench.measure import Cost
from bench.scale import Bound
from core.repo.checkout import Checkout
from teamctx.distill import cache, selection


def notes(count: int, seed: int) -> list[str]:
    """One in ten repeats an earlier one, and one in a hundred disputes it."""
    made = [f"{each} is {number % 50}" for number, each in enumerate(texts.sentences(count, 12, seed))]
    for number in range(10, count, 10):
        made[number] = made[number // 2 | 1] + ("0" if number % 100 == 0 else "")
    return made


def scaling() -> None:
    whole, daily = {}, {}
    for records in (1000, 10_000, 100_000):
        with stage.temporary() as root:
            team = Bound(root, stage.at_once(stage.a_year_of(notes(records, 1))))
            whole[records] = team.machine.ox("memory", "distill")
            daily[records] = measure.in_turns(5, lambda team=team: a_day(team))[0]
        print(f"{records:,} observations: {whole[records].seconds:.1f} s, 100 more {daily[records].seconds:.2f} s")
    measure.report("100,000 observations / 10,000", whole[100_000].seconds / whole[10_000].seconds, at_most=12)
    measure.report("peak memory, MB", whole[100_000].megabytes, at_most=500)
    measure.report("100 new on 100,000 / on 1,000", daily[100_000].seconds / daily[1000].seconds, at_most=3)


def a_day(team: Bound) -> Cost:
    batch = [{"content": each} for each in notes(100, int.from_bytes(os.urandom(4)))]
    team.machine.ox("memory", "put", stdin=json.dumps(batch).encode())
    cost = team.machine.ox("memory", "distill", "--json")
    assert json.loads(cost.output)["observations"] == 100
    return cost


def quality() -> None:
    """Each pair is a project of its own, and goes the whole way through the cache."""
    pairs = [json.loads(line) for line in Path(__file__).with_name("pairs.jsonl").read_text().splitlines()]
    sides = [(str(number), pair[side]) for number, pair in enumerate(pairs) for side in "ab"]
    files = [stage.observation(number, text, date.today(), project) for number, (project, text) in enumerate(sides)]
    with stage.temporary() as root:
        os.environ["OX_HOME"] = str(root / "ox")
        checkout = Checkout("team", Bound(root, stage.at_once(files)).checkout)
        with cache.at(checkout, checkout.head()) as db:
            folded = (point for point in selection.points(db, selection.facts(db, "1")) if len(point.facts) > 1)
            found = {point.first.project: "same" for point in folded}
            found |= {each.project: "disputed" for each in selection.quarrels(db)}
    counts = Counter((pair["label"], found.get(str(number))) for number, pair in enumerate(pairs))
    for label in ("same", "disputed"):
        right, said = counts[label, label], sum(times for (_, guess), times in counts.items() if guess == label)
        measure.report(f"{label}: precision ({right} of {said})", right / max(said, 1))
        true = sum(pair["label"] == label for pair in pairs)
        measure.report(f"{label}: recall ({right} of {true})", right / true)


if __name__ == "__main__":
    quality()
    if sys.argv[1:] != ["pairs"]:
        scaling()
