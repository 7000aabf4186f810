"""Writes documents into an index as passages, and keeps its statistics."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from core import strings
from core.search import by_file, standing, tokens
from core.search.database import AMONG
from core.search.document import DISTILLED, RETRACTION, Document
from core.search.index import COLUMNS, Index, searchable

PASSAGE = 2400  # characters
MOST_PASSAGES = 500  # a longer text is found by these first ones
_AT_ONCE = 2000
_INSERT = f"INSERT INTO passages (unit, part, {', '.join(COLUMNS)}) VALUES (?, ?{', ?' * len(COLUMNS)})"


def passages(text: str) -> Iterator[str]:
    """Cuts between paragraphs where possible, else between lines or words."""
    start = 0
    for _ in range(MOST_PASSAGES):
        if len(text) - start <= PASSAGE:
            yield text[start:]
            return
        cuts = (text.rfind(gap, start + PASSAGE // 2, start + PASSAGE) for gap in ("\n\n", "\n", " "))
        end = next((cut for cut in cuts if cut > 0), start + PASSAGE)
        yield text[start:end]
        start = end


def _digest(title: str, text: str) -> int:
    """63 bits. hashlib would take a hook longer to import than all of its indexing."""
    data = f"{title}\n{text}".strip().encode()
    return (zlib.crc32(data) << 31) ^ zlib.crc32(data[::-1]) if data else 0


class Writer:
    def __init__(self, index: Index) -> None:
        self.db = index.db
        self.stemmer = tokens.Stemmer()
        self.added: list[tuple[int, str, str]] = []  # the number, head and body of passages not yet searchable
        self.ruled_on: set[str] = set()  # the records whose standing is to be worked out again

    def clear(self) -> None:
        for table in ("reflects", "passages", "keys", "stems", "audiences", "effects", "standing"):
            self.db.execute(f"DELETE FROM {table}")
        self.db.execute("INSERT INTO search(search) VALUES ('delete-all')")
        self.db.execute("UPDATE totals SET passages = 0, words = 0")

    def reflect(self, heads: Mapping[str, str | None]) -> None:
        self.db.executemany("INSERT OR REPLACE INTO reflects VALUES (?, ?)", heads.items())

    def remove(self, units: Sequence[str]) -> None:
        listed = [json.dumps(units)]
        self.ruled_on |= standing.remove(self.db, units)
        rows = self.db.execute(f"SELECT number, title, text FROM passages WHERE unit {AMONG}", listed)
        removed = [(number, *searchable(title, text)) for number, title, text in rows]
        if removed:
            self.db.executemany("INSERT INTO search(search, rowid, head, body) VALUES ('delete', ?, ?, ?)", removed)
            for table in ("keys", "audiences"):
                self.db.executemany(f"DELETE FROM {table} WHERE passage = ?", [row[:1] for row in removed])
            self.db.execute(f"DELETE FROM passages WHERE unit {AMONG}", listed)
            self._count(removed, -1)

    def add(self, unit: str, document: Document) -> None:
        if document.kind == RETRACTION:
            how, other = document.details.get("how", standing.RETRACTED), document.details.get("other", "")
            self.ruled_on |= standing.add(self.db, [standing.Effect(document.id, how, other, unit)])
            return
        fields = vars(document).copy()
        fields["files"] = "\n".join(document.files)
        fields["details"] = json.dumps(document.details) if document.details else ""
        for part, text in enumerate(passages(document.text)):
            fields["text"] = text
            if part and not document.title:
                fields["title"] = document.heading[:200]
            row = {name: strings.encodable(fields[name]) for name in COLUMNS[:-1]}
            digest = 0 if document.state == DISTILLED else _digest(row["title"], row["text"])
            number = self.db.execute(_INSERT, [unit, part, *row.values(), digest]).lastrowid or 0
            self.added.append((number, *searchable(row["title"], row["text"])))
            keys = list(by_file.keys(() if part else document.files, f"{row['title']} {row['text']}"))
            if part == 0:
                keys += document.keys
            if keys:
                rows = [(document.kind, name, strings.encodable(value), number) for name, value in keys]
                self.db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?, ?, ?)", rows)
            for name, sees in (("only_for", True), ("not_for", False)):
                for person in document.details.get(name, ()):
                    self.db.execute("INSERT INTO audiences VALUES (?, ?, ?)", [number, strings.encodable(person), sees])
        if len(self.added) >= _AT_ONCE:
            self.flush()

    def flush(self) -> None:
        self.db.executemany("INSERT INTO search(rowid, head, body) VALUES (?, ?, ?)", self.added)
        self._count(self.added, 1)
        self.added = []

    def _count(self, rows: Sequence[tuple[int, str, str]], sign: int) -> None:
        """Adds the passages to the statistics, or with a `sign` of -1 takes them out."""
        counts = self.stemmer.frequencies((head, body) for _, head, body in rows)
        add = "INSERT INTO stems VALUES (?, ?) ON CONFLICT DO UPDATE SET passages = passages + excluded.passages"
        self.db.executemany(add, ((stem, sign * number) for stem, number in counts))
        if sign < 0:
            self.db.executemany("DELETE FROM stems WHERE stem = ? AND passages <= 0", ((stem,) for stem, _ in counts))
        words = sum(len(head.split()) + len(body.split()) for _, head, body in rows)
        self.db.execute(
            "UPDATE totals SET passages = passages + ?, words = words + ?", [sign * len(rows), sign * words]
        )


@contextmanager
def replacing(index: Index) -> Iterator[Writer]:
    """One transaction, for a caller that finds out by itself which units have changed."""
    index.db.executescript("PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE")
    with index.db:
        writer = Writer(index)
        yield writer
        writer.flush()
