"""One repository's search index: SQLite FTS5 over passages. This module reads it, and `upkeep` writes it.

It is a cache that names the commit that it reflects. Each repository has its own, so teams cannot mix.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Mapping, Sequence

from core import clock, folders
from core.search import tokens
from core.search.document import DISTILLED, SUPERSEDED, Document
from core.workspace.scope import Repo

VERSION = 6  # raise it when the schema, the words or a source's output change
HEAD_WEIGHT = 3
OTHER_PROJECTS = 0.4  # what is left of the score of another project's record
COLUMNS = (
    "id",
    "kind",
    "path",
    "text",
    "title",
    "author",
    "time",
    "project",
    "files",
    "state",
    "note",
    "until",
    "details",
)
# A page of memories is read from an index in its order, which also holds all that the page may be filtered by.
_FACETS = ", ".join(f"json_extract(details, '$.{name}')" for name in ("state", "scope", "category", "pinned", "tags"))
_MEMORIES = "WHERE kind = 'memory' AND part = 0"
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS reflects (one PRIMARY KEY, head, passages, words);
    INSERT OR IGNORE INTO reflects VALUES (1, NULL, 0, 0);
    CREATE TABLE IF NOT EXISTS passages (
        number INTEGER PRIMARY KEY AUTOINCREMENT, unit, part, kind, time, project, state, until, id, author, files,
        path, title, note, details, text
    );
    CREATE INDEX IF NOT EXISTS by_unit ON passages (unit);
    CREATE INDEX IF NOT EXISTS by_kind ON passages (kind, time);
    CREATE INDEX IF NOT EXISTS memories_by_id ON passages (id) {_MEMORIES};
    CREATE INDEX IF NOT EXISTS memories_by_project ON passages (project) {_MEMORIES};
    CREATE INDEX IF NOT EXISTS memories_by_time ON passages (time, id, project, {_FACETS}) {_MEMORIES};
    CREATE INDEX IF NOT EXISTS memories_by_title
        ON passages (json_extract(details, '$.title_slug'), id, project, {_FACETS}) {_MEMORIES};
    CREATE TABLE IF NOT EXISTS retracted (id, unit, PRIMARY KEY (id, unit)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS stems (stem PRIMARY KEY, passages) WITHOUT ROWID;
    CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(head, body, content='', tokenize='{tokens.TOKENIZER}');
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class Filters:
    def __init__(
        self,
        *,
        kinds: Sequence[str] = (),
        author: str = "",
        since: str = "",
        until: str = "",
        files: Sequence[str] = (),
        superseded: bool = False,
        distilled: bool = True,
        since_by_kind: Mapping[str, str] | None = None,
    ) -> None:
        self.kinds, self.author, self.since, self.until, self.files = kinds, author, since, until, files
        self.superseded, self.distilled, self.since_by_kind = superseded, distilled, since_by_kind or {}

    def as_sql(self, db: sqlite3.Connection) -> tuple[str, list[str]]:
        clauses = [
            (not self.superseded, "state != ? AND (until = '' OR until >= ?)", [SUPERSEDED, clock.stamp()[:10]]),
            (not self.distilled, "state != ?", [DISTILLED]),
            (True, "id NOT IN (SELECT id FROM retracted)", []),
            (self.kinds, f"kind IN ({', '.join('?' * len(self.kinds))})", list(self.kinds)),
            (self.since, "time >= ?", [self.since]),
            (self.until, "time != '' AND time <= ?", [self.until]),
            (self.author, "is_by(author)", []),
            (self.files, "is_about(files, text)", []),
            *((True, "(kind != ? OR time >= ?)", [kind, since]) for kind, since in self.since_by_kind.items()),
        ]
        db.create_function("is_by", 1, lambda author: self.author.casefold() in author.casefold())
        db.create_function("is_about", 2, self._is_about)
        used = [clause for clause in clauses if clause[0]]
        return " AND ".join(sql for _, sql, _ in used) or "1", [value for _, _, values in used for value in values]

    def _is_about(self, named: str, text: str) -> bool:
        from core import globs

        return globs.overlap(named.splitlines(), self.files) or globs.mentioned(self.files, text)


def location(repo: Repo) -> str:
    # A checkout's last two names are unique among all of them.
    return os.path.join(folders.named("cache"), "index", "-".join(repo.path.split(os.sep)[-2:]) + ".sqlite")


def delete(repo: Repo) -> None:
    for ending in ("", "-wal", "-shm"):
        try:  # noqa: SIM105
            os.unlink(location(repo) + ending)
        except FileNotFoundError:
            pass


def searchable(title: str, text: str) -> tuple[str, str]:
    """A passage's head and body, as the tokenizer gets them."""
    if "<!-- ox" in text:
        from core.search import marks

        text = marks.stripped(text)
    head, _, body = (title, "", text) if title else text.strip().partition("\n")
    return " ".join(tokens.split(head)), " ".join(tokens.split(body))


