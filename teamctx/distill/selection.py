"""Folds observations into points, finds the open disputes, and puts what matters first."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from core import strings
from core.errors import BadInput
from core.search import standing
from core.search.database import AMONG


class Fact(NamedTuple):
    """An observation as the cache holds it."""

    id: str
    path: str
    key: int  # shared by the observations of a project that say the same
    day: str
    time: str
    project: str
    who: str
    decision: bool
    routine: bool  # it only points to a session
    session: str
    source: str
    text: str


@dataclass(frozen=True)
class Point:
    """Observations that say the same. The first one's words stand for all."""

    facts: tuple[Fact, ...]

    @property
    def first(self) -> Fact:
        return self.facts[0]

    @property
    def ids(self) -> list[str]:
        return [each.id for each in self.facts]

    @property
    def decision(self) -> bool:
        return any(each.decision for each in self.facts)

    @property
    def latest(self) -> str:
        return max(each.time for each in self.facts)

    @property
    def rank(self) -> tuple[bool, bool, int, str, str]:
        return not self.first.routine, self.decision, len(self.facts), self.latest, self.first.id


Dispute = tuple[Point, ...]


class OpenDispute(NamedTuple):
    """A dispute by the keys of its sides. `sides` reads their observations."""

    latest: str
    project: str
    keys: tuple[int, ...]


def facts(db: sqlite3.Connection, where: str, *values: object, table: str = "live") -> list[Fact]:
    """Returns the matching observations, oldest first. A file that was copied to a second folder counts once."""
    rows = db.execute(f"SELECT * FROM {table} WHERE {where} ORDER BY time, id, path", values)
    return list({fact.id: fact for fact in map(Fact._make, rows)}.values())


def with_ids(db: sqlite3.Connection, ids: Iterable[str], table: str = "live") -> list[Fact]:
    return facts(db, f"id {AMONG}", json.dumps(list(ids)), table=table)


def of_groups(db: sqlite3.Connection, keys: Iterable[int]) -> list[Fact]:
    return facts(db, f"key {AMONG}", json.dumps(list(keys)))


def fold(some: Iterable[Fact]) -> list[Point]:
    """Returns one point for each set of observations that say the same, best first."""
    groups = defaultdict[int, list[Fact]](list)
    for fact in some:
        groups[fact.key].append(fact)
    return sorted((Point(tuple(group)) for group in groups.values()), key=lambda point: point.rank, reverse=True)


def open_disputes(db: sqlite3.Connection) -> list[OpenDispute]:
    """Returns the disputes that nobody has settled, newest first."""
    rivals = _rivals(db)
    rows = db.execute(f"SELECT key, latest, project FROM groups WHERE key {AMONG}", [json.dumps(list(rivals))])
    groups = {key: (latest, project) for key, latest, project in rows}
    found = []
    while rivals:  # each turn takes out one set of connected groups
        keys = set[int]()
        waiting = [next(reversed(rivals))]
        while waiting:
            key = waiting.pop()
            keys.add(key)
            waiting += rivals.pop(key, ())
        latest, project = max(groups[key] for key in keys)
        found.append(OpenDispute(latest, project, tuple(sorted(keys))))
    return sorted(found, reverse=True)


def compatible(db: sqlite3.Connection) -> dict[str, dict[str, int]]:
    """For each ruling that lets all sides stand, by its path: the observations that it names, and their groups."""
    rows = db.execute("SELECT id, named.path, key FROM named JOIN facts USING (id) WHERE how = 'compatible'").fetchall()
    undone = standing.undone(standing.read(db, (name for name, _, _ in rows), "effects"))
    rulings = defaultdict[str, dict[str, int]](dict)
    for name, path, key in rows:
        if (name, path) not in undone:
            rulings[path][name] = key
    return rulings


def _rivals(db: sqlite3.Connection) -> dict[int, set[int]]:
    """Returns the groups that each group contradicts, except where a person ruled that both stand."""
    settled = {pair for keys in compatible(db).values() for pair in combinations(sorted(set(keys.values())), 2)}
    rivals = defaultdict[int, set[int]](set)
    for one, other in db.execute("SELECT one, other FROM disputed"):
        if (one, other) not in settled:
            rivals[one].add(other)
            rivals[other].add(one)
    return rivals


def sides(db: sqlite3.Connection, dispute: OpenDispute) -> Dispute:
    """Returns the sides of a dispute, oldest first."""
    return tuple(sorted(fold(of_groups(db, dispute.keys)), key=lambda point: (point.latest, point.first.id)))


def top_points(db: sqlite3.Connection, most: int) -> list[Point]:
    """Returns each project's leading decisions and repeats of all time, and its newest facts."""
    keys = set[int]()
    for project in _projects(db):
        for order in ("decision DESC, count DESC, latest DESC", "latest DESC"):
            query = f"SELECT key FROM groups WHERE project = ? AND routine = 0 ORDER BY {order}, key DESC LIMIT ?"
            keys.update(key for (key,) in db.execute(query, [project, most]))
    return fold(of_groups(db, keys))


def _projects(db: sqlite3.Connection) -> Iterator[str]:
    """Steps through the index, since SELECT DISTINCT would read every group."""
    (project,) = db.execute("SELECT min(project) FROM groups").fetchone()
    while project is not None:
        yield project
        (project,) = db.execute("SELECT min(project) FROM groups WHERE project > ?", [project]).fetchone()


def by_typed_id(db: sqlite3.Connection, typed: str) -> list[Fact]:
    """Takes an id or the end of one. A file's id without a line stands for all that one put recorded."""
    wanted = strings.encodable(typed.strip().lower())
    where = "id = ?1 OR (length(?1) >= 6 AND (substr(id, -length(?1)) = ?1 OR instr(id, ?1 || '.')))"
    found = facts(db, where, wanted, table="facts")
    if not found:
        raise BadInput(f"There is no observation {typed!r}.", "Nothing was changed. `ox query` shows ids.")
    if len({each.path for each in found}) > 1:
        raise BadInput(f"{typed!r} fits more than one observation.", "Give more of the id.")
    return found


def sessions(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT DISTINCT session FROM facts WHERE session != ''")}


def of_sessions(db: sqlite3.Connection, names: Iterable[str]) -> list[Fact]:
    """Those that name one of these as their session or their source, retracted ones too."""
    listed = json.dumps(list(filter(None, names)))
    return facts(db, f"session {AMONG} OR source {AMONG}", listed, listed, table="facts")


def without_session(db: sqlite3.Connection, project: str, since: str) -> list[Fact]:
    return facts(db, "time >= ? AND project = ? AND session = ''", since, project)


def between(db: sqlite3.Connection, since: str, until: str) -> list[Fact]:
    """Retracted ones too. An empty `until` sets no end."""
    return facts(db, "time BETWEEN ? AND ?", since, until or "9", table="facts")  # "9" sorts last
