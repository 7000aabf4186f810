"""Searches all that a project may see."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

from core.search import database, ranking, tokens
from core.search.document import Document, Source
from core.search.index import Filters, Index, cache_name
from core.search.ranking import Hit
from core.workspace.scope import CODE, Repo, View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self, TypeVar

    T = TypeVar("T")

CANDIDATES = 50
SCORED = 500  # passages in one index, as long as the rarest terms give enough candidates
_SECTIONS_IN_A_HURRY = 12
Progress = Callable[[str], None]


class Searcher:
    """A view's indexes, open and caught up on `sources`. One that is corrupt or from another version is built again.

    With `most` it is in a hurry: it waits for nobody, and leaves an index alone that lacks more records than that.
    `behind` says whether it left any. With `in_memory` it builds indexes of its own, and leaves the files alone.
    """

    def __init__(
        self,
        view: View,
        sources: Sequence[Source],
        *,
        most: int | None = None,
        progress: Progress | None = None,
        in_memory: bool = False,
    ) -> None:
        self.view = view
        self.sources = sources
        self.most = most
        self.progress = progress
        self.hurry = most is not None
        self.in_memory = in_memory
        self.behind = False
        self._open_all()

    def _open_all(self) -> None:
        self.indexes: list[Index] = []
        for repo in self.view.repos:
            head = repo.head()
            if head and self.in_memory:
                self.indexes.append(self._open_at(database.IN_MEMORY, repo, head))
            elif head:
                self._open(repo, head)

    def _open(self, repo: Repo, head: str) -> None:
        try:
            index = database.open_or_rebuild(cache_name(repo), lambda path: self._open_at(path, repo, head))
        except sqlite3.DatabaseError:
            if not self.hurry:
                raise
            self.behind = True
        else:
            self.indexes.append(index)

    def _open_at(self, path: str, repo: Repo, head: str) -> Index:
        index = Index(repo, 0.02 if self.hurry else 600, path, self.view, self.hurry)
        heads = index.heads()
        if all(heads.get(source.name) == head for source in self.sources):
            return index
        from core.search import indexer

        try:
            if not indexer.update(index, self.sources, self.progress, self.most):
                self.behind = True
        except sqlite3.DatabaseError as error:
            if not (self.hurry and database.is_busy(error)):
                index.db.close()
                raise
            self.behind = True  # another process is writing it, and what it held before can still be read
        return index

    def add_newest(self, commits: int) -> None:
        """For a searcher that is behind: also searches what the last few commits wrote."""
        from core.search import indexer

        for repo in self.view.repos:
            if repo.head():
                index = Index(repo, 0, database.IN_MEMORY, self.view, self.hurry)
                self.indexes.append(index)
                indexer.add_last_commits(index, self.sources, commits, self.most or 0)

    def close(self) -> None:
        for index in self.indexes:
            index.db.close()

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(self, reader: "Callable[[], T]") -> "T":
        """Runs `reader`. Damage may show only now, deep in a file: then it rebuilds the indexes and runs it again."""
        try:
            return reader()
        except sqlite3.DatabaseError as error:
            if database.is_busy(error):
                raise
        self.close()
        for index in self.indexes:
            database.delete(cache_name(index.repo))
        self.behind = not self.sources  # with no source, the new indexes stay empty
        self._open_all()
        return reader()

    def each(self, read: Callable[[Index], list[Document]]) -> list[Hit]:
        """What `read` finds in each index."""
        return self.read(lambda: [Hit(index.repo, each) for index in self.indexes for each in read(index)])

    def rows(self, sql: str, values: Sequence[object]) -> "list[tuple[Index, Any]]":
        """A statement's rows in each index. Outside this package, use `core.search.records`."""
        return self.read(lambda: [(index, row) for index in self.indexes for row in index.db.execute(sql, values)])

    def search(self, text: str, filters: Filters, limit: int = CANDIDATES) -> list[Hit]:
        """Scored candidates, best first. Pass them through `ranking.distinct`."""
        return self.read(lambda: self._search(text, filters, max(CANDIDATES, 2 * limit)))

    def _search(self, text: str, filters: Filters, limit: int) -> list[Hit]:
        stemmer = tokens.Stemmer()
        terms = stemmer.stems(tokens.of_query(text))
        hits = self.candidates(terms, filters, limit, SCORED)
        if not hits:
            return []
        passages, words = self.size()
        weights = ranking.weights(terms, self.frequencies(terms), passages)
        ranking.score(hits, weights, words / passages, self.view.key, stemmer)
        _favour_used(hits)
        return ranking.ordered([hit for hit in hits if hit.counts])

    def size(self) -> tuple[int, int]:
        """The number of passages in all its indexes, and of words in them."""
        sizes = self.read(lambda: [index.size() for index in self.indexes])
        return sum(passages for passages, _ in sizes), sum(words for _, words in sizes)

    def frequencies(self, stems: Collection[str]) -> dict[str, int]:
        """How many passages hold each stem, for those that any holds."""
        total = Counter[str]()
        for counts in self.read(lambda: [index.frequencies(stems) for index in self.indexes]):
            total.update(counts)
        return total

    def candidates(self, terms: Mapping[str, str], filters: Filters, limit: int, budget: int) -> list[Hit]:
        """`terms` are stems, each with a word. From each index it takes `limit` passages, and scores about `budget`."""
        return self.each(lambda index: self._candidates(index, terms, filters, limit, budget))

    def _candidates(
        self, index: Index, terms: Mapping[str, str], filters: Filters, limit: int, budget: int
    ) -> list[Document]:
        """By the rarest terms alone, as many as the budget allows: they decide the ranking, and are cheap."""
        if self.hurry and index.repo.kind == CODE:  # a section takes many times as long to score as a note
            limit = min(limit, _SECTIONS_IN_A_HURRY)
        frequencies = index.frequencies(terms)
        rare: list[str] = []
        common: list[str] = []
        scored = 0
        for stem in sorted(frequencies, key=frequencies.__getitem__):
            scored += frequencies[stem]
            (rare if scored <= budget else common).append(terms[stem])
        found = []
        if rare:
            found = index.best(rare, () if self.hurry else common, filters, self.view.key, limit)
        if not common or len(found) == limit:
            return found
        if self.hurry:
            return found + index.latest(common[:2], filters, limit)
        more = index.best(common[:1], common[1:], filters, self.view.key, limit)
        if len(more) < limit and common[1:]:
            more += index.best(common[1:], (), filters, self.view.key, limit)
        return found + more


def _favour_used(hits: Sequence[Hit]) -> None:
    curated = [hit for hit in hits if hit.document.details.get("curated")]
    if not curated:
        return
    from core.search import usage

    uses = usage.of({hit.document.id for hit in curated})
    for hit in curated:
        if hit.document.id in uses:
            hit.score *= uses[hit.document.id].lift
