"""Whether two observations say the same, contradict each other, or neither. It goes by English wording alone.

Two sentences that differ in one name are a dispute when the name is the value ("the queue is in Redis"), and two
facts when it is the subject or a qualifier ("billing times out", "... for billing"). With no parser, the first verb
stands for the border between the two. A doubtful pair is left apart: both lines are still shown.
"""

import re
from collections import Counter
from hashlib import blake2b
from itertools import permutations
from typing import NamedTuple

from core.search import similarity

SAME, DISPUTED = "same", "disputed"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_LINKS = _set("in on at for of to from by with via into as per than when if during")
_BE = _set("is are was were be been has have had do does did must should can will may would could shall")
_FILLERS = _set(
    """a an the we our us i you your it its this that these those there and so also now currently always just really
    actually still very please note fyi remember reminder quite simply apparently again all each every which"""
)
_NOT = _set("not no never none neither nor cannot without")
_VERBS = _set(
    """use run need take accept allow require listen live own expire retry return keep store support handle hold
    default send read write deploy ship prefer time start happen go get cost last belong depend point contain pin
    serve rotate maintain host set limit cap target expect wait build release publish sit lead open close"""
)
_CHOOSING = _set("use prefer default own maintain host live store")
_ADDITIVE = _set("support need contain handle depend")  # one object does not rule out another
_OWNING = _set("owns maintains leads")  # the subject is the value
_EVENTS = _set("fixed merged added removed closed released shipped reviewed updated created renamed deleted migrated")
_PAST = _set("ran met built wrote sent spent took rose fell grew dropped increased decreased passed failed")
_DECIDING = _set("decided agreed picked settled switched adopted confirmed learned verified")
# Adding one of these makes another claim, and not a fuller wording of the same.
_QUALIFIERS = _set(
    """only before after until unless except sometimes often rarely seldom almost maybe probably possibly might some
    most more less least above below over under previously formerly"""
)
_UNITS = _set("millisecond second minute hour day week month year kb mb gb tb")
_LABELS = _set("ticket issue bug pr test step job build run case item task incident migration shard node worker row")
_NUMBERS = {
    word: str(number)
    for number, word in enumerate("zero one two three four five six seven eight nine ten eleven twelve".split())  # noqa: SIM905
} | {"twice": "2", "fifteen": "15", "twenty": "20", "thirty": "30", "fifty": "50", "sixty": "60", "ninety": "90"}
_SPELLINGS = {"s": "second", "sec": "second", "secs": "second", "ms": "millisecond", "min": "minute", "mins": "minute"}
_SPELLINGS |= {"h": "hour", "hr": "hour", "hrs": "hour", "prod": "production", "db": "database", "repo": "repository"}
_SPELLINGS |= {"%": "percent", "$": "dollar", "€": "euro", "£": "pound"}
_ENDINGS = ({"ies": "y", "sses": "ss", "ss": "ss", "s": ""}, {"ied": "y", "ing": "", "ed": ""})
_OPPOSITES = {"disabled": "enabled", "false": "true", "forbidden": "allowed", "optional": "required", "unsafe": "safe"}
_OPPOSITES |= {"unsupported": "supported", "off": "on", "private": "public", "avoid": "use"}
_TIMES = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)days?|(hour|dai|night|week|month|year)ly"
    r"|january|february|march|april|june|july|august|september|october|november|december"
)
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    rf"[{_CJK}%$€£≤≥✅❌✓✗]|[<>!=]=|(?<!\S)[<>](?=[\s\d])|(?<![^\s`(])-[a-zA-Z]+\b"  # symbols, and flags such as -f
    r"|(?:(?<![^\s`(=])-)?\d+(?:[.,:]\d+)*(?=[a-zA-Z]{0,3}\b(?![_/-]\w))"
    rf"|[^\W{_CJK}]+(?:[./:@+-]+[^\W{_CJK}]+)*(?:\+\+|#(?!\w))?"
)
_LONGEST, _ONE_OFF_UP_TO = 4000, 24  # characters that are compared; tokens


class Token(NamedTuple):
    stem: str
    kind: str  # word, name, number, not, be or link
    raw: str = ""


def _stem(word: str) -> str:
    word = _SPELLINGS.get(word, word)
    for endings in _ENDINGS:  # the plural first, so that "needs" and "need" end alike
        for ending, to in endings.items():
            if word.endswith(ending) and len(word) - len(ending) > 1 + (ending == "ing"):
                word = word.removesuffix(ending) + to
                break
    return re.sub(r"(?<=..)e$|(?<=([b-rt-z]))\1$", "", word)


_VERB_STEMS, _CHOOSING_STEMS, _ADDITIVE_STEMS, _LABEL_STEMS, _UNIT_STEMS = (
    frozenset(map(_stem, each)) for each in (_VERBS, _CHOOSING, _ADDITIVE, _LABELS, _UNITS)
)
_known: dict[tuple[str, bool], tuple[Token, ...]] = {}


