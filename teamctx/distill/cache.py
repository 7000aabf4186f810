"""What distillation knows of one commit, kept in SQLite so that a day's work does not grow with the years before.

Observations with the same wording form a group. Groups that share a signature are compared, unless so many share it
that it is a template. That depends on which groups exist and not on their order, so catching up from any earlier
commit gives what a fresh build gives.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import combinations
from pathlib import Path

from core import clock, folders, locks, text
from core.errors import OxError
from core.repo import history, snapshot
from core.repo.checkout import Checkout
from core.search import disputes, marks
from core.search.disputes import Wording
from teamctx import observations, rulings

_VERSION = 4  # raise it when the schema, `similarity` or `disputes` changes
_MOST_ALIKE, _MOST_RIVALS = 12, 4  # more groups than these under one signature are a template
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    BEGIN;
    CREATE TABLE reflects (head);
    INSERT INTO reflects VALUES (NULL);
    CREATE TABLE facts (id, path, key, day, time, project, who, decision, routine, session, source, text);
    CREATE INDEX facts_by_id ON facts (id);
    CREATE INDEX facts_by_path ON facts (path);
    CREATE INDEX facts_by_key ON facts (key);
    CREATE INDEX facts_by_day ON facts (day);
    CREATE TABLE named (how, id, path, PRIMARY KEY (how, id, path)) WITHOUT ROWID;
    CREATE INDEX named_by_path ON named (path);
    CREATE VIEW live AS SELECT * FROM facts
        WHERE NOT EXISTS (SELECT 1 FROM named WHERE how = 'retracts' AND named.id = facts.id);
    CREATE TABLE days (day PRIMARY KEY, digest, pending) WITHOUT ROWID;
    CREATE TABLE groups (key INTEGER PRIMARY KEY, project, text, decision, count, latest, routine, stems);
    CREATE INDEX groups_by_rank ON groups (project, routine, decision, count, latest);
    CREATE INDEX groups_by_time ON groups (project, routine, latest);
    CREATE TABLE signatures (signature, key, PRIMARY KEY (signature, key)) WITHOUT ROWID;
    CREATE TABLE pairs (signature, one, other, relation, PRIMARY KEY (signature, one, other)) WITHOUT ROWID;
    CREATE INDEX pairs_by_relation ON pairs (relation, one);
    PRAGMA user_version = {_VERSION};
    COMMIT;
"""
AMONG = "IN (SELECT value FROM json_each(?))"
UNCITED = "NOT EXISTS (SELECT 1 FROM named WHERE how = 'cites' AND named.id = live.id)"


def location(checkout: Checkout) -> Path:
    return folders.cache() / "distill" / f"{checkout.path.parent.name}-{checkout.path.name}.sqlite"


def delete(checkout: Checkout) -> None:
    for ending in ("", "-wal", "-shm"):
        Path(f"{location(checkout)}{ending}").unlink(missing_ok=True)


@contextmanager
def at(
    checkout: Checkout, commit: str | None, progress: Callable[[str], None] = lambda _text: None
) -> Iterator[sqlite3.Connection]:
    """The cache, caught up with a commit. One that is damaged, or from another version, is built again."""
    path = location(checkout)
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with locks.held(path.with_suffix(".lock"), 600):
        try:
            db = _caught_up(checkout, commit, progress)
        except (sqlite3.DatabaseError, OxError):
            delete(checkout)
            db = _caught_up(checkout, commit, progress)
        try:
            with closing(db):
                yield db
        except sqlite3.DatabaseError as error:
            delete(checkout)
            raise OxError(f"The distillation cache was damaged ({error}).", "It is gone now: try again.") from None


def _caught_up(checkout: Checkout, commit: str | None, progress: Callable[[str], None]) -> sqlite3.Connection:
    db = sqlite3.connect(location(checkout))
    try:
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -100000; PRAGMA secure_delete = FAST")
        if db.execute("PRAGMA user_version").fetchone() != (_VERSION,):
            db.executescript(_SCHEMA)  # fails on another version's tables
        with db:
            (reflected,) = db.execute("SELECT head FROM reflects").fetchone()
            keys, days = _read(db, checkout, history.difference(checkout, reflected, commit, "memory"), progress)
            _count_days(db, days)
            progress("comparing observations")
            _regroup(db, keys)
            _compare(db)
            db.execute("UPDATE reflects SET head = ?", [commit])
    except BaseException:
        db.close()
        raise
    return db


def _read(
    db: sqlite3.Connection, checkout: Checkout, changes: dict[str, history.Change], progress: Callable[[str], None]
) -> tuple[set[int], set[str]]:
    """Stores what the changed files say. Returns the groups and the days that this touches."""
    keys, days, named = set[int](), set[str](), list[str]()
    for number, (path, (old, new)) in enumerate(changes.items()):
        if number % 2000 == 1999:
            progress(f"reading {number + 1:,} of {len(changes):,} files")
        if not path.isprintable() or not path.startswith((observations.FOLDER, rulings.FOLDER, "memory/daily/")):
            continue
        if old:
            for key, day in db.execute("DELETE FROM facts WHERE path = ? RETURNING key, day", [path]).fetchall():
                keys.add(key)
                days.add(day)
            named += [name for (name,) in db.execute("DELETE FROM named WHERE path = ? RETURNING id", [path])]
        data = snapshot.blob(checkout, new.id) if new and new.is_file else b""
        if observations.is_observation(path):
            rows = [_row(each) for each in observations.parse(path, data)[0]]
            db.executemany(f"INSERT INTO facts VALUES ({', '.join('?' * 12)})", rows)
            keys.update(row[2] for row in rows)
            days.update(row[3] for row in rows)
        else:
            names = [(how, name, path) for how, some in _names(path, data).items() for name in some]
            db.executemany("INSERT OR IGNORE INTO named VALUES (?, ?, ?)", names)
            days.update(day for (day,) in _of(db, "day", (name for how, name, _ in names if how == "cites")))
            named += [name for how, name, _ in names if how == "retracts"]
    for key, day in _of(db, "key, day", named):
        keys.add(key)
        days.add(day)
    return keys, days


