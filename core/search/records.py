"""Typed queries that list, count and look up records in the index, at a cost that follows what they return.

A record type gives its documents `keys` in its rows, and asks by them here:

    with records.opened(here, SOURCE, "ledger") as searcher:
        page = records.find(searcher, Query("plan", keys={"status": ["draft", "approved"]}), limit=10)
        namesakes = records.find(searcher, Query("plan", keys={"slug": [typed]}))
"""

import json
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from core import strings
from core.search import standing
from core.search.database import AMONG
from core.search.document import Document, Source
from core.search.index import HEAD_WEIGHT, Conditions, Index
from core.search.ranking import Hit
from core.search.searcher import Searcher
from core.search.standing import Effect
from core.workspace import cache
from core.workspace.scope import View

if TYPE_CHECKING:
    from core.workspace.workspace import Workspace

SHORTEST_ID = 4  # characters, of a part of an id
_RARE = 500  # a key that fewer records have is read first; otherwise the records are read in order and tested
_WITH_KEY = f"SELECT passage FROM keys WHERE kind = ? AND name = ? AND value {AMONG}"
_HAS_KEY = f"""EXISTS (SELECT 1 FROM keys INDEXED BY keys_by_passage
    WHERE passage = number AND name = ? AND +value {AMONG})"""
_MATCHES = "SELECT rowid FROM search WHERE search MATCH ?"


class Query(NamedTuple):
    """Which records of one kind. A field that is left out asks for any."""

    kind: str
    keys: Mapping[str, Collection[str]] = {}  # under each name, a record has one of these values
    without: Mapping[str, Collection[str]] = {}  # and none of these
    projects: Sequence[str] = ()  # "" stands for records that belong to every project
    since: str = ""
    until: str = ""
    match: str = ""  # from `index.match_expression`


def opened(here: "Workspace", source: Source, *repo_kinds: str, also: Sequence[Source] = ()) -> Searcher:
    """The indexes of the named repositories (team, ledger, personal, local), caught up on one record type."""
    repos = [repo for repo in cache.repos_of(here) if repo.kind in repo_kinds]
    return Searcher(View(here.key, str(here.root), repos, {}, here.author.name), [source, *also])


def find(searcher: Searcher, query: Query, order: str = "newest", limit: int = 0, offset: int = 0) -> list[Hit]:
    """`order` is newest, oldest, or the name of a key that each record has once. A `limit` of 0 gives all."""

    def read() -> list[Hit]:
        rows = _sorted(searcher, query, order, offset + limit if limit else 0)
        return [Hit(index.repo, index.passage(number)) for _, _, number, index in rows[offset:]]

    return searcher.read(read)


def ids(searcher: Searcher, query: Query, order: str = "newest", limit: int = 0) -> list[str]:
    """As `find`, without reading the records."""
    return searcher.read(lambda: [name for _, name, _, _ in _sorted(searcher, query, order, limit)])


def count(searcher: Searcher, query: Query) -> int:
    return sum(number for (number,) in _select(searcher, query, "count(*)"))


def count_by_day(searcher: Searcher, query: Query) -> dict[str, int]:
    """By UTC date, for the days that have any."""
    counts: dict[str, int] = {}
    for day, number in _select(searcher, query, "substr(time, 1, 10), count(*)", "GROUP BY 1"):
        counts[day] = counts.get(day, 0) + number
    return counts


def key_values(searcher: Searcher, kind: str, name: str) -> list[str]:
    """Each value that some record has under one key, sorted."""
    rows = searcher.rows("SELECT DISTINCT value FROM keys WHERE kind = ? AND name = ?", [kind, name])
    return sorted({value for _, (value,) in rows})


def by_id(searcher: Searcher, kind: str, typed: str, limit: int = 20) -> list[Hit]:
    """The records whose `document.id_keys` have this id, or failing that begin or end with it, in any letter case."""
    wanted = strings.encodable(typed.strip().lower())
    exact = find(searcher, Query(kind, {"id": [wanted]}))
    if exact or len(wanted) < SHORTEST_ID:
        return exact
    starting = f"SELECT passage FROM keys WHERE kind = ? AND name = ? AND value >= ? AND value < ? LIMIT {limit}"
    where = f"number IN (SELECT * FROM ({starting}) UNION SELECT * FROM ({starting}))"
    values = []
    for name, start in (("id", wanted), ("id_reversed", wanted[::-1])):
        values += [kind, name, start, start + "\U0010ffff"]

    def read(index: Index) -> list[Document]:
        reader = index.for_reader()
        return index.select(f"{where} AND {reader.sql}", [*values, *reader.values])

    return searcher.each(read)


def with_ids(searcher: Searcher, kinds: Sequence[str], names: Collection[str]) -> list[Hit]:
    """For kinds that have no keys. It goes through the ids of all their records."""

    def read(index: Index) -> list[Document]:
        where = index.for_reader()
        numbers = f"SELECT number FROM passages INDEXED BY by_time WHERE part = 0 AND kind {AMONG} AND id {AMONG}"
        where.add(f"number IN ({numbers})", json.dumps(list(kinds)), json.dumps(list(names)))
        return index.select(where.sql, where.values)

    return searcher.each(read)


def units_for_some(searcher: Searcher) -> list[str]:
    """The units that not everyone reads alike."""
    rows = searcher.rows("SELECT DISTINCT unit FROM audiences CROSS JOIN passages ON number = passage", [])
    return sorted(unit for _, (unit,) in rows)


def effects_on(searcher: Searcher, names: Collection[str], *, holding: bool = True) -> list[Effect]:
    """What rulings say of these records. Without `holding`, what was undone or is contradicted too."""
    table = "standing" if holding else "effects"
    return searcher.read(lambda: [each for it in searcher.indexes for each in standing.read(it.db, names, table)])


