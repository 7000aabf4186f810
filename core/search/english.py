"""Reads a text as English words, for finding disputes and for checking a model's answer against its sources.

It drops filler and endings, so it must not decide whether two texts say the same: `similarity` does that.
"""

import re
from functools import cache, cached_property
from hashlib import blake2b
from typing import NamedTuple

from core.search import similarity


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_LINKS = word_set("in on at for of to from by with via into as per than when if during")
_AUXILIARIES = word_set("is are was were be been has have had do does did must should can will may would could shall")
_FILLERS = word_set(
    """a an the we our us i you your it its this that these those there and so also now currently always just really
    actually still very please note fyi remember reminder quite simply apparently again all each every which"""
)
_NEGATIONS = word_set("not no never none neither nor cannot without")
# Adding one of these makes another claim, and not a fuller wording of the same.
_QUALIFIERS = word_set(
    """only before after until unless except sometimes often rarely seldom almost maybe probably possibly might some
    most more less least above below over under previously formerly"""
)
_NUMBERS = {word: str(number) for number, word in enumerate(similarity.NUMBER_WORDS)}
_NUMBERS |= {"twice": "2", "fifteen": "15", "twenty": "20", "thirty": "30"}
_NUMBERS |= {"fifty": "50", "sixty": "60", "ninety": "90"}
_SPELLINGS = {"s": "second", "sec": "second", "secs": "second", "ms": "millisecond", "min": "minute", "mins": "minute"}
_SPELLINGS |= {"h": "hour", "hr": "hour", "hrs": "hour", "prod": "production", "db": "database", "repo": "repository"}
_SPELLINGS |= {"%": "percent", "$": "dollar", "€": "euro", "£": "pound"}
_PLURAL_ENDINGS = {"ies": "y", "sses": "ss", "ss": "ss", "s": ""}
_VERB_ENDINGS = {"ied": "y", "ing": "", "ed": ""}
_OPPOSITES = {"disabled": "enabled", "false": "true", "forbidden": "allowed", "optional": "required", "unsafe": "safe"}
_OPPOSITES |= {"unsupported": "supported", "off": "on", "private": "public", "avoid": "use"}
TIME_WORD = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)days?|(hour|dai|night|week|month|year)ly"
    r"|january|february|march|april|june|july|august|september|october|november|december"
)
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0980-\u0eff"  # vowel signs, which `\w` leaves out
_TOKEN = re.compile(
    rf"[{_CJK}%$€£≤≥✅❌✓✗]|[<>!=]=|(?<!\S)[<>](?=[\s\d])|(?<![^\s`(])-[a-zA-Z]+\b"  # symbols, and flags such as -f
    r"|(?:(?<![^\s`(=])-)?\d+(?:[.,:]\d+)*(?=[a-zA-Z]{0,3}\b(?![_/-]\w))"  # a number, without its unit
    rf"|[^\W{_CJK}](?:[^\W{_CJK}]|[{_MARKS}])*"
    rf"(?:[./:@+-]+[^\W{_CJK}]+)*(?:\+\+|#(?!\w))?"  # a word, an identifier or a path
)
_MAX_CHARACTERS = 4000
_MAX_STEMS_TO_OMIT = 24
_PRIME = 2**61 - 1


class Token(NamedTuple):
    stem: str
    kind: str  # word, name, number, not, be or link
    raw: str = ""


NEGATION = Token("", "not")


def stem(word: str) -> str:
    word = _SPELLINGS.get(word, word)
    for endings in (_PLURAL_ENDINGS, _VERB_ENDINGS):  # the plural first, so that "needs" and "need" end alike
        for ending, replacement in endings.items():
            shortest_stem = 3 if ending == "ing" else 2
            if word.endswith(ending) and len(word) - len(ending) >= shortest_stem:
                word = word.removesuffix(ending) + replacement
                break
    return re.sub(r"(?<=..)e$|(?<=([b-rt-z]))\1$", "", word)  # a final e, or a doubled letter


@cache
def _tokens_of(raw: str, is_first: bool) -> tuple[Token, ...]:
    word = raw if raw.startswith("-") else raw.casefold()
    if not raw.isalnum():
        word = _SPELLINGS.get(raw, word)
    if word in _FILLERS:
        return ()
    if word in _OPPOSITES:
        return NEGATION, *_tokens_of(_OPPOSITES[word], False)
    if word in _NEGATIONS:
        return (NEGATION,)
    if word in _AUXILIARIES:
        return (Token(word, "be"),)
    if word in _LINKS:
        return (Token(word, "link"),)
    if word in _NUMBERS or re.fullmatch(r"[v-]?\d[\d.,:-]*", word):
        return (Token(_NUMBERS.get(word, re.sub(r"^v|,(?=\d{3}\b)", "", word)), "number"),)
    has_capital = not (raw[1:] if is_first else raw).islower()
    is_name = has_capital or not word.isalpha() or TIME_WORD.fullmatch(word)
    is_caseless = word.isalnum() and word == word.upper()
    return (Token(stem(word) if word.isalpha() else word, "name" if is_name and not is_caseless else "word", word),)


def stable_hash(text: str) -> int:
    """The same in every process, and small enough for SQLite."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest())


_SAMPLE_SEEDS = [stable_hash(str(number)) for number in range(6)]


class Wording:
    def __init__(self, text: str) -> None:
        self._text = text
        plain = re.sub(r"(?i)\b(?:ca|wo)?n['’]t\b|n['’]t\b|\bno longer\b", " not", text[:_MAX_CHARACTERS])
        words = _TOKEN.findall(re.sub(r"['’](?:s|re|ve|ll)\b", "", plain))
        self.tokens = [token for number, raw in enumerate(words) for token in _tokens_of(raw, number == 0)]
        self.content = [each for each in self.tokens if each.kind in ("word", "name", "number")]
        self.stems = [each.stem for each in self.content]
        self.negations = self.tokens.count(NEGATION)
        self.qualifiers = {each.raw for each in self.content} & _QUALIFIERS
        # A question, a plan and a permission are not the statement that has the same words.
        self.mood = "?" if plain.rstrip().endswith("?") else ""
        if " will be " in plain:
            self.mood += ">"
        if not self.negations and any(each.stem in ("may", "could") for each in self.tokens if each.kind == "be"):
            self.mood += "~"

    @cached_property
    def key(self) -> str:
        """Equal for two texts exactly when they say the same."""
        return similarity.normal_form(self._text)

    def following(self, marker: Token, count: int) -> set[str]:
        """Returns the first `count` content stems close after each occurrence of `marker`."""
        found: set[str] = set()
        for start, token in enumerate(self.tokens, 1):
            if token == marker:
                stems = [each.stem for each in self.tokens[start : start + 4] if each.raw or each.kind == "number"]
                found.update(stems[:count])
        return found

    def signatures(self, project: str) -> list[int]:
        """Returns hashes, of which texts with nearly the same stems share at least one.

        An odd one stands for all the stems, or all but one. An even one stands for a sample of three (MinHash).
        """
        hashes = {stable_hash(f"{project}\0{each}") for each in self.stems}
        total = sum(hashes)
        sums = [total]
        if 1 < len(hashes) <= _MAX_STEMS_TO_OMIT:
            sums += [total - each for each in hashes]
        signatures = {(each % _PRIME) | 1 for each in sums}
        if len(hashes) > 3:
            for seed in _SAMPLE_SEEDS:
                sample = sorted(each * seed % _PRIME for each in hashes)[:3]
                signatures.add((sum(sample) % _PRIME) & ~1)
        return list(signatures)