def _tokens_of(raw: str, first: bool) -> tuple[Token, ...]:
    word = raw if raw[0] == "-" else raw.casefold() if raw.isalnum() else _SPELLINGS.get(raw, raw.casefold())
    if word in _FILLERS:
        return ()
    if word in _OPPOSITES:
        return Token("", "not"), *_tokens_of(_OPPOSITES[word], False)
    for kind, words in (("not", _NOT), ("be", _BE), ("link", _LINKS)):
        if word in words:
            return (Token("" if kind == "not" else word, kind),)
    if word in _NUMBERS or re.fullmatch(r"[v-]?\d[\d.,:-]*", word):
        return (Token(_NUMBERS.get(word, re.sub(r"^v|,(?=\d{3}\b)", "", word)), "number"),)
    named = not word.isalpha() or not (raw[1:] if first else raw).islower() or _TIMES.fullmatch(word)
    caseless = word.isalnum() and word == word.upper()
    return (Token(_stem(word) if word.isalpha() else word, "name" if named and not caseless else "word", word),)


class Wording:
    def __init__(self, text: str) -> None:
        plain = re.sub(r"(?i)\b(?:ca|wo)?n['’]t\b|n['’]t\b|\bno longer\b", " not", text[:_LONGEST])
        self.tokens: list[Token] = []
        for number, raw in enumerate(_TOKEN.findall(re.sub(r"['’](?:s|re|ve|ll)\b", "", plain))):
            if (key := (raw, number == 0)) not in _known:
                _known[key] = _tokens_of(*key)
            self.tokens += _known[key]
        self.content = [each for each in self.tokens if each.kind in ("word", "name", "number")]
        self.stems = [each.stem for each in self.content]
        self.negations = sum(each.kind == "not" for each in self.tokens)
        self.qualifiers = {each.raw for each in self.content} & _QUALIFIERS
        # A question, a plan and a permission are not the statement that has the same words.
        allows = not self.negations and any(each.stem in ("may", "could") for each in self.tokens if each.kind == "be")
        self.mood = "?" * plain.rstrip().endswith("?") + ">" * (" will be " in plain) + "~" * allows
        self.key = similarity.normal_form(text)

    def following(self, marker: Token, count: int) -> set[str]:
        """The first stems of content after each such token."""
        rests = (self.tokens[at + 1 : at + 5] for at, each in enumerate(self.tokens) if each == marker)
        return {
            stem for rest in rests for stem in [each.stem for each in rest if each.raw or each.kind == "number"][:count]
        }

    def signatures(self, project: str) -> list[int]:
        """Texts that may be related share one. Odd ones stand for "all but one word", even ones for a sample."""
        hashes = sorted({_hash(f"{project}\0{stem}") for stem in self.stems})
        whole = sum(hashes)
        near = [whole, *(whole - each for each in hashes if 1 < len(hashes) <= _ONE_OFF_UP_TO)]
        samples = [sum(sorted(each * odd % _PRIME for each in hashes)[:3]) for odd in _SAMPLERS if len(hashes) > 3]
        return list({*((each % _PRIME) | 1 for each in near), *((each % _PRIME) & ~1 for each in samples)})


_PRIME = 2**61 - 1


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest())


_SAMPLERS = [_hash(str(number)) for number in range(6)]


def key(project: str, wording: Wording) -> int:
    """The same for texts that differ only in filler, endings, case and punctuation."""
    return _hash(f"{project}\0{wording.key}")


def differences(one: Wording, other: Wording) -> tuple[list[Token], list[Token]]:
    """What each says that the other does not."""

    def only(wording: Wording, rest: Wording) -> list[Token]:
        extra = Counter(wording.stems) - Counter(rest.stems)
        return list({each.stem: each for each in wording.content if each.stem in extra}.values())

    return only(one, other), only(other, one)


def far_apart(one: list[str], other: list[str]) -> bool:
    """Whether these stems differ by more than `relation` allows. Most texts that share a sample do so by chance."""
    return max(len(set(one) - set(other)), len(set(other) - set(one))) > 2 + max(len(one), len(other)) / 3


