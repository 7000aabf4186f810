"""A wadachi store or its export. Texts are in the files; ids, status, history and decisions are in SQLite."""

import re
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from core import clock
from core.errors import BadInput
from flows.imports import front_matter, links
from flows.imports.reading import Item, Reading, Remark
from flows.imports.source import Source, plain
from teamctx.memories.model import Fields, Version

Row = defaultdict[str, str]  # a column that an older schema lacks reads as empty

_DATABASE = re.compile(r"((?:[^/]+/)?)brain\.db")
_MEMORY = re.compile(r"(?:global|projects/([^/]+))/[^/]+")
_PROSE_LINK = re.compile(rf"(?ims){links.CODE}|\[\[[^\[\]\n]*\]\]|\b(memory\s)(#\d+)\b")
_TABLES = ("memories", "memory_versions", "beliefs", "decisions", "insights", "desks")


def _base(source: Source) -> str | None:
    """An archive may hold the store in a folder of its own."""
    if found := [each[1] for each in map(_DATABASE.fullmatch, source.files) if each]:
        return min(found, key=len)
    for name in source.notes:
        for base in ("", name.partition("/")[0] + "/"):
            with suppress(BadInput):
                if (
                    _MEMORY.fullmatch(name, len(base))
                    and front_matter.parse(source.note(name)).word("type") == "memory"
                ):
                    return base
    return None


def recognises(source: Source) -> bool:
    return _base(source) is not None


def read(source: Source) -> Reading:
    reading, base = Reading(), _base(source) or ""
    tables = _tables(source, base)
    beliefs = {row["memory_id"]: row for row in tables["beliefs"]}
    earlier: dict[str, list[Row]] = defaultdict(list)
    for row in tables["memory_versions"]:
        earlier[row["memory_id"]].append(row)
    listed = {base + plain(row["filepath"]) for row in tables["memories"]}
    loose = (name for name in source.notes if name.startswith(base) and name not in listed)
    unlisted = [Row(str, filepath=name[len(base) :]) for name in loose if _MEMORY.fullmatch(name, len(base))]
    for row in (*tables["memories"], *unlisted):
        path = plain(row["filepath"])
        with reading.skipping(path or f"memory #{row['id']}"):
            if base + path not in source.files:
                raise BadInput("Its file is missing, or is outside the store.")
            contents = [each["content"] for each in earlier[row["id"]]] + [source.note(base + path)]
            times = [each["replaced_at"] for each in earlier[row["id"]]]
            reading.items.append(_memory(reading, path, row, beliefs.get(row["id"], Row(str)), contents, times))
    reading.items.extend(_decision(reading, row) for row in tables["decisions"])
    losses = {
        "Without it there is no history, status or decision.": base + "brain.db" not in source.files,
        "Insights are suggestions, not memories.": tables["insights"],
        "Desks are not memories.": tables["desks"],
        "Access counts stay behind: each machine counts for itself.": any(
            row["access_count"] not in ("", "0") for row in tables["memories"]
        ),
    }
    reading.lost.extend(Remark("brain.db", reason) for reason, applies in losses.items() if applies)
    return reading


def _tables(source: Source, base: str) -> dict[str, list[Row]]:
    """From a copy, with its write-ahead log: even a read-only open would leave files in the source."""
    tables: dict[str, list[Row]] = {name: [] for name in _TABLES}
    if base + "brain.db" not in source.files:
        return tables
    with tempfile.TemporaryDirectory() as folder:
        for name in ("brain.db", "brain.db-wal"):
            if base + name in source.files:
                Path(folder, name).write_bytes(source.data(base + name))
        try:
            with closing(sqlite3.connect(Path(folder, "brain.db"))) as database:
                database.text_factory = lambda data: data.decode(errors="replace")
                database.row_factory = _row
                present = {row["name"] for row in database.execute("SELECT * FROM sqlite_master WHERE type = 'table'")}
                for name in present.intersection(_TABLES):
                    tables[name] = database.execute(f"SELECT * FROM {name} ORDER BY rowid").fetchall()
        except sqlite3.Error as error:
            raise BadInput(
                f"brain.db cannot be read: {error}.",
                "Restore it from wadachi's backups, or import a copy of the store without it, for the texts alone.",
            ) from None
    return tables


def _row(cursor: sqlite3.Cursor, values: tuple[object, ...]) -> Row:
    cells = zip(cursor.description, values, strict=True)
    return Row(str, {column[0]: str(value) for column, value in cells if isinstance(value, str | int | float)})


def _memory(reading: Reading, path: str, row: Row, belief: Row, contents: list[str], times: list[str]) -> Item:
    pages = [front_matter.parse(each.replace("\r\n", "\n"), verbatim=["title"]) for each in contents]
    stated = {key: row[key] for key in ("title", "tags", "category") if row[key]}
    pages[-1] = replace(pages[-1], values={**pages[-1].values, **stated})
    folder = _MEMORY.fullmatch(path)
    project = _project(row["project"] or (folder and folder[1]) or "")
    created, stem = row["created_at"] or pages[-1].word("created"), Path(path).stem
    versions = [
        Version(
            str(number),
            Fields(
                text=_PROSE_LINK.sub(lambda it: f"{it[1]}[[{it[2]}|{it[2]}]]" if it[1] else it[0], page.body),
                title=page.word("title") or pages[-1].word("title"),
                category=reading.category(path, page.word("category")),
                tags=front_matter.words(page.values.get("tags")),
                scope="project" if project else "personal",
            ),
            (str(number - 1),) if number else (),
            reading.time(path, since),
            "wadachi",
        )
        for number, (page, since) in enumerate(zip(pages, (pages[0].word("updated") or created, *times), strict=True))
    ]
    status = replace(
        versions[-1].fields,
        state=belief["status"].lower() or "active",
        reason=belief["review_reason"],
        successor=belief["superseded_by"] and f"#{belief['superseded_by']}",
        expires=belief["valid_until"],
    )
    if belief["confidence"] not in ("", "0.7") or front_matter.words(belief["sources"]):
        reading.lost.append(Remark(path, "ox keeps no confidence and no list of sources."))
    names = (f"#{row['id']}", path.removesuffix(".md"), stem, status.title)
    return Item(path, (*versions[:-1], replace(versions[-1], fields=status)), _identity(stem, created), project, names)


def _decision(reading: Reading, row: Row) -> Item:
    source, project = f"decision D{row['id']}", _project(row["project"])
    fields = Fields(
        text=row["decision"] + (row["context"] and f"\n\nContext: {row['context']}"),
        category="decision",
        scope="project" if project else "personal",
        rationale=row["rationale"],
        alternatives=row["alternatives"],
    )
    version = Version("0", fields, at=reading.time(source, row["created_at"]), author="wadachi")
    return Item(source, (version,), _identity(row["decision"], row["created_at"]), project, (f"D{row['id']}",))


def _project(name: str) -> str:
    return "" if name.lower() == "global" else name


def _identity(name: str, created: str) -> str:
    """Row numbers and file names recur in every store. With the microsecond of creation they do not."""
    moment = clock.parse(created)
    return f"wadachi {name} {moment.isoformat()}" if moment and moment.microsecond else ""
