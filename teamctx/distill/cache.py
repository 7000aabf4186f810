"""What distillation knows of one commit, kept in SQLite so that a day's work does not grow with the years before.

Observations that say the same form a group. Groups that share a signature are checked for a dispute, unless so many
share it that it is a template. That depends on which groups exist and not on their order, so catching up from any
earlier commit gives what a fresh build gives.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import lru_cache, partial
from itertools import combinations
from pathlib import Path

from core import clock, locks, text
from core.errors import OxError
from core.repo import history, snapshot
from core.repo.checkout import Checkout
from core.search import database, disputes, marks, standing
from core.search.database import AMONG
from core.search.english import Wording
from core.workspace import cache
from teamctx import observations, rulings

_VERSION = 8  # raise it when the schema, `similarity`, `english` or `disputes` changes
_MOST_COMPARED = 12  # groups under one signature
_MOST_RIVALS = 4  # more claims than these under one signature fill a template, and are no dispute
_QUICK_FILES = 1000
_QUICK_BYTES = 300_000
_DAILY_FOLDER = "memory/daily/"
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE reflects (head);
    INSERT INTO reflects VALUES (NULL);
    CREATE TABLE facts (id, path, key, day, time, project, who, decision, routine, session, source, text);
    CREATE INDEX facts_by_id ON facts (id);
    CREATE INDEX facts_by_path ON facts (path);
    CREATE INDEX facts_by_key ON facts (key);
    CREATE INDEX facts_by_day ON facts (day);
    -- `how` is 'cites' for a daily summary, and 'compatible' for a ruling.
    CREATE TABLE named (how, id, path, PRIMARY KEY (how, id, path)) WITHOUT ROWID;
    CREATE INDEX named_by_path ON named (path);
    {standing.SCHEMA};
    -- As they stand for everyone: a branch's fact is not live yet, and the one that it will replace still is.
    CREATE VIEW live AS SELECT * FROM facts
        WHERE NOT EXISTS (SELECT 1 FROM standing WHERE standing.id = facts.id AND how != '{standing.REPLACED_IF}');
    CREATE TABLE days (day PRIMARY KEY, digest, pending) WITHOUT ROWID;
    CREATE TABLE groups (key INTEGER PRIMARY KEY, project, text, decision, count, latest, routine, stems);
    CREATE INDEX groups_by_rank ON groups (project, routine, decision, count, latest);
    CREATE INDEX groups_by_time ON groups (project, routine, latest);
    CREATE TABLE signatures (signature, key, PRIMARY KEY (signature, key)) WITHOUT ROWID;
    CREATE TABLE disputed (signature, one, other, PRIMARY KEY (signature, one, other)) WITHOUT ROWID;
    PRAGMA user_version = {_VERSION};
    COMMIT;
"""
UNCITED = "NOT EXISTS (SELECT 1 FROM named WHERE how = 'cites' AND named.id = live.id)"


def _name(checkout: Checkout) -> str:
    return f"distill/{checkout.path.parent.name}-{checkout.path.name}.sqlite"


def location(checkout: Checkout) -> Path:
    return Path(cache.writable_file(_name(checkout)) or database.IN_MEMORY)


def delete(checkout: Checkout) -> None:
    database.delete(_name(checkout))


def is_near(checkout: Checkout) -> bool:
    """Whether catching up with the branch would take only a moment."""
    head = checkout.head() if checkout.exists else None
    reflected = None
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{location(checkout).absolute().as_uri()}?mode=ro", 0.05, uri=True)) as db,
    ):
        if db.execute("PRAGMA user_version").fetchone() == (_VERSION,):
            (reflected,) = db.execute("SELECT head FROM reflects").fetchone()
    if reflected == head:
        return True
    try:
        changes = history.difference(checkout, reflected, head, observations.FOLDER).values()
    except OxError:
        return False
    if len(changes) > _QUICK_FILES:
        return False
    return sum(len(snapshot.blob(checkout, new.id)) for _, new in changes if new and new.is_file) <= _QUICK_BYTES