def _of(db: sqlite3.Connection, columns: str, ids: Iterable[str]) -> sqlite3.Cursor:
    return db.execute(f"SELECT DISTINCT {columns} FROM facts WHERE id {AMONG}", [json.dumps(list(ids))])


def _names(path: str, data: bytes) -> dict[str, Iterable[str]]:
    if path.startswith("memory/daily/"):
        return {"cites": [each for each in marks.cited(text.leniently(data)) if each.isprintable()]}
    ruling = rulings.parse(data) or rulings.Ruling()
    return {"retracts": ruling.retracts, "compatible": ruling.compatible}


def _row(each: observations.Observation) -> tuple[str, str, int, str, str, str, str, bool, bool, str, str, str]:
    # A clock that runs ahead must not put a fact into a day that has not come.
    filed = each.path.split("/")[2]
    day = min(filter(None, (each.time[:10], filed if _is_day(filed) else "")), default="1970-01-01")
    time = each.time if each.time.startswith(day) else f"{day}T00:00:00Z"
    key = disputes.key(each.project, Wording(each.text))
    decision = each.category in ("decision", "direction_change")
    routine = each.source_type == "session" and not each.category and each.text.startswith("Session")
    about = (each.project, each.who, decision, routine, each.session, each.source_ref)
    return (each.id, each.path, key, day, time, *about, each.text)


def _is_day(name: str) -> bool:
    return len(name) == 10 and name[4] + name[7] == "--" and clock.parse(name) is not None


def _count_days(db: sqlite3.Connection, days: set[str]) -> None:
    for day in days:
        rows = db.execute(f"SELECT id, key, {UNCITED} FROM live WHERE day = ? ORDER BY id", [day]).fetchall()
        digest = marks.checksum(" ".join(f"{name}:{key}" for name, key, _ in rows))
        db.execute("INSERT OR REPLACE INTO days VALUES (?, ?, ?)", [day, digest, sum(row[2] for row in rows)])
        db.execute("DELETE FROM days WHERE day = ? AND ?", [day, not rows])


def _regroup(db: sqlite3.Connection, keys: set[int]) -> None:
    """Counts each group again, and lists in `touched` the signatures that this affects."""
    db.execute("CREATE TEMP TABLE touched (signature, key)")
    for key in sorted(keys):
        for project, said in db.execute("DELETE FROM groups WHERE key = ? RETURNING project, text", [key]).fetchall():
            old = [(signature, key) for signature in Wording(said).signatures(project)]
            db.executemany("DELETE FROM signatures WHERE signature = ? AND key = ?", old)
            db.executemany("INSERT INTO touched VALUES (?, NULL)", (row[:1] for row in old))
        asked = "SELECT project, text, decision, time, routine FROM live WHERE key = ? ORDER BY time, id"
        if rows := db.execute(asked, [key]).fetchall():
            project, said, *_ = rows[0]
            decision, routine = any(row[2] for row in rows), all(row[4] for row in rows)
            wording = Wording(said)
            group = (key, project, said, decision, len(rows), rows[-1][3], routine, " ".join(wording.stems))
            db.execute("INSERT INTO groups VALUES (?, ?, ?, ?, ?, ?, ?, ?)", group)
            new = () if routine else wording.signatures(project)
            db.executemany("INSERT INTO touched VALUES (?, ?)", ((signature, key) for signature in new))
    db.execute("INSERT INTO signatures SELECT * FROM touched WHERE key IS NOT NULL ORDER BY signature, key")


def _compare(db: sqlite3.Connection) -> None:
    @lru_cache(maxsize=20_000)
    def wording(key: int) -> Wording:
        return Wording(db.execute("SELECT text FROM groups WHERE key = ?", [key]).fetchone()[0])

    @lru_cache(maxsize=200_000)
    def judged(one: int, other: int) -> tuple[str | None, bool]:
        relation = disputes.relation(wording(one), wording(other))
        return relation, relation is not None and max(map(len, disputes.differences(wording(one), wording(other)))) < 2

    db.execute("DELETE FROM pairs WHERE signature IN (SELECT signature FROM touched)")
    shared = f"""SELECT signature, json_group_array(key) FROM signatures
        WHERE signature IN (SELECT signature FROM touched)
        GROUP BY signature HAVING count(*) BETWEEN 2 AND {_MOST_ALIKE}"""
    for signature, listed in db.execute(shared).fetchall():
        keys = sorted(json.loads(listed))
        rows = db.execute(f"SELECT key, stems FROM groups WHERE key {AMONG}", [listed])
        stems = {key: each.split(" ") for key, each in rows}
        for one, other in combinations(keys, 2):
            if disputes.far_apart(stems[one], stems[other]):
                continue
            relation, one_word = judged(one, other)
            # Only the signature for "all but that word" shows how many other words fill its place.
            template = len(keys) > _MOST_RIVALS or (one_word and signature % 2 == 0)
            if relation == disputes.SAME or (relation and not template):
                db.execute("INSERT INTO pairs VALUES (?, ?, ?, ?)", [signature, one, other, relation])
    db.execute("DROP TABLE touched")