def relation(one: Wording, other: Wording) -> str | None:
    if one.key == other.key:
        return SAME
    sides = differences(one, other)
    size = max(len(one.stems), len(other.stems))
    facts = [[each for each in side if each.kind != "word"] for side in sides]
    words = [len(side) - len(hard) for side, hard in zip(sides, facts, strict=True)]
    negated = (one.negations - other.negations) % 2 == 1
    if not size or (one.mood, one.qualifiers) != (other.mood, other.qualifiers):
        return None
    if _swapped(one, other) or _turned(one, other):
        return None
    # One word in place of another never folds: nothing here can tell a synonym from an opposite.
    extra = [(w, each) for w, side in zip((one, other), sides, strict=True) for each in side if each.kind == "word"]
    narrower = not min(words) and any(_narrows(*each) for each in extra)
    if not any(facts) and max(words) * 4 <= size and not min(words):
        return DISPUTED if negated and not narrower else None
    if negated or narrower or _is_event(one) or _is_event(other):
        return None
    if not any(facts):
        facts, words = [list(side) for side in sides], [0, 0]
    if min(words) or max(words) * 3 > size or not all(0 < len(side) <= 2 for side in facts) or size < 2:
        return None
    rivals = [(wording, token) for wording, side in zip((one, other), facts, strict=True) for token in side]
    alike = {each.kind == "number" for each in facts[0]} == {each.kind == "number" for each in facts[1]}
    return DISPUTED if alike and all(_is_value(*rival) for rival in rivals) else None


def _swapped(one: Wording, other: Wording) -> bool:
    """Whether two shared words have changed places around a third, as in "A calls B" and "B calls A"."""
    first, second = ([stem for stem in a.stems if stem in b.stems] for a, b in ((one, other), (other, one)))
    moved = [at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b]
    if len(moved) != 2 or first[moved[0]] != second[moved[1]] or first[moved[1]] != second[moved[0]]:
        return False
    spoken = ([each.stem for each in wording.tokens if each.stem] for wording in (one, other))
    return all(abs(stems.index(first[moved[0]]) - stems.index(first[moved[1]])) > 1 for stems in spoken)


def _turned(one: Wording, other: Wording) -> bool:
    """Whether "from" has become "to", or a "not" has moved to another thing, as in "tabs, not spaces"."""
    source, goal, denial = Token("from", "link"), Token("to", "link"), Token("", "not")
    if any(
        a.following(source, 1) & b.following(goal, 1) - b.following(source, 1) for a, b in permutations((one, other))
    ):
        return True
    first, second = (a.following(denial, 2) & set(b.stems) for a, b in permutations((one, other)))
    return not (first <= second or second <= first)


def _is_event(wording: Wording) -> bool:
    """What happened once can happen again with other values: "Bumped lodash to 4.17.21"."""
    opening = [each.raw for each in wording.content[:2]]
    if not _EVENTS.isdisjoint(opening):
        return True
    past = not _PAST.isdisjoint(opening) or any(
        re.search("[^e]ed$", each) and each not in _DECIDING for each in opening[:1]
    )
    return past and all(each.kind != "be" for each in wording.tokens)


def _verb(wording: Wording) -> int | None:
    """A verb from the list may be a noun too ("the retry limit is"), so a form of "to be" outranks it."""
    tokens = wording.tokens
    verbs = [at for at, each in enumerate(tokens) if each.kind == "word" and each.stem in _VERB_STEMS]
    bent = [at for at in verbs if at and tokens[at].raw not in _VERBS]
    return next(iter([at for at, each in enumerate(tokens) if each.kind == "be"] or bent or verbs), None)


def _narrows(wording: Wording, token: Token) -> bool:
    """Whether a word that only this text has says which thing is meant, or where: "the admin API", "in staging"."""
    at = wording.tokens.index(token)
    return at < (_verb(wording) or 0) or (
        at > 0 and wording.tokens[at - 1].stem in ("in", "on", "for", "during", "when")
    )


def _is_value(wording: Wording, token: Token) -> bool:
    tokens, verb = wording.tokens, _verb(wording)
    at = len(tokens) - 1 - tokens[::-1].index(token)
    before = tokens[at - 1] if at else Token("", "")
    if token.kind == "number":
        counts = at + 1 < len(tokens) and tokens[at + 1].kind == "word" and (verb is None or at > verb)
        return (before.stem not in _LABEL_STEMS or counts) and (at > 1 if verb is None else at > verb)
    if _TIMES.fullmatch(token.raw):
        return verb is None or at > verb
    if token.stem in _UNIT_STEMS and before.kind == "number":
        return _is_value(wording, before)
    if at == 0 and any(each.raw in _OWNING for each in tokens[1:2]):
        return True
    if verb is None or at <= verb or tokens[verb].stem in _ADDITIVE_STEMS:
        return False
    between = [each for each in tokens[verb + 1 : at] if each.kind != "be" and each.stem not in _VERB_STEMS]
    if token.kind == "word":
        return any(each.stem in _CHOOSING_STEMS for each in tokens[verb:at]) and all(e.kind == "link" for e in between)
    # Past a first complement comes where or for what it holds: "is 30 s for Billing".
    complement = any(each.kind != "link" and not each.raw.endswith("ed") for each in between)
    return not (before.stem in ("for", "of") or (complement and any(each.kind != "word" for each in between[:-1])))
