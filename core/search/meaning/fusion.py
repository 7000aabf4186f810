"""Finds passages by their vectors, and ranks them together with those that words have found.

A score is the likeness in meaning, plus up to `_WORDS` for the best match by words.
"""

import json
import math
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing

from core.search import database, ranking
from core.search.database import AMONG
from core.search.document import Document
from core.search.index import Filters, Index
from core.search.meaning.model import Model, Vector
from core.search.meaning.vectors import Vectors
from core.search.ranking import Hit
from core.search.searcher import Searcher

LEAST_LIKENESS = 0.33  # for a passage that shares no word with the query
_WORDS = 0.55
_ONE_WORD = 0.15  # what is left of that for one shared word of several, which is often in another sense
_USUAL_LIKENESS = 0.4  # for a passage that has no vector yet
_COMPARED = 400
_EMBEDDED_AT_ONCE = 8  # of the newest passages, by the search itself
_IDENTIFIER = re.compile(r"\w[_./:#-]+\w|[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]|\A--?\w|\A[A-Z]{4,}\Z|\A\d{3,}\Z")
_MOST_WORDS_BESIDE_ONE = 8


class Nearness:
    """One text's likeness to passages. `behind` says whether some have no vector yet."""

    def __init__(self, searcher: Searcher, model: Model, text: str) -> None:
        self.searcher = searcher
        self.model = model
        self.vector: Vector = model.embed(text)
        self.behind = False
        self.likeness: dict[int, float] = {}  # by digest

    def find(self, filters: Filters, limit: int, besides: Sequence[Hit]) -> list[Hit]:
        """The nearest that pass the filters and are not among `besides`, which get their likeness too."""
        known = {(hit.repo.kind, hit.document.id, hit.document.digest) for hit in besides}
        digests = {hit.document.digest for hit in besides}
        found = self.searcher.each(lambda index: self._in(index, filters, limit, digests))
        return [hit for hit in found if (hit.repo.kind, hit.document.id, hit.document.digest) not in known]

    def _in(self, index: Index, filters: Filters, limit: int, also: set[int]) -> list[Document]:
        vectors = None
        try:
            with closing(vectors := Vectors(index, self.model)):
                missing = vectors.missing(_EMBEDDED_AT_ONCE + 1)
                self.behind |= len(missing) > _EMBEDDED_AT_ONCE
                if missing:
                    vectors.add(list(missing.values())[:_EMBEDDED_AT_ONCE])
                return self._nearest(vectors, filters, limit, also)
        except (sqlite3.DatabaseError, ValueError) as error:  # the words still find it
            if vectors and not (isinstance(error, sqlite3.DatabaseError) and database.is_busy(error)):
                database.delete(vectors.name)
            self.behind = True
            return []

    def _nearest(self, vectors: Vectors, filters: Filters, limit: int, also: set[int]) -> list[Document]:
        index = vectors.index
        where, values = index.conditions(filters)
        among = None
        if filters.kinds or filters.author or filters.since or filters.until or filters.files:
            among = self._passing(vectors, where, values, limit)
        likeness = vectors.likeness(self.vector, {*vectors.nearest(self.vector, max(_COMPARED, limit), among), *also})
        self.likeness |= likeness
        near = [digest for digest, value in likeness.items() if value >= LEAST_LIKENESS]
        rows = index.db.execute(
            f"SELECT digest, number FROM passages WHERE digest {AMONG} AND {where}", [json.dumps(near), *values]
        )
        best = sorted(rows, key=lambda row: (likeness[row[0]], row[1]), reverse=True)[:limit]
        return index.select(f"number {AMONG}", [json.dumps([number for _, number in best])])

    def _passing(self, vectors: Vectors, where: str, values: list[object], limit: int) -> list[int] | None:
        """The digests that pass the filters, if too few of the nearest do."""
        db = vectors.index.db
        nearest = vectors.nearest(self.vector, _COMPARED)
        sql = f"SELECT count(*) FROM passages WHERE digest {AMONG} AND {where}"
        if len(nearest) < _COMPARED or db.execute(sql, [json.dumps(nearest), *values]).fetchone()[0] >= min(limit, 100):
            return None
        return [digest for (digest,) in db.execute(f"SELECT digest FROM passages WHERE {where}", values)]


def fused(nearness: Nearness, text: str, by_words: Sequence[Hit], filters: Filters, limit: int) -> list[Hit]:
    """Best first."""
    hits = [*by_words, *nearness.find(filters, limit, by_words)]
    best = max((hit.score for hit in by_words), default=1)
    # Where even the best match has little of the query, words say little.
    weight = _WORDS * math.sqrt(max((hit.share for hit in by_words), default=0))
    identifiers = _identifiers(text)
    for hit in hits:
        document = hit.document
        words = weight * hit.score / best * (_ONE_WORD if len(hit.counts) == 1 and hit.share < 1 else 1)
        likeness = max(nearness.likeness.get(document.digest, _USUAL_LIKENESS * hit.share), 0)
        exact = sum(bool(each.search(f"{document.title} {document.text}")) for each in identifiers)
        hit.score = words + (likeness + exact) * ranking.trust(document, nearness.searcher.view.key)
    return ranking.ordered(hits)


def _identifiers(query: str) -> list[re.Pattern[str]]:
    """A pattern for each path, code name or number in a short query. To a model, one is much like another."""
    words = [word.strip("`'\"()[]<>,;?!").rstrip(".:") for word in query.split()]
    named = filter(_IDENTIFIER.search, words) if len(words) <= _MOST_WORDS_BESIDE_ONE else ()
    return [re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE) for word in named]
