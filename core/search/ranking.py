"""Orders candidates. It knows nothing of how they were stored or found.

Each index's own BM25 only picks candidates: its scores cannot be compared with another repository's. Here they
are scored again on the statistics of all of them together.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from core.search import tokens as words
from core.search.document import DISTILLED, STALE, Document
from core.search.index import HEAD_WEIGHT, OTHER_PROJECTS, searchable
from core.workspace.scope import Repo

_K1, _B = 1.2, 0.75
_SECOND_HAND = 0.5
_SMALL_STORE = 500  # passages


class Hit:
    def __init__(self, repo: Repo, document: Document) -> None:
        self.repo, self.document = repo, document
        self.counts: dict[str, int] = {}  # of the query's stems, with the head's weighted
        self.share = 0.0  # of the query's weight
        self.score = 0.0
        self.repeats: list[Hit] = []  # near-duplicates that it stands for

    @cached_property
    def text(self) -> tuple[str, str]:
        return searchable(self.document.title, self.document.text)

    @property
    def words(self) -> list[str]:
        return " ".join(self.text).split()


def weights(stems: Iterable[str], frequencies: Mapping[str, int], passages: int) -> dict[str, float]:
    """IDF. A small store says little about what is common, and a word that it lacks must not drown the rest."""
    passages = max(passages, _SMALL_STORE)
    counts = {stem: min(max(frequencies.get(stem, 0), 1), passages) for stem in stems}
    return {stem: math.log(1 + (passages - count + 0.5) / (count + 0.5)) for stem, count in counts.items()}


def score(hits: Sequence[Hit], weight: Mapping[str, float], usual: float, project: str, stemmer: words.Stemmer) -> None:
    """BM25, times the share of the query that the passage matches. `usual` is the mean length of a passage."""
    for number, stem, in_head in stemmer.occurrences((hit.text for hit in hits), weight):
        counts = hits[number].counts
        counts[stem] = counts.get(stem, 0) + (HEAD_WEIGHT if in_head else 1)
    whole = sum(weight.values())
    for hit in hits:
        norm = _K1 * (1 - _B + _B * len(hit.words) / usual)
        bm25 = sum(weight[stem] * count * (_K1 + 1) / (count + norm) for stem, count in hit.counts.items())
        hit.share = sum(weight[stem] for stem in hit.counts) / whole
        hit.score = bm25 * hit.share * (1 if hit.document.project in ("", project) else OTHER_PROJECTS)
        hit.score *= _SECOND_HAND if hit.document.state in (STALE, DISTILLED) else 1


def ordered(hits: Sequence[Hit]) -> list[Hit]:
    """Best first, and the newer of two equals. No record comes before its successor, or before what it points to."""
    succeeded = [(hit, ahead) for hit in hits if (ahead := _ahead_of(hit.document))]
    for _ in succeeded[:20]:  # once for each link that a chain of them may have
        scores = {hit.document.id: hit.score for hit in sorted(hits, key=lambda hit: hit.score)}
        for hit, ahead in succeeded:
            hit.score = min(hit.score, scores.get(ahead, math.inf) * 0.99)
    return sorted(hits, key=lambda hit: (hit.score, hit.document.time, hit.document.id), reverse=True)


def _ahead_of(document: Document) -> str:
    return str(document.details.get("successor") or document.details.get("points_to", ""))


def distinct(hits: Iterable[Hit], limit: int) -> list[Hit]:
    """One passage of each record, and one record of those that say the same."""
    kept: list[Hit] = []
    seen = set()
    for hit in hits:
        if (name := (hit.repo.kind, hit.document.id)) in seen:
            continue
        seen.add(name)
        said = hit.words
        if twin := next((each for each in kept if _alike(each, hit, said)), None):
            twin.repeats.append(hit)
        elif len(kept) < limit:
            kept.append(hit)
        else:
            break
    return kept


def _alike(one: Hit, other: Hit, said: list[str]) -> bool:
    if other.document.details.get("points_to") == one.document.id:
        return True
    if other.document.kind == "memory" and one.document.kind != "memory":
        return False  # a curated memory is not hidden behind the observation that it came from
    same = one.document.state == other.document.state and one.counts.keys() == other.counts.keys()
    return same and words.near_duplicates(one.words, said)
