"""How well search finds, beside all-terms matching and plain BM25, and how often the prompt hook speaks.

Usage: python -m bench.retrieval FOLDER

FOLDER holds `*.json.gz` data sets: {"name", "groups": [{"docs": [{"id", "text"}], "queries": [{"text", "relevant"}]}]}.
"""

import gzip
import json
import os
import re
import sqlite3
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from bench import measure, stage
from core import settings
from core.search.index import Filters
from core.search.searcher import Searcher
from core.workspace.scope import Repo, View
from recall import query as querying
from recall.notes import Chooser
from recall.record_types import SOURCES
from recall.session import Session

TARGETS = {"locomo-turns": 0.52, "gitbugs-hadoop": 0.60}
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


def recall_at_4(view: View, group: Group, scores: dict[str, list[float]]) -> None:
    db, texts = sqlite3.connect(":memory:"), [doc["text"].lower() for doc in group["docs"]]
    db.execute("CREATE VIRTUAL TABLE docs USING fts5(text, tokenize='porter unicode61')")
    db.executemany("INSERT INTO docs(rowid, text) VALUES (?, ?)", enumerate(texts))
    for query in group["queries"]:
        hits = querying.find(view, query["text"], Filters(), 4)
        for method, numbers in {
            "all terms": all_terms(texts, query["text"]),
            "plain BM25": plain_bm25(db, query["text"]),
            "ox": [int(hit.document.id.rpartition(".")[2]) - 1 for hit in hits],
        }.items():
            found = {group["docs"][number]["id"] for number in numbers}
            scores[method].append(mean(each in found for each in set(query["relevant"])))


def answered(view: View, queries: list[dict[str, Any]]) -> list[bool]:
    with Searcher(view, SOURCES, most=0) as library:
        return [any(each.offered for each in Chooser(library, Session()).for_prompt(q["text"])) for q in queries]


def main(folder: Path) -> None:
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
                target = TARGETS.get(name) if method == "ox" else None
                measure.report(f"{name}: recall@4, {method}", mean(values), at_least=target)
            measure.report(f"{name}: the hook answers its own questions", mean(own), at_least=0.75)
            measure.report(f"{name}: the hook answers another set's", mean(foreign), at_most=0.1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