@contextmanager
def at(
    checkout: Checkout, commit: str | None, progress: Callable[[str], None] = lambda _text: None
) -> Iterator[sqlite3.Connection]:
    """The cache, caught up with a commit. One that is damaged, or from another version, is built again."""
    lock = cache.writable_file(_name(checkout).removesuffix("sqlite") + "lock")
    with locks.held(lock, 600) if lock else nullcontext():
        try:
            db = database.open_or_rebuild(_name(checkout), partial(_caught_up, checkout, commit, progress))
        except OxError:  # git no longer has the commit that it reflects
            delete(checkout)
            db = database.open_or_rebuild(_name(checkout), partial(_caught_up, checkout, commit, progress))
        try:
            with closing(db):
                yield db
        except sqlite3.DatabaseError as error:
            delete(checkout)
            raise OxError(f"The distillation cache was damaged ({error}).", "It is gone now: try again.") from None


def current(checkout: Checkout) -> AbstractContextManager[sqlite3.Connection]:
    return at(checkout, snapshot.Snapshot.of(checkout).commit)


def _caught_up(
    checkout: Checkout, commit: str | None, progress: Callable[[str], None], path: str
) -> sqlite3.Connection:
    db = sqlite3.connect(path)
    try:
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -100000; PRAGMA secure_delete = FAST")
        if db.execute("PRAGMA user_version").fetchone() != (_VERSION,):
            db.execute(f"PRAGMA journal_mode = {database.journal_mode(path)}")
            db.executescript(_SCHEMA)  # fails on another version's tables
        with db:
            (reflected,) = db.execute("SELECT head FROM reflects").fetchone()
            keys, days = _read_changes(
                db, checkout, history.difference(checkout, reflected, commit, "memory"), progress
            )
            _count_days(db, days)
            progress("comparing observations")
            _regroup(db, keys)
            _find_disputes(db)
            db.execute("UPDATE reflects SET head = ?", [commit])
    except BaseException:
        db.close()
        raise
    return db


def _read_changes(
    db: sqlite3.Connection, checkout: Checkout, changes: dict[str, history.Change], progress: Callable[[str], None]
) -> tuple[set[int], set[str]]:
    """Stores what the changed files say. Returns the groups and the days that this touches."""
    touched = set[tuple[int, str]]()  # the group and the day of each observation that came, went or was retracted
    ruled_on = set[str]()  # ids, whose observations may be in a file that is read later
    cited_days = set[str]()
    for number, (path, (old, new)) in enumerate(changes.items(), 1):
        if number % 2000 == 0:
            progress(f"reading {number:,} of {len(changes):,} files")
        if not path.isprintable() or not path.startswith((observations.FOLDER, rulings.FOLDER, _DAILY_FOLDER)):
            continue
        if old:
            touched.update(db.execute("DELETE FROM facts WHERE path = ? RETURNING key, day", [path]))
            ruled_on.update(name for (name,) in db.execute("DELETE FROM named WHERE path = ? RETURNING id", [path]))
            ruled_on |= standing.remove(db, [path])
        data = snapshot.blob(checkout, new.id) if new and new.is_file else b""
        if observations.is_observation(path):
            touched.update(_add_fact(db, each) for each in observations.parse(path, data)[0])
        elif path.startswith(_DAILY_FOLDER):
            cited = [each for each in marks.cited(text.leniently(data)) if each.isprintable()]
            _add_names(db, "cites", cited, path)
            cited_days.update(day for _key, day in _groups_and_days(db, cited))
        else:
            ruling = rulings.parse(data) or rulings.Ruling()
            _add_names(db, "compatible", ruling.compatible, path)
            ruled_on |= standing.add(db, rulings.effects(path, ruling))
    touched.update(_groups_and_days(db, standing.update(db, ruled_on)))
    return {key for key, _day in touched}, cited_days | {day for _key, day in touched}


def _groups_and_days(db: sqlite3.Connection, ids: list[str]) -> sqlite3.Cursor:
    return db.execute(f"SELECT DISTINCT key, day FROM facts WHERE id {AMONG}", [json.dumps(ids)])


def _add_names(db: sqlite3.Connection, how: str, ids: Iterable[str], path: str) -> None:
    db.executemany("INSERT OR IGNORE INTO named VALUES (?, ?, ?)", ((how, each, path) for each in ids))


