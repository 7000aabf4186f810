"""Whether a lesson reaches an agent that is given the task which taught it, through the real hook.

Usage: python -m bench.lessons LESSONS.json.gz [observations|memories]

The file holds {"groups": [{"name", "docs": [{"id", "text", "files"}], "queries": [{"title", "text", "relevant",
"files"}]}], "unrelated": [{"text"}], "small_talk": [text]}. It then runs on `small_store.json`.
"""

import gzip
import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from statistics import mean
from typing import Any

from bench import measure, stage
from bench.scale import Bound
from core import clock
from teamctx.memories import files
from teamctx.memories.model import Fields, Version, path_of

TARGETS = {"whole task": 0.83, "title": 0.77, "title, then its first five files": 0.82}
SMALL = json.loads(Path(__file__).with_name("small_store.json").read_text())
_SESSIONS = count()


class Store:
    def __init__(self, root: Path, docs: Sequence[dict[str, Any]], kind: str) -> None:
        self.ids = {doc["id"]: stage.uuid(number + 1) for number, doc in enumerate(docs)}
        stored = {}
        for doc, name in zip(docs, self.ids.values(), strict=True):
            if kind == "memories":
                fields = Fields(doc["text"], scope="team", paths=tuple(doc["files"]))
                stored[path_of(name, name)] = files.encode(Version(name, fields, at=clock.stamp(), author="dev"))
            else:
                line = {"headline": doc["text"], "who": "dev", "timestamp": clock.stamp()}
                stored[f"memory/.observations/2026-01-01/{name}.jsonl"] = json.dumps(line).encode()
        self.machine = Bound(root, [stored]).machine
        self.machine.variables["OX_BACKGROUND"] = "0"

    def hook(self, event: str, session: int, **fields: object) -> str:
        payload = {"session_id": str(session), "cwd": str(self.machine.project), **fields}
        output = self.machine.ox("agent", "hook", event, stdin=json.dumps(payload).encode()).output
        return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""

    def told(self, prompt: str, paths: Sequence[str] = ()) -> str:
        """All that a new session is told, as it gets the prompt and then reads the files."""
        session = next(_SESSIONS)
        text = self.hook("UserPromptSubmit", session, prompt=prompt)
        for path in paths:
            text += self.hook("PostToolUse", session, tool_name="Read", tool_input={"file_path": path})
        return text

    def delivers(self, text: str, relevant: Sequence[str]) -> bool:
        return any(self.ids[each] in text for each in relevant if each in self.ids)


def real_lessons(data: dict[str, Any], kind: str) -> None:
    arrived, spoke, sizes = defaultdict(list), defaultdict(list), []
    for group in data["groups"]:
        with stage.temporary() as root:
            store = Store(root, group["docs"], kind)
            for task in group["queries"]:
                told = {"whole task": store.told(task["text"]), "title": store.told(task["title"])}
                sizes += [len(each.encode()) for each in told.values()]
                told["title after 700 characters of chat"] = store.told(f"{SMALL['chat'][0]} {task['title']}")
                if task["files"]:
                    told["title, then its first five files"] = store.told(task["title"], task["files"][:5])
                for given, text in told.items():
                    arrived[given].append(store.delivers(text, task["relevant"]))
            spoke["unrelated tasks"] += [bool(store.told(each["text"])) for each in data["unrelated"]]
            spoke["small talk"] += [bool(store.told(each)) for each in data["small_talk"]]
    for given, results in arrived.items():
        measure.report(f"arrives, given the {given}", mean(results), at_least=TARGETS.get(given))
    for given, results in spoke.items():
        measure.report(f"speaks on {given}", mean(results), at_most=0.06)
    measure.report("bytes for a prompt, 95th percentile", sorted(sizes)[int(len(sizes) * 0.95)], at_most=3000)


def small_store(kind: str) -> None:
    pairs = SMALL["pairs"]
    with stage.temporary() as root:
        store = Store(root, [{"id": each["note"], "text": each["note"], "files": ()} for each in pairs], kind)
        for given, before in (("an order", ""), ("an order after chat", f"{SMALL['chat'][1]} ")):
            arrived = [store.delivers(store.told(before + each["prompt"]), [each["note"]]) for each in pairs]
            measure.report(f"{len(pairs)} one-sentence notes: arrives, given {given}", mean(arrived))
        spoke = [bool(store.told(each)) for each in SMALL["unrelated"]]
        measure.report(f"{len(pairs)} one-sentence notes: speaks on other orders", mean(spoke))


def main(path: str, kind: str = "memories") -> None:
    real_lessons(json.loads(gzip.decompress(Path(path).read_bytes())), kind)
    small_store(kind)


if __name__ == "__main__":
    main(*sys.argv[1:])
