"""How strongly passages answer a text that nobody wrote as a query, such as a prompt or a command's output.

The score is BM25, divided by the length of the text's vector of word weights. That makes it comparable between a
short order and a pasted ticket, and between a small store and a large one, so one bar serves them all.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from core.search import ranking, tokens
from core.search.common_words import COMMON_WORDS
from core.search.index import Filters
from core.search.ranking import Hit
from core.search.searcher import Searcher

BAR = 1.15
LEAST_WORDS = 2
_USUAL_LENGTH = 60  # words; the store's own mean would make a one-sentence note look long among its like
_TITLE_WEIGHT = 2  # for the text's title, and for the opening words of a passage
_OPENING_WORDS = 8
_COMMON_WEIGHT = 0.5
_PAIR_BONUS = 0.5  # of the lighter word's weight, for two words that are neighbours in both texts
_RIVALRY = 0.25  # how much the bar for a sentence rises, each time that the number of promising sentences doubles
_CANDIDATES = 40  # passages from each index, picked by SQLite
_SCORED = 1000  # passages that SQLite may score to pick them


class Evidence:
    def __init__(self, hit: Hit) -> None:
        self.hit = hit
        self.pairs: set[tuple[str, str]] = set()  # neighbouring stems, of those in the question
        self.strength = 0.0  # the best score, from the whole text or from one sentence
        self.words: list[str] = []  # those that it shares with that part


class Question:
    """A text as weighted stems: whole, and sentence by sentence."""

    def __init__(self, searcher: Searcher, sentences: Iterable[str], *, titled: bool = False) -> None:
        """With `titled`, the first sentence says what the rest is about."""
        self.searcher = searcher
        self.stemmer = tokens.Stemmer()
        words = [_content_words(tokens.split(each, query=True)) for each in sentences]
        stem_of = self.stemmer.stem_each({word for each in words for word in each})
        self.word_of = {stem: word for word, stem in stem_of.items()}
        self.frequencies = searcher.frequencies(self.word_of)
        # A number or a hash that no record holds says nothing of what the text is about.
        noise = {stem for stem in self.word_of if stem not in self.frequencies and any(map(str.isdigit, stem))}
        stems = ([stem_of[word] for word in each if word in stem_of and stem_of[word] not in noise] for each in words)
        self.sentences = [each for each in stems if each]
        self.title = self.sentences[0] if titled and len(self.sentences) > 1 else []
        self.worth = dict.fromkeys(self.word_of, 1.0)
        self.worth.update({stem: _COMMON_WEIGHT for word, stem in stem_of.items() if word in COMMON_WORDS})
        rarity = ranking.weights(self.word_of, self.frequencies, searcher.size()[0])
        self.weights = {stem: rarity[stem] * worth for stem, worth in self.worth.items()}

    @property
    def known_words(self) -> list[str]:
        """Its telling words that some record holds."""
        return [self.word_of[stem] for stem in self.frequencies if self.worth[stem] == 1]

    def candidates(self, filters: Filters) -> list[Hit]:
        return self.searcher.candidates(self.word_of, filters, _CANDIDATES, _SCORED)

    def weigh(self, hits: Sequence[Hit]) -> list[Evidence]:
        """Gives each hit its `counts`, and a `score` to rank it by."""
        found = self._read(hits)
        gains = [self._gains(hit) for hit in hits]
        for each, (score, words) in zip(found, self._scores(self.sentences, self.title, found, gains), strict=True):
            each.strength = each.hit.score = score
            each.words = words
        if len(self.sentences) > 1:
            by_sentence = [self._scores([sentence], (), found, gains) for sentence in self.sentences]
            # Among many sentences on the store's subjects, one will match by chance. Chat around a point will not.
            promising = sum(any(score >= BAR / 2 for score, _ in scores) for scores in by_sentence)
            handicap = 1 + _RIVALRY * math.log2(max(promising, 1))
            for each, scores in zip(found, zip(*by_sentence, strict=True), strict=True):
                score, words = max(scores)
                if score / handicap > each.strength:
                    each.strength = score / handicap
                    each.words = words
        for each in found:
            each.hit.score += each.strength
        return found

    def rank(self, hits: Sequence[Hit]) -> None:
        """Scores hits that were found some other way. One shared word counts too."""
        self._read(hits)
        length = math.hypot(*self.weights.values()) or 1
        for hit in hits:
            hit.score = sum(self._gains(hit).values()) / length

    def _read(self, hits: Sequence[Hit]) -> list[Evidence]:
        found = [Evidence(hit) for hit in hits]
        texts = (" ".join(_content_words(hit.words)) for hit in hits)
        stem_at = self.stemmer.positions(texts, self.frequencies)
        for (number, position), stem in stem_at.items():
            counts = hits[number].counts
            counts[stem] = counts.get(stem, 0) + (_TITLE_WEIGHT if position < _OPENING_WORDS else 1)
            following = stem_at.get((number, position + 1))
            if following:
                found[number].pairs.add((stem, following))
        return found

    def _gains(self, hit: Hit) -> dict[str, float]:
        """What each stem adds to the hit's score."""
        length = len(hit.words) / _USUAL_LENGTH
        return {stem: self.weights[stem] * ranking.saturated(count, length) for stem, count in hit.counts.items()}

    def _scores(
        self,
        sentences: Sequence[Sequence[str]],
        title: Sequence[str],
        found: Sequence[Evidence],
        gains: Sequence[Mapping[str, float]],
    ) -> list[tuple[float, list[str]]]:
        """Each hit's score for these sentences, and the words that it shares with them. Too few words score 0."""
        emphasis = {stem: 1 for sentence in sentences for stem in sentence} | dict.fromkeys(title, _TITLE_WEIGHT)
        pairs = {pair for sentence in sentences for pair in pairwise(sentence)}
        length = math.hypot(*(self.weights[stem] * times for stem, times in emphasis.items()))
        scores = []
        for each, gain in zip(found, gains, strict=True):
            shared = emphasis.keys() & gain.keys()
            score = 0.0
            if len(shared) >= LEAST_WORDS and sum(map(self.worth.__getitem__, shared)) >= LEAST_WORDS:
                score = sum(gain[stem] * emphasis[stem] for stem in shared)
                score += _PAIR_BONUS * sum(min(self.weights[a], self.weights[b]) for a, b in pairs & each.pairs)
                score /= length
            scores.append((score, [self.word_of[stem] for stem in shared]))
        return scores


def _content_words(words: Iterable[str]) -> list[str]:
    return [word for word in words if word not in tokens.STOP_WORDS and (word.isascii() or not _is_grammar(word))]


def _is_grammar(word: str) -> bool:
    """A letter by itself, unless it is an ideograph; or hiragana, in which Japanese writes particles and endings."""
    return (len(word) == 1 and word < "\u3400") or all("\u3040" <= each <= "\u309f" for each in word)
