"""Folds observations into points, finds the open disputes, and puts what matters first."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from core.search import disputes
from teamctx.distill.cache import AMONG


class Fact(NamedTuple):
    id: str
    path: str
    key: int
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


def facts(db: sqlite3.Connection, where: str, *values: object, table: str = "live") -> list[Fact]:
    """Oldest first. A file that was copied to a second folder counts once."""
    rows = db.execute(f"SELECT * FROM {table} WHERE {where} ORDER BY time, id, path", values)
    return list({row[0]: Fact(*row) for row in rows}.values())


def of_groups(db: sqlite3.Connection, keys: Iterable[int]) -> list[Fact]:
    return facts(db, f"key {AMONG}", json.dumps(list(keys)))


def points(db: sqlite3.Connection, some: Sequence[Fact]) -> list[Point]:
    """Best first. The fullest wording leads, and takes only its own near-duplicates, so that no chain forms."""
    groups, alike = defaultdict[int, list[Fact]](list), defaultdict[int, set[int]](set)
    for each in some:
        groups[each.key].append(each)
    asked = f"SELECT one, other FROM pairs WHERE relation = ? AND one {AMONG}"
    for one, other in db.execute(asked, [disputes.SAME, json.dumps(list(groups))]):
        alike[one].add(other)
        alike[other].add(one)
    found = []
    for key in sorted(groups, key=lambda key: (-len(groups[key][0].text), key)):
        if key in groups:
            found.append(Point(tuple(each for k in (key, *sorted(alike[key])) for each in groups.pop(k, ()))))
    return sorted(found, key=lambda point: point.rank, reverse=True)


class Quarrel(NamedTuple):
    """An open dispute, before its observations are read."""

    latest: str
    project: str
    keys: tuple[int, ...]


def quarrels(db: sqlite3.Connection) -> list[Quarrel]:
    """Newest first."""
    ruled = defaultdict[str, set[int]](set)
    for path, key in db.execute("SELECT named.path, key FROM named JOIN facts USING (id) WHERE how = 'compatible'"):
        ruled[path].add(key)
    settled = {pair for keys in ruled.values() for pair in combinations(sorted(keys), 2)}
    rivals = defaultdict[int, set[int]](set)
    for one, other in db.execute("SELECT one, other FROM pairs WHERE relation = ?", [disputes.DISPUTED]):
        if (one, other) not in settled:
            rivals[one].add(other)
            rivals[other].add(one)
    asked = f"SELECT key, latest, project FROM groups WHERE key {AMONG}"
    about = {key: (latest, project) for key, latest, project in db.execute(asked, [json.dumps(list(rivals))])}
    found = []
    while rivals:
        keys, waiting = set[int](), [next(reversed(rivals))]
        while waiting:
            keys.add(key := waiting.pop())
            waiting += rivals.pop(key, ())
        found.append(Quarrel(*max(about[key] for key in keys), tuple(sorted(keys))))
    return sorted(found, reverse=True)


def dispute(db: sqlite3.Connection, quarrel: Quarrel) -> Dispute:
    """Its sides, oldest first."""
    return tuple(sorted(points(db, of_groups(db, quarrel.keys)), key=lambda point: (point.latest, point.first.id)))


def foremost(db: sqlite3.Connection, most: int) -> list[Point]:
    """Of all time and each project: the leading decisions and repeats, and the newest facts."""
    keys, project = set[int](), None
    following = "SELECT min(project) FROM groups WHERE project >= ?"  # steps through the index, project by project
    while (project := db.execute(following, ["" if project is None else project + "\1"]).fetchone()[0]) is not None:
        for order in ("decision DESC, count DESC, latest DESC", "latest DESC"):
            asked = f"SELECT key FROM groups WHERE project = ? AND routine = 0 ORDER BY {order}, key DESC LIMIT ?"
            keys.update(key for (key,) in db.execute(asked, [project, most]))
    asked = f"SELECT one, other FROM pairs WHERE relation = ?1 AND (one {AMONG} OR other {AMONG})".replace(
        "(?)", "(?2)"
    )
    keys.update(key for pair in db.execute(asked, [disputes.SAME, json.dumps(list(keys))]).fetchall() for key in pair)
    return points(db, of_groups(db, keys))