class Index:
    """Raises sqlite3.DatabaseError when the file is corrupt or from another version."""

    def __init__(self, repo: Repo, wait: float) -> None:
        self.repo = repo
        os.makedirs(os.path.dirname(location(repo)), 0o700, exist_ok=True)
        self.db = sqlite3.connect(location(repo), timeout=wait, isolation_level=None)
        # Python handles a signal only between its own steps, so a long query must give it some.
        self.db.set_progress_handler(lambda: 0, 20_000)
        (version,) = self.db.execute("PRAGMA user_version").fetchone()
        if version == 0:
            self.db.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; {_SCHEMA}")
        elif version != VERSION:
            self.db.close()
            raise sqlite3.DatabaseError("the index is from another version")

    @property
    def commit(self) -> str | None:
        (head,) = self.db.execute("SELECT head FROM reflects").fetchone()
        return None if head is None else str(head)

    def size(self) -> tuple[int, int]:
        """Passages, and words in them."""
        passages, length = self.db.execute("SELECT passages, words FROM reflects").fetchone()
        return passages, length

    def frequencies(self, stems: Collection[str]) -> dict[str, int]:
        """Kept in a table, since FTS5 would count a common word's passages one by one."""
        asked = f"SELECT stem, passages FROM stems WHERE stem IN ({', '.join('?' * len(stems))})"
        return dict(self.db.execute(asked, list(stems)))

    def best(
        self, any_of: Sequence[str], also: Sequence[str], filters: Filters, project: str, limit: int
    ) -> list[Document]:
        """By BM25, which costs a little for every passage that holds `any_of`. Those in `also` only add to it."""
        match = _joined(any_of, "OR")
        match = f"({match}) AND ({_joined([*any_of, *also], 'OR')})" if also else match
        order = f"bm25(search, {HEAD_WEIGHT}, 1) * (CASE WHEN project IN ('', ?) THEN 1 ELSE {OTHER_PROJECTS} END)"
        return self._matching(match, filters, f"{order}, number DESC", [project], limit)

    def latest(self, all_of: Sequence[str], filters: Filters, limit: int) -> list[Document]:
        """For words too common to rank by."""
        return self._matching(_joined(all_of, "AND"), filters, "search.rowid DESC", [], limit)

    def _matching(self, match: str, filters: Filters, order: str, more: list[str], limit: int) -> list[Document]:
        where, values = filters.as_sql(self.db)
        numbers = f"""SELECT number FROM search CROSS JOIN passages ON number = search.rowid
            WHERE search MATCH ? AND {where} ORDER BY {order} LIMIT {limit}"""
        return self.select(f"number IN ({numbers})", [match, *values, *more])

    def newest(self, filters: Filters, limit: int) -> list[Document]:
        """The first passage of each record."""
        where, values = filters.as_sql(self.db)
        return self.select(f"part = 0 AND {where} ORDER BY time DESC, number DESC LIMIT {limit}", values)

    def select(self, where: str, values: Sequence[object]) -> list[Document]:
        found = []
        for row in self.db.execute(f"SELECT {', '.join(COLUMNS)} FROM passages WHERE {where}", values):
            fields = dict(zip(COLUMNS, row, strict=True))
            fields["files"], fields["details"] = fields["files"].splitlines(), fields["details"] and json.loads(row[-1])
            fields["text"] = self.still_true(fields["text"])
            found.append(Document(**fields))
        return found

    def still_true(self, text: str) -> str:
        """A distilled text without its marks, and without the lines that rest on a retracted observation."""
        if "<!-- ox" not in text:
            return text
        from core.search import marks

        asked = "SELECT id FROM retracted WHERE id IN (SELECT value FROM json_each(?))"
        retracted = {name for (name,) in self.db.execute(asked, [json.dumps(marks.cited(text))])}
        lines = ((line, marks.stripped(line)) for line in text.split("\n") if retracted.isdisjoint(marks.cited(line)))
        return "\n".join(bare for line, bare in lines if bare or not line)


def _joined(terms: Sequence[str], operator: str) -> str:
    return f" {operator} ".join('"' + term.replace('"', "") + '"' for term in terms)
