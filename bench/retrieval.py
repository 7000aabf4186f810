"""How well search finds, beside all-terms matching and plain BM25, and how often the prompt hook speaks.

Usage: python -m bench.retrieval FOLDER [--lessons LESSONS.json.gz] [--speed]

With the `meaning` extra, it measures search by meaning beside words alone, and may download the model. `--speed` adds
what that costs, which takes ten minutes.

FOLDER holds `*.json.gz` data sets: {"name", "groups": [{"docs": [{"id", "text"}], "queries": [{"text", "relevant"}]}]}.
"""

import argparse
import gzip
import json
import os
import re
import sqlite3
from collections import defaultdict
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

from bench import meaning_speed, measure, stage
from core import settings
from core.search.index import Filters
from core.search.meaning import use as meaning
from core.search.searcher import Searcher
from core.workspace.scope import Repo, View
from recall import query as querying
from recall.notes import Chooser
from recall.record_types import SOURCES
from recall.session import Session

WORDS, MEANING = "ox, by words", "ox, by meaning too"
TARGETS = {
    ("locomo-turns", WORDS): 0.52,
    ("gitbugs-hadoop", WORDS): 0.60,
    ("locomo-turns", MEANING): 0.56,
    ("gitbugs-hadoop", MEANING): 0.68,
}
Group = dict[str, Any]


def all_terms(texts: list[str], query: str) -> list[int]:
    terms = query.lower().split()
    found = [number for number, text in enumerate(texts) if all(term in text for term in terms)]
    return sorted(found, key=lambda number: -sum(map(texts[number].count, terms)))[:4]


def plain_bm25(db: sqlite3.Connection, query: str) -> list[int]:
    match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
    return [row for (row,) in db.execute("SELECT rowid FROM docs WHERE docs MATCH ? ORDER BY rank LIMIT 4", [match])]


def stored(machine: stage.Machine, name: str, group: Group) -> View:
    """The documents as observations, one on each line of one file."""
    machine.git(machine.home, "init", "--quiet", "--initial-branch=main", name)
    lines = "".join(json.dumps({"headline": doc["text"]}) + "\n" for doc in group["docs"])
    machine.commit(machine.home / name, [{"memory/.observations/2026-01-01/docs.jsonl": lines.encode()}])
    return View("", "", [Repo("team", str(machine.home / name), "refs/heads/main")], settings.all_values(""))


def searches(view: View) -> dict[str, View]:
    """The view for each way to search."""
    if not find_spec("onnxruntime"):
        return {WORDS: view}
    by_meaning = View(view.key, view.root, view.repos, {**view.settings, "search.meaning": True})
    meaning.fetch_model(by_meaning, print)
    querying.embed(by_meaning)
    return {WORDS: view, MEANING: by_meaning}


def top_four(view: View, query: str) -> list[int]:
    return [int(hit.document.id.rpartition(".")[2]) - 1 for hit in querying.find(view, query, Filters(), 4)]


def lessons(machine: stage.Machine, file: Path) -> None:
    """The share of tasks with a relevant lesson among four."""
    found = defaultdict[tuple[str, str], list[bool]](list)
    for number, group in enumerate(json.loads(gzip.decompress(file.read_bytes()))["groups"]):
        for method, view in searches(stored(machine, f"lessons-{number}", group)).items():
            for query, given in product(group["queries"], ("title", "text")):
                names = {group["docs"][each]["id"] for each in top_four(view, query[given])}
                found[given, method].append(not names.isdisjoint(query["relevant"]))
    for (given, method), results in sorted(found.items()):
        target = round(mean(found[given, WORDS]), 3) if method == MEANING else None
        measure.report(f"lessons, by the task's {given}: {method}", mean(results), at_least=target)


def recall_at_4(view: View, group: Group, scores: dict[str, list[float]]) -> None:
    db, texts = sqlite3.connect(":memory:"), [doc["text"].lower() for doc in group["docs"]]
    db.execute("CREATE VIRTUAL TABLE docs USING fts5(text, tokenize='porter unicode61')")
    db.executemany("INSERT INTO docs(rowid, text) VALUES (?, ?)", enumerate(texts))
    views = searches(view)
    for query in group["queries"]:
        for method, numbers in {
            "all terms": all_terms(texts, query["text"]),
            "plain BM25": plain_bm25(db, query["text"]),
            **{method: top_four(each, query["text"]) for method, each in views.items()},
        }.items():
            found = {group["docs"][number]["id"] for number in numbers}
            scores[method].append(mean(each in found for each in set(query["relevant"])))


def answered(view: View, queries: list[dict[str, Any]]) -> list[bool]:
    with Searcher(view, SOURCES, most=0) as library:
        return [any(each.offered for each in Chooser(library, Session()).for_prompt(q["text"])) for q in queries]


def main(folder: Path, lessons_file: Path | None) -> None:
    sets = [json.loads(gzip.decompress(path.read_bytes())) for path in sorted(folder.glob("*.json.gz"))]
    with stage.temporary() as root:
        os.environ["OX_HOME"], machine = str(root / "ox"), stage.Machine(root, "ana")
        for data in sets:
            name, scores, own, foreign = data["name"], defaultdict[str, list[float]](list), [], []
            others = [query for other in sets if other is not data for g in other["groups"] for query in g["queries"]]
            for number, group in enumerate(data["groups"]):
                recall_at_4(view := stored(machine, f"{name}-{number}", group), group, scores)
                own += answered(view, group["queries"])
                foreign += answered(view, others)
            for method, values in scores.items():
                measure.report(f"{name}: recall@4, {method}", mean(values), at_least=TARGETS.get((name, method)))
            measure.report(f"{name}: the hook answers its own questions", mean(own), at_least=0.75)
            measure.report(f"{name}: the hook answers another set's", mean(foreign), at_most=0.1)
        if lessons_file:
            lessons(machine, lessons_file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lessons", type=Path)
    parser.add_argument("--speed", action="store_true")
    given = parser.parse_args()
    main(given.folder, given.lessons)
    if given.speed:
        meaning_speed.main()
