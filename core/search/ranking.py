"""Orders candidates. It knows nothing of how they were stored or found.

Each index's own BM25 only picks candidates: its scores cannot be compared with another repository's. Here they
are scored again on the statistics of all of them together.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from core.search import similarity, tokens
from core.search.document import DISTILLED, STALE, Document
from core.search.index import HEAD_WEIGHT, OTHER_PROJECTS, searchable
from core.workspace.scope import Repo

_K1 = 1.2
_B = 0.75
_SECOND_HAND = 0.5  # what is left of the score of a stale or distilled record
_LONGEST_CHAIN = 20  # of records that succeed each other
_SMALL_STORE = 500  # passages


class Hit:
    def __init__(self, repo: Repo, document: Document) -> None:
        self.repo = repo
        self.document = document
        self.counts: dict[str, int] = {}  # of the query's stems, with the head's weighted
        self.share = 0.0  # of the query's weight
        self.score = 0.0
        self.repeats: list[Hit] = []  # others that say the same

    @cached_property
    def text(self) -> tuple[str, str]:
        """Its head and body, as the tokenizer gets them."""
        return searchable(self.document.title, self.document.text)

    @cached_property
    def normal_form(self) -> str:
        """Equal for two hits that say the same."""
        return similarity.normal_form(similarity.titled(self.document.title, self.document.text))

    @cached_property
    def words(self) -> list[str]:
        return " ".join(self.text).split()


def weights(stems: Iterable[str], frequencies: Mapping[str, int], passages: int) -> dict[str, float]:
    """IDF. A small store says little about what is common, and a word that it lacks must not drown the rest."""
    passages = max(passages, _SMALL_STORE)
    counts = {stem: min(max(frequencies.get(stem, 0), 1), passages) for stem in stems}
    return {stem: math.log(1 + (passages - count + 0.5) / (count + 0.5)) for stem, count in counts.items()}


def score(
    hits: Sequence[Hit], weight: Mapping[str, float], usual: float, project: str, stemmer: tokens.Stemmer
) -> None:
    """BM25, times the share of the query that the passage matches. `usual` is the mean length of a passage."""
    for number, stem, in_head in stemmer.occurrences((hit.text for hit in hits), weight):
        counts = hits[number].counts
        counts[stem] = counts.get(stem, 0) + (HEAD_WEIGHT if in_head else 1)
    whole = sum(weight.values())
    for hit in hits:
        length = len(hit.words) / usual
        bm25 = sum(weight[stem] * saturated(count, length) for stem, count in hit.counts.items())
        hit.share = sum(weight[stem] for stem in hit.counts) / whole
        hit.score = bm25 * hit.share * trust(hit.document, project)


def saturated(count: int, length: float) -> float:
    """What BM25 makes of a word's count, in a passage of `length` times the usual length."""
    return count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * length))


def trust(document: Document, project: str) -> float:
    """What is left of its score, if it is another project's, stale or distilled."""
    factor: float = document.details.get("weight", 1)
    if document.project not in ("", project):
        factor *= OTHER_PROJECTS
    return factor * _SECOND_HAND if document.state in (STALE, DISTILLED) else factor


def ordered(hits: Sequence[Hit]) -> list[Hit]:
    """Best first, and the newer of two equals. No record comes before its successor, or before what it points to."""
    followers = [hit for hit in hits if _leader(hit.document)]
    for _ in followers[:_LONGEST_CHAIN]:  # each round settles one more link of a chain
        best_scores = {hit.document.id: hit.score for hit in sorted(hits, key=lambda hit: hit.score)}
        for hit in followers:
            hit.score = min(hit.score, best_scores.get(_leader(hit.document), math.inf) * 0.99)
    return sorted(hits, key=lambda hit: (hit.score, hit.document.time, hit.document.id), reverse=True)


def _leader(document: Document) -> str:
    """The id of the record that must rank above it, if any."""
    details = document.details
    return str(details.get("successor") or details.get("superseded_by") or details.get("points_to", ""))


def distinct(hits: Iterable[Hit], limit: int) -> list[Hit]:
    """One passage of each record, and one record of those that say the same."""
    kept: list[Hit] = []
    seen = set()
    for hit in hits:
        name = (hit.repo.kind, hit.document.id)
        if name in seen:
            continue
        seen.add(name)
        twin = next((each for each in kept if _stands_for(each, hit)), None)
        if twin:
            twin.repeats.append(hit)
        elif len(kept) < limit:
            kept.append(hit)
        else:
            break
    return kept


def _stands_for(one: Hit, other: Hit) -> bool:
    if other.document.details.get("points_to") == one.document.id:
        return True
    if other.document.details.get("curated") and not one.document.details.get("curated"):
        return False  # it is not hidden behind the observation that it came from
    return one.document.state == other.document.state and one.normal_form == other.normal_form
