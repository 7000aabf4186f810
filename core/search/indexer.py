"""Brings an index from the commit that it reflects to the branch's tip, by the difference between their trees.

It reads git's objects and not the work tree, so no link can lead it outside. It does without pygit2, and if it
can without git, since the prompt hook catches up a few records itself.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from core import clock
from core.repo import lfs
from core.search import loose_objects, tokens
from core.search.document import RETRACTION, Document
from core.search.index import COLUMNS, Index, searchable
from recall import record_types

LARGEST_FILE = 64 * 2**20
PASSAGE, MOST_PASSAGES = 2400, 500  # characters; a longer text is found by its first 500 passages
_AT_ONCE, _BYTES_AT_ONCE = 2000, 4 * 2**20
_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


def catch_up(index: Index, progress: Callable[[str], None] | None = None, most: int | None = None) -> bool:
    """False, with nothing done, when more than `most` files or folders have changed."""
    db = index.db
    db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
    with db:
        head = index.repo.head()
        few = None if most is None else loose_objects.units(index.repo.path, index.commit, head)
        changed, afresh = _changed(index, head) if few is None else (dict.fromkeys(few), False)
        if most is not None and len(changed) > most:
            return False
        if afresh:
            for name in ("passages", "stems", "retracted"):
                db.execute(f"DELETE FROM {name}")
            db.execute("INSERT INTO search(search) VALUES ('delete-all')")
            db.execute("UPDATE reflects SET passages = 0, words = 0")
        writer, units = _Writer(index), list(changed)
        for start in range(0, len(units), _AT_ONCE):
            if progress and len(units) > _AT_ONCE // 4:
                progress(f"indexing {index.repo.kind}: {start:,} of {len(units):,}")
            some = units[start : start + _AT_ONCE]
            writer.remove(some)
            blobs = {unit: changed.pop(unit) for unit in some}
            for unit, files in _contents(index, head, blobs) if few is None else few.items():
                for document in record_types.documents(unit, files) if files else ():
                    writer.add(unit, _credited(index, head, document))
            writer.flush()
        db.execute("UPDATE reflects SET head = ?", [head])
    return True


def _git(index: Index, *arguments: str, stdin: bytes = b"") -> bytes:
    from pathlib import Path

    from core.repo import git

    folder = Path(index.repo.path)
    return git.run(folder, *arguments, stdin=stdin, variables=git.without_index(folder))


def _changed(index: Index, head: str | None) -> tuple[dict[str, str | None], bool]:
    """Each unit that differs, with its blob if it is one file; and whether that is counted from nothing."""
    from core.repo import git

    flags, afresh = ("diff-tree", "-r", "-z", "--raw", "--no-renames"), False
    try:
        output = _git(index, *flags, index.commit or _EMPTY_TREE, head or _EMPTY_TREE)
    except git.GitFailed:  # the commit that it reflected is gone
        output, afresh = _git(index, *flags, _EMPTY_TREE, head or _EMPTY_TREE), True
    changed: dict[str, str | None] = {}
    for found in re.finditer(rb":\d+ (\d+) \w+ (\w+) \w+\0([^\0]*)\0", output):
        if unit := record_types.unit_of(found[3].decode(errors="replace")):
            changed[unit] = found[2].decode() if found[1].startswith(b"100") else None
    return changed, afresh


def _contents(index: Index, head: str | None, units: dict[str, str | None]) -> Iterator[tuple[str, dict[str, bytes]]]:
    """The regular files of each unit, read a few megabytes at a time."""
    wanted = [(unit, unit, blob) for unit, blob in units.items() if blob and not unit.endswith("/")]
    folders = [unit for unit in units if unit.endswith("/")] if head else []
    listed = b"".join(
        _git(index, "ls-tree", "-r", "-z", str(head), "--", *folders[at : at + 200])
        for at in range(0, len(folders), 200)
    )
    for found in re.finditer(rb"(\d+) \w+ (\w+)\t([^\0]*)\0", listed):
        if found[1].startswith(b"100") and (unit := record_types.unit_of(path := found[3].decode(errors="replace"))):
            wanted.append((unit, path, found[2].decode()))
    last, files = "", dict[str, bytes]()
    for (unit, path, _), data in zip(wanted, _blobs(index, [blob for _, _, blob in wanted]), strict=True):
        if unit != last and files:
            yield last, files
            files = {}
        last = unit
        if data is not None and not lfs.is_pointer(data):
            files[path] = data
    if files:
        yield last, files


def _blobs(index: Index, ids: list[str]) -> Iterator[bytes | None]:
    if not ids:
        return
    rows = _git(index, "cat-file", "--batch-check=%(objectsize)", stdin="\n".join(ids).encode()).splitlines()
    sizes = [int(row) if row.isdigit() and int(row) <= LARGEST_FILE else None for row in rows]
    start = 0
    while start < len(ids):
        end, total = start, 0
        while end < len(ids) and total < _BYTES_AT_ONCE:
            end, total = end + 1, total + (sizes[end] or 0)
        asked = "".join(f"{ids[number]}\n" for number in range(start, end) if sizes[number] is not None)
        output, at = _git(index, "cat-file", "--batch=", "--buffer", stdin=asked.encode()), 0
        for size in sizes[start:end]:
            yield None if size is None else output[at + 1 : at + 1 + size]
            at += 0 if size is None else size + 2
        start = end


def _credited(index: Index, head: str | None, document: Document) -> Document:
    """MEMORY.md names no author or date, so its last commit does."""
    if document.kind == "guide" and head:
        last = _git(index, "rev-list", "-1", "--format=%an%n%at", head, "--", document.path).decode(errors="replace")
        _, document.author, seconds = last.split("\n")[:3]
        document.time = clock.stamp(datetime.fromtimestamp(min(int(seconds or 0), 2**35), UTC))
    return document


def passages(text: str) -> Iterator[str]:
    """Cut between paragraphs where possible, else between lines or words."""
    start = 0
    for _ in range(MOST_PASSAGES):
        if len(text) - start <= PASSAGE:
            yield text[start:]
            return
        cuts = (text.rfind(gap, start + PASSAGE // 2, start + PASSAGE) for gap in ("\n\n", "\n", " "))
        end = next((cut for cut in cuts if cut > 0), start + PASSAGE)
        yield text[start:end]
        start = end


def _storable(value: str) -> str:
    return value if value.isascii() else value.encode(errors="replace").decode()


class _Writer:
    def __init__(self, index: Index) -> None:
        self.db, self.stemmer = index.db, tokens.Stemmer()
        self.added: list[tuple[int, str, str]] = []

    def remove(self, units: Sequence[str]) -> None:
        where = "unit IN (SELECT value FROM json_each(?))"
        self.db.execute(f"DELETE FROM retracted WHERE {where}", [json.dumps(units)])
        rows = self.db.execute(f"SELECT number, title, text FROM passages WHERE {where}", [json.dumps(units)])
        if old := [(number, *searchable(title, text)) for number, title, text in rows]:
            self.db.executemany("INSERT INTO search(search, rowid, head, body) VALUES ('delete', ?, ?, ?)", old)
            self.db.execute(f"DELETE FROM passages WHERE {where}", [json.dumps(units)])
            self._count(old, -1)

    def add(self, unit: str, document: Document) -> None:
        if document.kind == RETRACTION:
            self.db.execute("INSERT OR IGNORE INTO retracted VALUES (?, ?)", [document.id, unit])
            return
        details = json.dumps(document.details) if document.details else ""
        fields = vars(document) | {"files": "\n".join(document.files), "details": details}
        insert = f"INSERT INTO passages (unit, part, {', '.join(COLUMNS)}) VALUES (?, ?{', ?' * len(COLUMNS)})"
        for part, text in enumerate(passages(document.text)):
            row = {name: _storable(text if name == "text" else fields[name]) for name in COLUMNS}
            row["title"] = row["title"] or (_storable(document.heading[:200]) if part else "")
            number = self.db.execute(insert, [unit, part, *row.values()]).lastrowid
            self.added.append((number or 0, *searchable(row["title"], row["text"])))
        if len(self.added) >= _AT_ONCE:
            self.flush()

    def flush(self) -> None:
        self.db.executemany("INSERT INTO search(rowid, head, body) VALUES (?, ?, ?)", self.added)
        self._count(self.added, 1)
        self.added = []

    def _count(self, rows: Sequence[tuple[int, str, str]], sign: int) -> None:
        counts = self.stemmer.frequencies(row[1:] for row in rows)
        add = "INSERT INTO stems VALUES (?, ?) ON CONFLICT DO UPDATE SET passages = passages + excluded.passages"
        self.db.executemany(add, ((stem, sign * number) for stem, number in counts))
        if sign < 0:
            self.db.executemany("DELETE FROM stems WHERE stem = ? AND passages <= 0", (row[:1] for row in counts))
        length = sum(len(head.split()) + len(body.split()) for _, head, body in rows)
        self.db.execute(
            "UPDATE reflects SET passages = passages + ?, words = words + ?", [sign * len(rows), sign * length]
        )
