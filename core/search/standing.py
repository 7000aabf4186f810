"""Which records rulings have taken out of use. The search index and the distillation cache both keep these tables.

`effects` holds what each ruling says of each record, and `standing` those effects that hold. That depends on which
rulings exist and not on their order, so every clone comes to the same answer.
"""

import json
import sqlite3
from collections import namedtuple
from collections.abc import Collection, Iterable, Sequence

from core.search.database import AMONG

# What a ruling can say of a record, and what `other` then is.
RETRACTED = "retracted"
LOST = "lost"  # a dispute; the record that won
REPLACED = "replaced"  # its successor
HELD = "held"  # back from some readers; the condition, as JSON
UNDONE = "undone"  # the ruling that no longer counts for this record
REPLACED_IF = "replaced if"  # only in `standing`: its successor is held, so it is replaced for those who see that
WITHDRAWALS = (RETRACTED, LOST, REPLACED)

Effect = namedtuple("Effect", "id how other ruling")  # `ruling` is a path

SCHEMA = """
    CREATE TABLE IF NOT EXISTS effects (id, how, other, ruling, PRIMARY KEY (id, how, other, ruling)) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS effects_by_ruling ON effects (ruling);
    CREATE INDEX IF NOT EXISTS effects_by_other ON effects (other);
    CREATE TABLE IF NOT EXISTS standing (id, how, other, ruling, PRIMARY KEY (id, how, other, ruling)) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS standing_by_how ON standing (how)
"""
_CONNECTED = f"""
    WITH RECURSIVE connected(id) AS (
        SELECT value FROM json_each(?)
        UNION SELECT other FROM connected JOIN effects USING (id) WHERE how IN ('{LOST}', '{REPLACED}')
        UNION SELECT effects.id FROM connected JOIN effects ON other = connected.id
    ) SELECT id FROM connected
"""


def add(db: sqlite3.Connection, effects: Sequence[Effect]) -> set[str]:
    """Returns the ids to pass to `update`, as `remove` does."""
    db.executemany("INSERT OR IGNORE INTO effects VALUES (?, ?, ?, ?)", effects)
    return {each.id for each in effects}


def remove(db: sqlite3.Connection, rulings: Sequence[str]) -> set[str]:
    rows = db.execute(f"DELETE FROM effects WHERE ruling {AMONG} RETURNING id, how, other", [json.dumps(rulings)])
    return {name for one, how, other in rows for name in ((one, other) if how in (LOST, REPLACED) else (one,))}


def update(db: sqlite3.Connection, touched: Collection[str]) -> list[str]:
    """Works out the standing of these records, and of those that are tied to them. Returns the ids of them all."""
    if not touched:
        return []
    names = [name for (name,) in db.execute(_CONNECTED, [json.dumps(list(touched))])]
    holding = _holding(read(db, names, "effects"))
    db.execute(f"DELETE FROM standing WHERE id {AMONG}", [json.dumps(names)])
    db.executemany("INSERT OR IGNORE INTO standing VALUES (?, ?, ?, ?)", holding)
    return names


def read(db: sqlite3.Connection, names: Iterable[str], table: str = "standing") -> list[Effect]:
    rows = db.execute(f"SELECT * FROM {table} WHERE id {AMONG}", [json.dumps(list(names))])
    return list(map(Effect._make, rows))


def conditional(db: sqlite3.Connection) -> list[Effect]:
    """What depends on who reads. There are few, since a hold ends with a merge or a review."""
    return list(map(Effect._make, db.execute("SELECT * FROM standing WHERE how IN (?, ?)", [HELD, REPLACED_IF])))


def _holding(effects: Sequence[Effect]) -> list[Effect]:
    taken_back = undone(effects)
    live = [each for each in effects if each.how != UNDONE and (each.id, each.ruling) not in taken_back]
    held = {each.id for each in live if each.how == HELD}
    # Two people who each chose one record over the other have decided nothing, so neither record goes.
    circular = in_circles({(each.id, each.other) for each in live if each.how in (LOST, REPLACED)})
    live = [each for each in live if (each.id, each.other) not in circular]
    return [each._replace(how=REPLACED_IF) if each.how == REPLACED and each.other in held else each for each in live]


def undone(effects: Sequence[Effect]) -> set[tuple[str, str]]:
    """Each record with a ruling that no longer counts for it. An undo may be undone too, hence the rounds."""
    undos = [each for each in effects if each.how == UNDONE]
    found: set[tuple[str, str]] = set()
    for _ in undos:
        before = found
        found = {(each.id, each.other) for each in undos if (each.id, each.ruling) not in before}
        if found == before:
            break
    return found


def in_circles(links: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """The links from which a way leads back to their start."""
    from graphlib import CycleError, TopologicalSorter

    following: dict[str, set[str]] = {}
    for start, end in links:
        following.setdefault(start, set()).add(end)
    try:
        TopologicalSorter(following).prepare()
    except CycleError:
        reached = {end: _reached_from(end, following) for end in {end for _, end in links}}
        return {(start, end) for start, end in links if start in reached[end]}
    return set()


def _reached_from(start: str, following: dict[str, set[str]]) -> set[str]:
    reached = {start}
    waiting = [start]
    while waiting:
        new = following.get(waiting.pop(), set()) - reached
        reached |= new
        waiting += new
    return reached
