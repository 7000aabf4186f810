"""One page of memories, filtered and sorted by the index, at a cost that hardly grows with their number."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.repo.snapshot import Snapshot
from core.search import tokens as words
from core.search import usage
from core.search.document import Document
from core.search.index import HEAD_WEIGHT, Index
from core.search.searcher import Library
from core.workspace import cache
from core.workspace.workspace import Workspace
from teamctx.memories import folding, lookup
from teamctx.memories import rows as memories
from teamctx.memories.model import FOLDER

SIZE = 25
MOST_RANKED = 1000  # passages; words that more of them hold are too common to rank by, so the newest come first
_MEMORIES = "kind = 'memory' AND part = 0"
# Each expression is spelt as in the indexes of `core.search.index`, or SQLite would read every row for it.
_ORDERS = {
    "newest": ("memories_by_time", "time", "DESC"),
    "oldest": ("memories_by_time", "time", "ASC"),
    "title": ("memories_by_title", "json_extract(details, '$.title_slug')", "ASC"),
}
_TESTS = {
    "project": "project = ?",
    **{name: f"json_extract(details, '$.{name}') = ?" for name in ("scope", "category", "state", "pinned")},
    "tag": "json_extract(details, '$.tags') IS NOT NULL AND has_tag(json_extract(details, '$.tags'), ?)",
}
_AMONG = "id IN (SELECT value FROM json_each(?))"
_MATCHES = "SELECT rowid FROM search WHERE search MATCH ?"
_Test = tuple[str, object]
_Place = tuple[Index, int]


@dataclass(frozen=True)
class Wanted:
    """An empty field asks for any."""

    words: str = ""
    project: str = ""
    scope: str = ""
    category: str = ""
    state: str = ""
    tag: str = ""
    pinned: bool = False
    sort: str = ""  # newest, oldest, title or used; by default the best match, else the newest


@dataclass(frozen=True)
class Page:
    documents: list[Document]
    number: int
    more: bool
    projects: list[str]  # all that have a memory
    loose: bool = False  # no memory has all the words, so these have some


def page(here: Workspace, wanted: Wanted, number: int = 1) -> Page:
    """From the whole team context and the personal repository; past the end, the last. It does not count as a use."""
    with Library(cache.of_workspace(here)) as library:
        asked = f"SELECT DISTINCT project FROM passages INDEXED BY memories_by_project WHERE {_MEMORIES}"
        projects = sorted({name for _, (name,) in library.rows(asked, []) if name})
        if wanted.state == "deleted":
            gone = _deleted(here, library, wanted)
            number, part = _part(number, len(gone))
            return Page(gone[part], number, len(gone) > part.stop, projects)
        for index in library.indexes:
            index.db.create_function("has_tag", 2, _has_tag)
        tests = [(sql, value) for name, sql in _TESTS.items() if (value := getattr(wanted, name))]
        places, loose = list[_Place](), False
        for match, loose in _matches(wanted.words):  # noqa: B007
            if places := _places(library, wanted, tests, match, number * SIZE + 1):
                break
        number, part = _part(number, len(places))
        found = [each for index, place in places[part] for each in index.select("number = ?", [place])]
    return Page(found, number, len(places) > part.stop, projects, loose and bool(found))


def _part(number: int, count: int) -> tuple[int, slice]:
    number = min(number, max(-(-count // SIZE), 1))
    return number, slice((number - 1) * SIZE, number * SIZE)


def _has_tag(tags: str, tag: str) -> bool:
    return tag.lstrip("#").casefold() in map(str.casefold, json.loads(tags))


def _matches(typed: str) -> list[tuple[str, bool]]:
    """FTS5 queries, from strict to loose: all the words, words that begin so, and any of them."""
    if not typed.strip():
        return [("", False)]
    terms = ['"' + each.replace('"', "") + '"' for each in words.of_query(typed)]
    starts = " AND ".join(f"{each}*" for each in terms)
    return [(" AND ".join(terms), False), (starts, False), (" OR ".join(terms), True)] if terms else []


def _places(library: Library, wanted: Wanted, tests: list[_Test], match: str, need: int) -> list[_Place]:
    if match and sum(row[0] for _, row in library.rows(f"SELECT count(*) FROM ({_MATCHES})", [match])) > MOST_RANKED:
        holds = f"EXISTS (SELECT 1 FROM passages AS p WHERE p.unit = passages.unit AND +p.number IN ({_MATCHES}))"
        tests = [*tests, (holds, match)]
    elif match:
        best = _ranked(library, match, wanted.words.strip().lower())
        if not wanted.sort:
            return _among(library, tests, best, need)
        tests = [*tests, (_AMONG, json.dumps(best))]
    if wanted.sort != "used":
        return _sorted(library, tests, wanted.sort, need)
    weights = usage.weights()
    used = sorted(weights, key=weights.__getitem__, reverse=True)
    if len(places := _among(library, tests, used, need)) == need:
        return places
    return places + _sorted(library, [*tests, (f"NOT {_AMONG}", json.dumps(used))], "newest", need - len(places))


def _ranked(library: Library, match: str, typed: str) -> list[str]:
    """Ids, best first. One index's scores say nothing of another's, so each counts as a share of its own best."""
    asked = f"""SELECT id, bm25(search, {HEAD_WEIGHT}, 1) AS score FROM search CROSS JOIN passages
        ON number = search.rowid WHERE search MATCH ? AND kind = 'memory' ORDER BY score, id"""
    rows, tops = library.rows(asked, [match]), dict[Index, float]()
    shares = [(-score / (tops.setdefault(index, score) or -1), name) for index, (name, score) in rows]
    if re.fullmatch("[0-9a-f-]{8,36}", typed):
        asked = f"SELECT id FROM passages INDEXED BY memories_by_id WHERE {_MEMORIES} AND instr(id, ?)"
        shares += [(-2, name) for _, (name,) in library.rows(asked, [typed])]
    return list(dict.fromkeys(name for _, name in sorted(shares)))


def _rows(
    library: Library, by: str, key: str, tests: Sequence[_Test], ending: str = ""
) -> list[tuple[str, str, _Place]]:
    where = " AND ".join((_MEMORIES, *(sql for sql, _ in tests)))
    asked = f"SELECT {key}, id, number FROM passages INDEXED BY {by} WHERE {where} {ending}"
    rows = library.rows(asked, [value for _, value in tests])
    return [(value or "", name, (index, number)) for index, (value, name, number) in rows]


def _sorted(library: Library, tests: list[_Test], sort: str, need: int) -> list[_Place]:
    by, key, way = _ORDERS.get(sort, _ORDERS["newest"])
    by = "memories_by_id" if _AMONG in dict(tests) else by
    rows = _rows(library, by, key, tests, f"ORDER BY {key} {way}, id {way} LIMIT {need}")
    return [row[2] for row in sorted(rows, key=lambda row: row[:2], reverse=way == "DESC")[:need]]


def _among(library: Library, tests: list[_Test], names: Sequence[str], need: int) -> list[_Place]:
    """Those of the named memories that pass, in the order given."""
    found: list[_Place] = []
    for start in range(0, len(names), step := 2 * need):
        some = {name: at for at, name in enumerate(names[start : start + step])}
        rows = _rows(library, "memories_by_id", "id", [(_AMONG, json.dumps(list(some))), *tests])
        found += [row[2] for row in sorted(rows, key=lambda row: some[row[1]])]
        if len(found) >= need:
            break
    return found[:need]


def _deleted(here: Workspace, library: Library, wanted: Wanted) -> list[Document]:
    """The index lacks them, so they are read from git, and come as they last stood, the last deleted first."""
    indexed = {name for _, (name,) in library.rows(f"SELECT id FROM passages WHERE {_MEMORIES}", [])}
    found, said = [], words.of_query(wanted.words)
    for snapshot in (Snapshot.of(here.checkout(kind)) for kind in lookup.KINDS):
        for name in set(snapshot.names(FOLDER)) - indexed:
            gone = folding.read(snapshot, name)
            if not (gone and gone.now.state == "deleted" and (last := folding.last_alive(gone))):
                continue
            now, held = last.now, " ".join(words.split(f"{last.now.title} {last.now.text}"))
            fits = (
                *(getattr(wanted, each) in ("", getattr(now, each)) for each in ("project", "scope", "category")),
                now.pinned or not wanted.pinned,
                not wanted.tag or _has_tag(json.dumps(now.tags), wanted.tag),
                *(word in held for word in said),
            )
            if all(fits):
                found.append(memories.document(replace(gone, now=replace(now, state="deleted"))))
    return sorted(found, key=lambda each: (each.time, each.id), reverse=True)
