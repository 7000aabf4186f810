"""One index's vectors: a cache by content and model, which outlives a rebuild of the index.

A search compares only the vectors' signs at first, which take 48 bytes each, and then reads the nearest few in full.
"""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.search import database, index, marks, similarity
from core.search.database import AMONG
from core.search.index import Index
from core.search.meaning.model import Model, Vector

_VERSION = 1
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS signs (number INTEGER PRIMARY KEY AUTOINCREMENT, digest UNIQUE, bits);
    CREATE TABLE IF NOT EXISTS vectors (digest INTEGER PRIMARY KEY, vector);
    CREATE TABLE IF NOT EXISTS done (one PRIMARY KEY, build, passage)
"""
_AT_ONCE = 500


class _Signs(NamedTuple):
    last: tuple[int, int] | None  # the number and digest of the last row that was read
    digests: NDArray[np.int64]
    bits: NDArray[np.uint64]  # a column for each vector


_LOADED: dict[str, _Signs] = {}  # by file, for a server's next search


class Vectors:
    def __init__(self, of: Index, model: Model) -> None:
        self.index = of
        self.model = model
        self.name = f"{index.vectors_name(of.repo)}{model.key}.sqlite"
        wait = 0.02 if of.hurry else 60
        self.db = database.open_or_rebuild(self.name, lambda path: database.connect(path, _VERSION, _SCHEMA, wait))

    def close(self) -> None:
        self.db.close()

    def missing(self, most: int = -1) -> dict[int, int]:
        """The passages that have no vector, as their digests with one passage's number each, the newest first."""
        row = self.db.execute("SELECT passage FROM done WHERE build = ?", [self.index.build]).fetchone()
        (last,) = self.index.db.execute("SELECT max(number) FROM passages").fetchone()
        start = row[0] if row else 0
        found: dict[int, int] = {}
        sql = "SELECT digest, number FROM passages WHERE number > ? AND +digest ORDER BY number DESC"
        rows = self.index.db.execute(sql, [start])
        while not 0 <= most <= len(found) and (batch := dict(rows.fetchmany(_AT_ONCE))):
            known = self.db.execute(f"SELECT digest FROM signs WHERE digest {AMONG}", [json.dumps(list(batch))])
            present = {digest for (digest,) in known}
            found |= {digest: number for digest, number in batch.items() if digest not in present}
        rows.close()
        if not found and (last or 0) > start:
            self.db.execute("INSERT OR REPLACE INTO done VALUES (1, ?, ?)", [self.index.build, last])
        return found

    def add(self, passages: Sequence[int], threads: int = 1) -> None:
        """One step, which is kept if a later one is interrupted."""
        sql = f"SELECT digest, title, text FROM passages WHERE number {AMONG}"
        rows = self.index.db.execute(sql, [json.dumps(list(passages))]).fetchall()
        texts = [similarity.titled(title, marks.stripped(text)).strip() for _, title, text in rows]
        vectors = list(self.model.embed_each(texts, threads))
        self.db.executescript("PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE")
        with self.db:
            for (digest, _, _), vector in zip(rows, vectors, strict=True):
                small = np.round(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8)
                self.db.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", [digest, small.tobytes()])
                self.db.execute(
                    "INSERT OR IGNORE INTO signs VALUES (NULL, ?, ?)", [digest, _signs_of(vector).tobytes()]
                )

    def drop_unused(self) -> None:
        used = {digest for (digest,) in self.index.db.execute("SELECT digest FROM passages")}
        unused = [row for row in self.db.execute("SELECT digest FROM signs") if row[0] not in used]
        self.db.executescript("PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
        with self.db:
            for table in ("signs", "vectors"):
                self.db.executemany(f"DELETE FROM {table} WHERE digest = ?", unused)

    def nearest(self, to: Vector, most: int, among: Collection[int] | None = None) -> list[int]:
        """The digests of those whose signs are most like its own."""
        _, digests, bits = self._signs()
        if among is not None:
            wanted = np.isin(digests, np.fromiter(among, np.int64))
            digests, bits = digests[wanted], bits[:, wanted]
        if len(digests) > most:
            distances = np.zeros(len(digests), np.uint16)
            for row, own in zip(bits, _signs_of(to), strict=True):
                distances += np.bitwise_count(row ^ own)
            digests = digests[np.argpartition(distances, most)[:most]]
        return [int(each) for each in digests]

    def likeness(self, to: Vector, digests: Collection[int]) -> dict[int, float]:
        """From about 0, for an unrelated text, to 1. Those with no vector yet are left out."""
        sql = f"SELECT digest, vector FROM vectors WHERE digest {AMONG}"
        rows = self.db.execute(sql, [json.dumps(list(digests))]).fetchall()
        vectors = np.frombuffer(b"".join(row[1] for row in rows), np.int8).reshape(-1, len(to)).astype(np.float32)
        cosines = np.einsum("ij,j->i", vectors, to) / np.maximum(np.linalg.norm(vectors, axis=1), 1)
        scaled = (cosines - self.model.chance) / (1 - self.model.chance)
        return dict(zip((row[0] for row in rows), scaled.tolist(), strict=True))

    def _signs(self) -> _Signs:
        """It reads only the rows that are new to this process."""
        width = -(-self.model.size // 64)
        known = _LOADED.get(self.name)
        is_same_file = "SELECT 1 FROM signs WHERE number = ? AND digest = ?"
        if not (known and known.last and self.db.execute(is_same_file, known.last).fetchone()):
            known = _Signs(None, np.empty(0, np.int64), np.empty((width, 0), np.uint64))
        sql = "SELECT number, digest, bits FROM signs WHERE number > ? ORDER BY number"
        rows = self.db.execute(sql, [known.last[0] if known.last else 0]).fetchall()
        if rows:
            bits = np.frombuffer(b"".join(row[2] for row in rows), np.uint64).reshape(-1, width).T
            digests = np.concatenate([known.digests, np.array([row[1] for row in rows], np.int64)])
            known = _Signs(rows[-1][:2], digests, np.ascontiguousarray(np.concatenate([known.bits, bits], axis=1)))
            _LOADED[self.name] = known
        return known


def _signs_of(vector: Vector) -> NDArray[np.uint64]:
    return np.packbits(np.pad(vector > 0, (0, -len(vector) % 64))).view(np.uint64)