def _add_fact(db: sqlite3.Connection, fact: observations.Observation) -> tuple[int, str]:
    """Stores the observation, and returns its group and its day."""
    # The earlier of its time and its folder, as a clock that runs ahead must not put it into a day that has not come.
    folder = fact.path.split("/")[2]
    day = min(filter(_is_day, (fact.time[:10], folder)), default="1970-01-01")
    time = fact.time if fact.time.startswith(day) else f"{day}T00:00:00Z"
    key = disputes.group_key(fact.project, fact.text)
    decision = fact.category in ("decision", "direction_change")
    routine = fact.source_type == "session" and not fact.category and fact.text.startswith("Session")
    about = (fact.project, fact.who, decision, routine, fact.session, fact.source_ref)
    row = (fact.id, fact.path, key, day, time, *about, fact.text)
    db.execute("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    return key, day


def _is_day(name: str) -> bool:
    return bool(re.fullmatch(r"\d{4}-\d\d-\d\d", name) and clock.parse(name))


def _count_days(db: sqlite3.Connection, days: set[str]) -> None:
    for day in days:
        db.execute("DELETE FROM days WHERE day = ?", [day])
        rows = db.execute(f"SELECT id, key, {UNCITED} FROM live WHERE day = ? ORDER BY id", [day]).fetchall()
        if rows:
            digest = marks.checksum(" ".join(f"{name}:{key}" for name, key, _uncited in rows))
            pending = sum(uncited for _name, _key, uncited in rows)
            db.execute("INSERT INTO days VALUES (?, ?, ?)", [day, digest, pending])


def _regroup(db: sqlite3.Connection, keys: set[int]) -> None:
    """Counts each group again, and lists in `touched` the signatures that this affects."""
    db.execute("CREATE TEMP TABLE touched (signature, key)")
    for key in sorted(keys):
        _remove_group(db, key)
        _add_group(db, key)
    db.execute("INSERT INTO signatures SELECT * FROM touched WHERE key IS NOT NULL ORDER BY signature, key")


def _remove_group(db: sqlite3.Connection, key: int) -> None:
    for project, content in db.execute("DELETE FROM groups WHERE key = ? RETURNING project, text", [key]).fetchall():
        for signature in Wording(content).signatures(project):
            db.execute("DELETE FROM signatures WHERE signature = ? AND key = ?", [signature, key])
            db.execute("INSERT INTO touched VALUES (?, NULL)", [signature])


def _add_group(db: sqlite3.Connection, key: int) -> None:
    query = "SELECT project, text, decision, time, routine FROM live WHERE key = ? ORDER BY time, id"
    rows = db.execute(query, [key]).fetchall()
    if not rows:
        return
    projects, texts, decisions, times, routines = zip(*rows, strict=True)
    wording = Wording(texts[0])
    group = (key, projects[0], texts[0], any(decisions), len(rows), times[-1], all(routines), " ".join(wording.stems))
    db.execute("INSERT INTO groups VALUES (?, ?, ?, ?, ?, ?, ?, ?)", group)
    if not all(routines):
        db.executemany("INSERT INTO touched VALUES (?, ?)", ((each, key) for each in wording.signatures(projects[0])))


def _find_disputes(db: sqlite3.Connection) -> None:
    """Compares the groups under each signature in `touched` again."""

    @lru_cache(maxsize=20_000)
    def wording(key: int) -> Wording:
        return Wording(db.execute("SELECT text FROM groups WHERE key = ?", [key]).fetchone()[0])

    db.execute("DELETE FROM disputed WHERE signature IN (SELECT signature FROM touched)")
    shared = f"""SELECT signature, json_group_array(key) FROM signatures
        WHERE signature IN (SELECT signature FROM touched)
        GROUP BY signature HAVING count(*) BETWEEN 2 AND {_MOST_COMPARED}"""
    for signature, keys in db.execute(shared).fetchall():
        rows = db.execute(f"SELECT key, stems FROM groups WHERE key {AMONG}", [keys])
        stems = {key: joined.split(" ") for key, joined in rows}
        if len(set(map(frozenset, stems.values()))) > _MOST_RIVALS:
            continue
        is_sample = signature % 2 == 0
        for one, other in combinations(sorted(stems), 2):
            if disputes.far_apart(stems[one], stems[other]):
                continue
            # Only the signature for "all but that word" shows how many other words fill its place.
            if is_sample and all(len(side) < 2 for side in disputes.differences(wording(one), wording(other))):
                continue
            if disputes.contradict(wording(one), wording(other)):
                db.execute("INSERT INTO disputed VALUES (?, ?, ?)", [signature, one, other])
    db.execute("DROP TABLE touched")
