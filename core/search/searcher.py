"""Searches all that a project may see."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from core.search import index as indexes
from core.search import ranking, tokens
from core.search.document import Document
from core.search.index import Filters, Index
from core.search.ranking import Hit
from core.workspace.scope import Repo, View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    T = TypeVar("T")

CANDIDATES = 50
SCORED = 500  # passages in one index, as long as the rarest terms give enough candidates
Progress = Callable[[str], None]


class Library:
    """A view's indexes, open and caught up. One that is corrupt or from another version is built again.

    With `most` it is in a hurry: it waits for nobody, and leaves an index alone that lacks more records than that.
    `behind` says whether it left any.
    """

    def __init__(self, view: View, *, most: int | None = None, progress: Progress | None = None) -> None:
        self.view, self.most, self.progress = view, most, progress
        self.hurry, self.behind = most is not None, False
        self.indexes: list[Index] = []
        for repo in view.repos:
            if head := repo.head():
                self._add(repo, head)

    def _add(self, repo: Repo, head: str | None, again: bool = True) -> None:
        index = None
        try:
            index = Index(repo, wait=0.02 if self.hurry else 600)
            if index.commit != head:
                from core.search import indexer

                self.behind |= not indexer.catch_up(index, self.progress, self.most)
        except sqlite3.DatabaseError as error:
            if again and _is_damage(error):
                indexes.delete(repo)
                self._add(repo, head, again=False)
                return
            if not self.hurry:
                raise
            self.behind = True
        if index:
            self.indexes.append(index)

    def close(self) -> None:
        for index in self.indexes:
            index.db.close()

    def __enter__(self) -> "Library":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def each(self, read: Callable[[Index], list[Document]]) -> list[Hit]:
        """Reads every index. Damage may show only now, deep in the file."""
        return self._mending(lambda: [Hit(index.repo, each) for index in self.indexes for each in read(index)])

    def rows(self, sql: str, values: Sequence[object]) -> "list[tuple[Index, Any]]":
        """For a reader that needs a few columns of very many passages."""
        return self._mending(lambda: [(each, row) for each in self.indexes for row in each.db.execute(sql, values)])

    def search(self, text: str, filters: Filters, limit: int = CANDIDATES) -> list[Hit]:
        """Scored candidates, best first. Pass them through `ranking.distinct`."""
        return self._mending(lambda: self._search(text, filters, max(CANDIDATES, 2 * limit)))

    def _mending(self, read: "Callable[[], T]") -> "T":
        try:
            return read()
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
        self.close()
        repos, self.indexes = [index.repo for index in self.indexes], []
        for repo in repos:
            indexes.delete(repo)
            self._add(repo, repo.head(), again=False)
        return read()

    def _search(self, text: str, filters: Filters, limit: int) -> list[Hit]:
        stemmer = tokens.Stemmer()
        terms = stemmer.stems(tokens.of_query(text))
        hits, everywhere, passages, length = [], Counter[str](), 0, 0
        for index in self.indexes:
            frequencies, (count, total) = index.frequencies(terms), index.size()
            everywhere.update(frequencies)
            passages, length = passages + count, length + total
            hits += [Hit(index.repo, each) for each in self._candidates(index, terms, frequencies, filters, limit)]
        if hits:
            weight = ranking.weights(terms, everywhere, passages)
            ranking.score(hits, weight, length / passages, self.view.key, stemmer)
        if memories := {hit.document.id for hit in hits if hit.document.kind == "memory"}:
            from core.search import usage

            used = usage.of(memories)
            for hit in hits:
                hit.score *= used[hit.document.id].lift if hit.document.id in used else 1
        return ranking.ordered([hit for hit in hits if hit.counts])

    def _candidates(
        self, index: Index, terms: Mapping[str, str], frequencies: Mapping[str, int], filters: Filters, limit: int
    ) -> Sequence[Document]:
        """By the rarest terms alone, as many as the budget allows: they decide the ranking, and are cheap."""
        rarest, budget = sorted(frequencies, key=frequencies.__getitem__), SCORED
        rare = [terms[stem] for stem in rarest if (budget := budget - frequencies[stem]) >= 0]
        common = [terms[stem] for stem in rarest[len(rare) :]]
        found = index.best(rare, () if self.hurry else common, filters, self.view.key, limit) if rare else []
        if not common or len(found) == limit:
            return found
        if self.hurry:
            return found + index.latest(common[:2], filters, limit)
        more = index.best(common[:1], common[1:], filters, self.view.key, limit)
        if len(more) < limit and common[1:]:
            more += index.best(common[1:], (), filters, self.view.key, limit)
        return found + more


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    """As against a lock, a full disk or a deadline, which deleting the file would not help."""
    passing = ("BUSY", "LOCKED", "INTERRUPT", "FULL", "READONLY", "CANTOPEN", "NOMEM")
    return not getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(passing)
