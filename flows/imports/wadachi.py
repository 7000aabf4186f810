"""A wadachi store or its export. Texts are in the files; ids, status, history and decisions are in SQLite."""

import re
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from core import clock, front_matter, markdown
from core.errors import BadInput
from flows.imports.reading import Item, Reading
from flows.imports.source import DATABASE_FILES, Source, normalise_path
from teamctx.memories.model import Fields, Version

Row = defaultdict[str, str]  # a column that an older schema lacks reads as empty

_DATABASE = re.compile(r"((?:[^/]+/)?)brain\.db")
_MEMORY_FILE = re.compile(r"(?:global|projects/([^/]+))/[^/]+")
_PROSE_LINK = re.compile(r"(?i)\[\[[^\[\]\n]*\]\]|\b(memory\s)(#\d+)\b")
_TABLES = ("memories", "memory_versions", "beliefs", "decisions", "insights", "desks")


def _store_folder(source: Source) -> str | None:
    """Returns "", or the folder in which an archive holds the store. None if there is no store."""
    folders = [match[1] for match in map(_DATABASE.fullmatch, source.files) if match]
    if folders:
        return min(folders, key=len)
    for name in source.notes:
        for base in ("", name.partition("/")[0] + "/"):
            with suppress(BadInput):
                is_in_place = _MEMORY_FILE.fullmatch(name, len(base))
                if is_in_place and front_matter.parse(source.note(name)).word("type") == "memory":
                    return base
    return None


def recognises(source: Source) -> bool:
    return _store_folder(source) is not None


def read(source: Source) -> Reading:
    reading = Reading()
    base = _store_folder(source) or ""
    tables = _read_tables(source, base)
    beliefs = {row["memory_id"]: row for row in tables["beliefs"]}
    earlier: dict[str, list[Row]] = defaultdict(list)
    for row in tables["memory_versions"]:
        earlier[row["memory_id"]].append(row)
    listed = {base + normalise_path(row["filepath"]) for row in tables["memories"]}
    loose = (name.removeprefix(base) for name in source.notes if name.startswith(base) and name not in listed)
    unlisted = [Row(str, filepath=path) for path in loose if _MEMORY_FILE.fullmatch(path)]
    for row in (*tables["memories"], *unlisted):
        path = normalise_path(row["filepath"])
        with reading.skipping(path or f"memory #{row['id']}"):
            if base + path not in source.files:
                raise BadInput("Its file is missing, or is outside the store.")
            belief = beliefs.get(row["id"], Row(str))
            reading.items.append(_memory(reading, path, row, belief, earlier[row["id"]], source.note(base + path)))
    reading.items.extend(_decision(reading, row) for row in tables["decisions"])
    if base + "brain.db" not in source.files:
        reading.note_loss("brain.db", "Without it there is no history, status or decision.")
    if tables["insights"]:
        reading.note_loss("brain.db", "Insights are suggestions, not memories.")
    if tables["desks"]:
        reading.note_loss("brain.db", "Desks are not memories.")
    if any(row["access_count"] not in ("", "0") for row in tables["memories"]):
        reading.note_loss("brain.db", "Access counts stay behind: each machine counts for itself.")
    return reading


def _read_tables(source: Source, base: str) -> dict[str, list[Row]]:
    """Reads a copy of the database and its log: even a read-only open would leave files in the source."""
    tables: dict[str, list[Row]] = {name: [] for name in _TABLES}
    if base + "brain.db" not in source.files:
        return tables
    with tempfile.TemporaryDirectory() as folder:
        for name in DATABASE_FILES:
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


def _memory(reading: Reading, path: str, row: Row, belief: Row, earlier: list[Row], content: str) -> Item:
    contents = [*(each["content"] for each in earlier), content]
    pages = [front_matter.parse(each.replace("\r\n", "\n"), verbatim=["title"]) for each in contents]
    from_database = {key: row[key] for key in ("title", "tags", "category") if row[key]}
    pages[-1] = replace(pages[-1], values={**pages[-1].values, **from_database})
    in_folder = _MEMORY_FILE.fullmatch(path)
    project = _project(row["project"] or (in_folder and in_folder[1]) or "")
    created = row["created_at"] or pages[-1].word("created")
    # Each version began when the one before it was replaced.
    times = [pages[0].word("updated") or created, *(each["replaced_at"] for each in earlier)]
    versions: list[Version] = []
    for number, (page, time) in enumerate(zip(pages, times, strict=True)):
        fields = Fields(
            text=_link_mentions(page.body),
            title=page.word("title") or pages[-1].word("title"),
            category=reading.category(path, page.word("category")),
            tags=front_matter.words(page.values.get("tags")),
            scope="project" if project else "personal",
        )
        replaces = (versions[-1].id,) if versions else ()
        versions.append(Version(str(number), fields, replaces, reading.time(path, time), "wadachi"))
    current = replace(
        versions[-1].fields,
        state=belief["status"].lower() or "active",
        reason=belief["review_reason"],
        successor=f"#{belief['superseded_by']}" if belief["superseded_by"] else "",
        expires=belief["valid_until"],
    )
    versions[-1] = replace(versions[-1], fields=current)
    if belief["confidence"] not in ("", "0.7") or front_matter.words(belief["sources"]):
        reading.note_loss(path, "ox keeps no confidence and no list of sources.")
    stem = Path(path).stem
    names = (f"#{row['id']}", path.removesuffix(".md"), stem, current.title)
    return Item(path, tuple(versions), _identity(stem, created), project, names)


def _link_mentions(text: str) -> str:
    """Turns "memory #12" into a link, outside code and other links."""

    def link(found: re.Match[str]) -> str:
        return f"{found[1]}[[{found[2]}|{found[2]}]]" if found[1] else found[0]

    return "".join(piece if is_code else _PROSE_LINK.sub(link, piece) for piece, is_code in markdown.split_code(text))


def _decision(reading: Reading, row: Row) -> Item:
    source = f"decision D{row['id']}"
    project = _project(row["project"])
    fields = Fields(
        text=f"{row['decision']}\n\nContext: {row['context']}" if row["context"] else row["decision"],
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
