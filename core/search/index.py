"""One repository's search index: SQLite FTS5 over passages. This module reads it, and `writer` writes it.

It is a cache that names, for each source, the commit that it reflects. So a record type can catch up its own
records without knowing the others. Each repository has its own index, so teams cannot mix.
"""

import json
import os
import sqlite3
from binascii import crc32
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from core import clock, strings
from core.search import database, standing, tokens
from core.search.database import AMONG
from core.search.document import DISTILLED, SUPERSEDED, Document
from core.search.holds import Holds
from core.workspace import cache
from core.workspace.scope import CODE, Repo, View

VERSION = 13  # raise it when the schema, the tokens or a source's output change
HEAD_WEIGHT = 3
OTHER_PROJECTS = 0.4  # what is left of the score of another project's record
COLUMNS = (
    "id", "kind", "path", "text", "title", "author", "time", "project", "files", "state", "note", "until", "details",
    "digest",
)  # fmt: skip
# A record's first passage (part 0) stands for the record in lists, and has its keys. Each has `by_file`'s.
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS reflects (source PRIMARY KEY, head) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS totals (one PRIMARY KEY, passages, words, build);
    INSERT OR IGNORE INTO totals VALUES (1, 0, 0, random());
    CREATE TABLE IF NOT EXISTS passages (
        number INTEGER PRIMARY KEY AUTOINCREMENT, unit, part, kind, time, project, state, until, id, author, files,
        digest, path, title, note, details, text
    );
    CREATE INDEX IF NOT EXISTS by_digest ON passages (digest);
    CREATE INDEX IF NOT EXISTS by_unit ON passages (unit);
    CREATE INDEX IF NOT EXISTS by_time ON passages (kind, time, id, project) WHERE part = 0;
    CREATE TABLE IF NOT EXISTS keys (
        kind, name, value, passage INTEGER, PRIMARY KEY (kind, name, value, passage)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS keys_by_passage ON keys (passage, name, value);
    CREATE TABLE IF NOT EXISTS audiences (passage INTEGER, person, sees, PRIMARY KEY (passage, person)) WITHOUT ROWID;
    {standing.SCHEMA};
    CREATE TABLE IF NOT EXISTS stems (stem PRIMARY KEY, passages) WITHOUT ROWID;
    CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(head, body, content='', tokenize='{tokens.TOKENIZER}')
"""


class Conditions:
    """The conditions of a WHERE clause, with the values that go with them."""

    def __init__(self) -> None:
        self.sql = "1"
        self.values: list[object] = []

    def add(self, sql: str, *values: object) -> None:
        self.sql += f" AND {sql}"
        self.values += values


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
        self.kinds = kinds
        self.author = author
        self.since = since
        self.until = until
        self.files = files
        self.superseded = superseded
        self.distilled = distilled
        self.since_by_kind = since_by_kind or {}

    def as_sql(self, db: sqlite3.Connection) -> tuple[str, list[object]]:
        where = Conditions()
        gone = (standing.RETRACTED, standing.LOST) if self.superseded else standing.WITHDRAWALS
        where.add(f"NOT EXISTS (SELECT 1 FROM standing WHERE standing.id = passages.id AND +how IN {gone})")
        if not self.superseded:
            where.add("state != ? AND (until = '' OR until >= ?)", SUPERSEDED, clock.stamp()[:10])
        if not self.distilled:
            where.add("state != ?", DISTILLED)
        if self.kinds:
            where.add(f"kind IN ({', '.join('?' * len(self.kinds))})", *self.kinds)
        if self.since:
            where.add("time >= ?", self.since)
        if self.until:
            where.add("time != '' AND time <= ?", self.until)
        for kind, since in self.since_by_kind.items():
            where.add("(kind != ? OR time >= ?)", kind, since)
        if self.author:
            db.create_function("is_by", 1, lambda author: self.author.casefold() in author.casefold())
            where.add("is_by(author)")
        if self.files:
            db.create_function("is_about", 2, self._is_about)
            where.add("is_about(files, text)")
        return where.sql, where.values

    def _is_about(self, named: str, text: str) -> bool:
        from core import globs

        return globs.overlap(named.splitlines(), self.files) or globs.mentioned(self.files, text)


def cache_name(repo: Repo) -> str:
    if repo.kind == CODE:
        return f"index/code-{crc32(os.fsencode(repo.path)):08x}.sqlite"
    # A checkout's last two names are unique among all of them.
    return f"index/{'-'.join(repo.path.split(os.sep)[-2:])}.sqlite"


def vectors_name(repo: Repo) -> str:
    """The folder of its vectors, which holds a file for each model."""
    return f"vectors/{cache_name(repo).removeprefix('index/').removesuffix('.sqlite')}/"


def location(repo: Repo) -> str:
    return cache.writable_file(cache_name(repo)) or database.IN_MEMORY


def delete(repo: Repo) -> None:
    database.delete(cache_name(repo))


def searchable(title: str, text: str) -> tuple[str, str]:
    """A passage's head and body, as the tokenizer gets them. With no title, the first line is the head."""
    if "<!-- ox" in text:
        from core.search import marks

        text = marks.stripped(text)
    if not title:
        title, _, text = text.strip().partition("\n")
    return " ".join(tokens.split(title)), " ".join(tokens.split(text))


def match_expression(terms: Sequence[str], operator: str, ending: str = "") -> str:
    """An FTS5 query in which no term can be read as syntax."""
    return f" {operator} ".join('"' + term.replace('"', "") + '"' + ending for term in terms)


def _set_aside(document: Document, why: str, **details: str) -> None:
    document.state = SUPERSEDED
    document.details = {**document.details, "set_aside": why, **details}


class Index:
    """Raises sqlite3.DatabaseError when the file is corrupt or from another version."""

    def __init__(self, repo: Repo, wait: float, path: str = "", view: View | None = None, hurry: bool = False) -> None:
        self.repo = repo
        self.view = view or View("", "", [repo], {})  # of whoever reads
        self.hurry = hurry
        # A log costs a hook a millisecond, and nobody reads the index of a project's docs while it is behind.
        self.db = database.connect(path or location(repo), VERSION, _SCHEMA, wait, wal=repo.kind != CODE)

    @cached_property
    def holds(self) -> Holds:
        return Holds(self.db, self.view, self.hurry)

    @cached_property
    def _for_others(self) -> list[int]:
        sql = "SELECT passage FROM audiences GROUP BY passage HAVING max(person = ?) != max(sees)"
        return [number for (number,) in self.db.execute(sql, [strings.encodable(self.view.author)])]

    def for_reader(self) -> Conditions:
        """Leaves out the passages that are meant for other people."""
        where = Conditions()
        if self._for_others:
            where.add(f"+number NOT {AMONG}", json.dumps(self._for_others))
        return where

    def conditions(self, filters: Filters) -> tuple[str, list[object]]:
        """What passes the filters, for this reader."""
        where = self.for_reader()
        sql, values = filters.as_sql(self.db)
        where.add(sql, *values)
        hidden = [*self.holds.hidden, *self.holds.replaced]
        if hidden and not filters.superseded:
            where.add(f"+id NOT {AMONG}", json.dumps(hidden))
        return where.sql, where.values

    def heads(self) -> dict[str, str | None]:
        """The commit that each source's records reflect, by the source's name."""
        return dict(self.db.execute("SELECT source, head FROM reflects"))

    def reflected(self, source: str) -> str | None:
        """One of `heads`. An index that is filled by `writer.replacing` keeps there what it likes."""
        row = self.db.execute("SELECT head FROM reflects WHERE source = ?", [source]).fetchone()
        return row[0] if row else None

    @property
    def commit(self) -> str | None:
        """The commit that it reflects, if its sources agree on one."""
        heads = set(self.heads().values())
        return heads.pop() if len(heads) == 1 else None

    @property
    def build(self) -> int:
        """Differs after the index is built anew, and so numbers its passages anew."""
        return int(self.db.execute("SELECT build FROM totals").fetchone()[0])

    def size(self) -> tuple[int, int]:
        """The number of passages, and of words in them."""
        passages, words = self.db.execute("SELECT passages, words FROM totals").fetchone()
        return passages, words

    def frequencies(self, stems: Collection[str]) -> dict[str, int]:
        """How many passages hold each stem. It is kept in a table, since FTS5 would count them one by one."""
        return dict(self.db.execute(f"SELECT stem, passages FROM stems WHERE stem {AMONG}", [json.dumps(list(stems))]))

    def best(
        self, any_of: Sequence[str], also: Sequence[str], filters: Filters, project: str, limit: int
    ) -> list[Document]:
        """By BM25, which costs a little for every passage that holds `any_of`. Those in `also` only add to it."""
        match = match_expression(any_of, "OR")
        if also:
            match = f"({match}) AND ({match_expression([*any_of, *also], 'OR')})"
        order = f"bm25(search, {HEAD_WEIGHT}, 1) * (CASE WHEN project IN ('', ?) THEN 1 ELSE {OTHER_PROJECTS} END)"
        return self._matching(match, filters, f"{order}, number DESC", [project], limit)

    def latest(self, all_of: Sequence[str], filters: Filters, limit: int) -> list[Document]:
        """The passages that were indexed last, for words too common to rank by."""
        return self._matching(match_expression(all_of, "AND"), filters, "search.rowid DESC", [], limit)

    def _matching(
        self, match: str, filters: Filters, order: str, order_values: list[str], limit: int
    ) -> list[Document]:
        where, values = self.conditions(filters)
        numbers = f"""SELECT number FROM search CROSS JOIN passages ON number = search.rowid
            WHERE search MATCH ? AND {where} ORDER BY {order} LIMIT {limit}"""
        return self.select(f"number IN ({numbers})", [match, *values, *order_values])

    def newest(self, filters: Filters, limit: int) -> list[Document]:
        """The first passage of each record."""
        where, values = self.conditions(filters)
        return self.select(f"part = 0 AND {where} ORDER BY time DESC, id DESC LIMIT {limit}", values)

    def passage(self, number: int) -> Document:
        return self.select("number = ?", [number])[0]

    def select(self, where: str, values: Sequence[object]) -> list[Document]:
        found = []
        for row in self.db.execute(f"SELECT {', '.join(COLUMNS)} FROM passages WHERE {where}", values):
            fields = dict(zip(COLUMNS, row, strict=True))
            fields["files"] = fields["files"].splitlines()
            fields["details"] = json.loads(fields["details"] or "{}")
            fields["text"] = self.still_true(fields["text"])
            found.append(Document(**fields))
        self.mark_standing(found)
        return found

    def mark_standing(self, documents: Sequence[Document]) -> None:
        """Says on each whether it is retracted, replaced or true only of a branch."""
        if not documents:
            return
        effects = standing.read(self.db, {each.id for each in documents})
        successors = {each.id: each.other for each in effects if each.how == standing.REPLACED} | self.holds.replaced
        retracted = {each.id for each in effects if each.how in (standing.RETRACTED, standing.LOST)}
        for document in documents:
            branch = self.holds.branch_of.get(document.id)
            if branch:
                document.remark(f"true only of the branch {branch}")
                document.details = {**document.details, "branch_only": branch}
            if document.id in retracted:
                _set_aside(document, "retracted")
            elif document.id in successors:
                document.remark(f"replaced by {successors[document.id]}")
                _set_aside(document, "replaced", superseded_by=successors[document.id])
            elif document.id in self.holds.hidden:
                _set_aside(document, f"only for the branch {branch}" if branch else "waiting for review")

    def out_of_use(self, names: Iterable[str]) -> set[str]:
        """Those of the records that are retracted, replaced or held back, for this reader."""
        if not self.db.execute("SELECT 1 FROM standing LIMIT 1").fetchone():
            return set()
        held = self.holds.hidden | self.holds.replaced.keys()
        return {
            each.id for each in standing.read(self.db, names) if each.how in standing.WITHDRAWALS or each.id in held
        }

    def still_true(self, text: str) -> str:
        """The text without its marks, and without the lines that rest on a record which is out of use here."""
        if "<!-- ox" not in text:
            return text
        from core.search import marks

        gone = self.out_of_use(marks.cited(text))
        kept = []
        for line in text.split("\n"):
            bare = marks.stripped(line)
            was_only_a_mark = line and not bare
            if gone.isdisjoint(marks.cited(line)) and not was_only_a_mark:
                kept.append(bare)
        return marks.without_settled("\n".join(kept)) if gone else "\n".join(kept)
