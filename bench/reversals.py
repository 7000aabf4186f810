"""Whether a put that reverses a real lesson is shown that lesson, and how often an unrelated put is shown any.

Usage: python -m bench.reversals LESSONS.json.gz

`reversals.jsonl` holds 40 invented, model-labelled reversals in changed words. Each names a lesson of that file.
"""

import gzip
import json
import sys
from pathlib import Path
from statistics import mean

from bench import measure, stage
from bench.lessons import SMALL, Store

REVERSALS = [json.loads(line) for line in Path(__file__).with_name("reversals.jsonl").read_text().splitlines()]


def related(store: Store, text: str) -> list[str]:
    """The lessons among a put's related records. The put is retracted, so that the next meets only lessons."""
    answer = json.loads(store.machine.ox("memory", "put", "--json", "--", text).output)
    store.machine.ox("memory", "retract", *answer["ids"])
    return [each["id"] for each in answer["related"]]


if __name__ == "__main__":
    data = json.loads(gzip.decompress(Path(sys.argv[1]).read_bytes()))
    unrelated = {
        "titles of another project's tasks": [each["title"] for each in data["unrelated"]],
        "invented one-sentence notes": [each["note"] for each in SMALL["pairs"]],
    }
    found = []
    answered: dict[str, list[bool]] = {name: [] for name in unrelated}
    for number, group in enumerate(data["groups"]):
        with stage.temporary() as root:
            store = Store(root, group["docs"], "observations")
            store.machine.ox("index")
            for each in REVERSALS:
                if each["group"] == group["name"]:
                    found.append(store.delivers(" ".join(related(store, each["text"])), [each["old"]]))
            for name, texts in unrelated.items():
                answered[name] += [bool(related(store, text)) for text in texts[number :: len(data["groups"])]]
    measure.report(f"the old fact is among the related, of {len(found)}", mean(found), at_least=0.85)
    for name, results in answered.items():
        measure.report(f"any related, for {len(results)} {name}", mean(results))