def replaced_by(searcher: Searcher, successors: Collection[str]) -> list[Effect]:
    sql = f"SELECT * FROM effects WHERE other {AMONG} AND how = ?"
    return [Effect._make(row) for _, row in searcher.rows(sql, [json.dumps(list(successors)), standing.REPLACED])]


def holds(searcher: Searcher) -> list[Effect]:
    found = searcher.read(lambda: [each for index in searcher.indexes for each in standing.conditional(index.db)])
    return [each for each in found if each.how == standing.HELD]


def mark_standing(searcher: Searcher, documents: Sequence[Document]) -> None:
    """For documents that were not read from the index."""
    for index in searcher.indexes:
        searcher.read(partial(index.mark_standing, documents))


def ranked_ids(searcher: Searcher, kind: str, match: str, most: int) -> list[str] | None:
    """The ids of the records that match, best first. None when more than `most` passages do, too many to rank."""
    counts = searcher.rows(f"SELECT count(*) FROM ({_MATCHES} LIMIT {most + 1})", [match])
    if sum(number for _, (number,) in counts) > most:
        return None
    sql = f"""SELECT id, -bm25(search, {HEAD_WEIGHT}, 1) AS score FROM search CROSS JOIN passages
        ON number = search.rowid WHERE search MATCH ? AND kind = ? ORDER BY score DESC, id"""
    # One index's scores say nothing of another's, so each counts as a share of its own index's best.
    best_scores: dict[Index, float] = {}
    shares = []
    for index, (name, score) in searcher.rows(sql, [match, kind]):
        best = best_scores.setdefault(index, score or 1)
        shares.append((-score / best, name))
    return list(dict.fromkeys(name for _, name in sorted(shares)))


class Brief(NamedTuple):
    """A little of a record, for a reader that goes through thousands. `home.passage(number)` has the rest."""

    home: Index
    number: int
    id: str
    time: str
    until: str
    files: str  # one a line
    project: str
    details: list[Any]  # those that were asked for, in that order


def briefs(searcher: Searcher, query: Query, details: Sequence[str]) -> list[Brief]:
    """`details` must name at least two, for SQLite to return them as a list."""
    paths = ", ".join(f"'$.{name}'" for name in details)

    def read(index: Index) -> list[Brief]:
        rows = _select_in(index, query, f"number, id, time, until, files, project, json_extract(details, {paths})")
        # One call parses ten thousand lists several times as fast as one call for each.
        parsed = json.loads(f"[{','.join([row[-1] for row in rows])}]")
        return [Brief._make((index, *row[:-1], values)) for row, values in zip(rows, parsed, strict=True)]

    return searcher.read(lambda: [brief for index in searcher.indexes for brief in read(index)])


def _sorted(searcher: Searcher, query: Query, order: str, limit: int) -> list[tuple[str, str, int, Index]]:
    """For each record: what it is sorted by, its id, and its passage's number and index."""
    way = "DESC" if order == "newest" else "ASC"
    rows: list[tuple[str, str, int, Index]] = []
    for index in searcher.indexes:
        where, table = _conditions(index, query)
        sort_by = "time"
        if order not in ("newest", "oldest"):
            sort_by = "sorter.value"
            table = "keys AS sorter CROSS JOIN passages NOT INDEXED ON number = sorter.passage"
            where.add("sorter.kind = ? AND sorter.name = ?", query.kind, order)
        sql = f"""SELECT {sort_by}, id, number FROM {table} WHERE {where.sql}
            ORDER BY {sort_by} {way}, id {way} LIMIT {limit or -1}"""
        rows += [(value, name, number, index) for value, name, number in index.db.execute(sql, where.values)]
    rows.sort(key=lambda row: row[:2], reverse=way == "DESC")
    return rows[: limit or None]


def _select(searcher: Searcher, query: Query, columns: str, ending: str = "") -> list[Any]:
    return searcher.read(lambda: [row for each in searcher.indexes for row in _select_in(each, query, columns, ending)])


def _select_in(index: Index, query: Query, columns: str, ending: str = "") -> list[Any]:
    where, table = _conditions(index, query)
    return index.db.execute(f"SELECT {columns} FROM {table} WHERE {where.sql} {ending}", where.values).fetchall()


def _conditions(index: Index, query: Query) -> tuple[Conditions, str]:
    """The conditions, and the table to read with the SQLite index that suits them."""
    where = index.for_reader()
    where.add("passages.kind = ? AND part = 0", query.kind)
    table = "passages INDEXED BY by_time"
    for name, values in query.keys.items():
        listed = json.dumps(list(values))
        if _is_rare(index, query.kind, name, listed):
            where.add(f"number IN ({_WITH_KEY})", query.kind, name, listed)
            table = "passages NOT INDEXED"
        else:
            where.add(_HAS_KEY, name, listed)
    for name, values in query.without.items():
        where.add(f"NOT {_HAS_KEY}", name, json.dumps(list(values)))
    if query.projects:
        where.add(f"+project {AMONG}", json.dumps(list(query.projects)))
    if query.since:
        where.add("time >= ?", query.since)
    if query.until:
        where.add("time <= ?", query.until)
    if query.match:
        in_any_passage = f"SELECT 1 FROM passages AS p WHERE p.unit = passages.unit AND +p.number IN ({_MATCHES})"
        where.add(f"EXISTS ({in_any_passage})", query.match)
    return where, table


def _is_rare(index: Index, kind: str, name: str, listed: str) -> bool:
    (number,) = index.db.execute(f"SELECT count(*) FROM ({_WITH_KEY} LIMIT {_RARE})", [kind, name, listed]).fetchone()
    return bool(number < _RARE)
