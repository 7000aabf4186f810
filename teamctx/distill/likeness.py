"""Whether two observations say the same, contradict each other, or neither. It goes by English wording alone.

Two sentences that differ in one name are a dispute when the name is the value ("the queue is in Redis"), and two
facts when it is the subject or a qualifier ("billing times out", "... for billing"). With no parser, the first verb
stands for the border between the two. A doubtful pair is left apart: both lines are still shown.
"""

import re
from collections import Counter
from hashlib import blake2b
from typing import NamedTuple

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
_EVENTS = _set("fixed merged added removed closed released shipped reviewed updated created renamed deleted migrated")
_LABELS = _set("ticket issue bug pr test step job build run case item task incident migration shard node worker row")
_NUMBERS = {
    word: str(number)
    for number, word in enumerate("zero one two three four five six seven eight nine ten eleven twelve".split())  # noqa: SIM905
} | {"twice": "2", "fifteen": "15", "twenty": "20", "thirty": "30", "fifty": "50", "sixty": "60", "ninety": "90"}
_SPELLINGS = {"s": "second", "sec": "second", "secs": "second", "ms": "millisecond", "min": "minute", "mins": "minute"}
_SPELLINGS |= {"h": "hour", "hr": "hour", "hrs": "hour", "prod": "production", "db": "database", "repo": "repository"}
_OPPOSITES = {"disabled": "enabled", "false": "true", "forbidden": "allowed", "optional": "required", "unsafe": "safe"}
_OPPOSITES |= {"unsupported": "supported", "off": "on", "private": "public", "avoid": "use"}
_TIMES = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)days?|(hour|dai|night|week|month|year)ly"
    r"|january|february|march|april|june|july|august|september|october|november|december"
)
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    rf"[{_CJK}]|\d+(?:[.,:]\d+)*(?=[a-zA-Z]{{0,3}}\b(?![_/-]\w))|[^\W{_CJK}]+(?:[./:@+-]+[^\W{_CJK}]+)*"
)
_LONGEST, _ONE_OFF_UP_TO = 4000, 24  # characters that are compared; tokens


class Token(NamedTuple):
    stem: str
    kind: str  # word, name, number, not, be or link
    raw: str = ""


def _stem(word: str) -> str:
    word = _SPELLINGS.get(word, word)
    for ending, to in (("ies", "y"), ("ied", "y"), ("sses", "ss"), ("ss", "ss"), ("ing", ""), ("ed", ""), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) > 1 + (ending == "ing"):
            word = word.removesuffix(ending) + to
            break
    return re.sub(r"(?<=..)e$|(?<=([b-rt-z]))\1$", "", word)


_VERB_STEMS, _CHOOSING_STEMS, _LABEL_STEMS = (frozenset(map(_stem, each)) for each in (_VERBS, _CHOOSING, _LABELS))
_known: dict[tuple[str, bool], tuple[Token, ...]] = {}


def _tokens_of(raw: str, first: bool) -> tuple[Token, ...]:
    word = raw.casefold()
    if word in _FILLERS:
        return ()
    if word in _OPPOSITES:
        return Token("", "not"), *_tokens_of(_OPPOSITES[word], False)
    for kind, words in (("not", _NOT), ("be", _BE), ("link", _LINKS)):
        if word in words:
            return (Token("" if kind == "not" else word, kind),)
    if word in _NUMBERS or re.fullmatch(r"v?\d[\d.,:-]*", word):
        return (Token(_NUMBERS.get(word, word.replace(",", "").removeprefix("v")), "number"),)
    named = not word.isalpha() or not (raw[1:] if first else raw).islower() or _TIMES.fullmatch(word)
    return (Token(_stem(word) if word.isalpha() else word, "name" if named and word != word.upper() else "word", word),)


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
        # Direction matters: "from A to B" is not "to A from B".
        said = [
            each.stem or "!" for each in self.tokens if each.kind not in ("be", "link") or each.stem in ("from", "if")
        ]
        self.key = " ".join(said if self.content else [text.strip()]) + text[_LONGEST:]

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


def relation(one: Wording, other: Wording) -> str | None:
    sides = differences(one, other)
    size = max(len(one.stems), len(other.stems))
    facts = [[each for each in side if each.kind != "word"] for side in sides]
    words = [len(side) - len(hard) for side, hard in zip(sides, facts, strict=True)]
    negated = (one.negations - other.negations) % 2 == 1
    if not size or _swapped(one, other):
        return None
    rivals = [(wording, token) for wording, side in zip((one, other), sides, strict=True) for token in side]
    reworded = size >= 12 * min(words) and not any(_is_subject(*rival) for rival in rivals)
    if not any(facts) and max(words) * 4 <= size and (not min(words) or reworded):
        return DISPUTED if negated else SAME if one.negations == other.negations else None
    if negated or any(each.raw in _EVENTS for each in one.content[:2]):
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


def _verb(wording: Wording) -> int | None:
    """A verb from the list may be a noun too ("the retry limit is"), so a form of "to be" outranks it."""
    tokens = wording.tokens
    verbs = [at for at, each in enumerate(tokens) if each.kind == "word" and each.stem in _VERB_STEMS]
    bent = [at for at in verbs if at and tokens[at].raw not in _VERBS]
    return next(iter([at for at, each in enumerate(tokens) if each.kind == "be"] or bent or verbs), None)


def _is_subject(wording: Wording, token: Token) -> bool:
    return wording.tokens.index(token) < (_verb(wording) or 2)


def _is_value(wording: Wording, token: Token) -> bool:
    tokens, verb = wording.tokens, _verb(wording)
    at = len(tokens) - 1 - tokens[::-1].index(token)
    before = tokens[at - 1] if at else Token("", "")
    if token.kind == "number":
        counts = at + 1 < len(tokens) and tokens[at + 1].kind == "word" and (verb is None or at > verb)
        return (before.stem not in _LABEL_STEMS or counts) and (at > 1 if verb is None else at > verb)
    if _TIMES.fullmatch(token.raw):
        return verb is None or at > verb
    if verb is None or at <= verb:
        return False
    between = [each for each in tokens[verb + 1 : at] if each.kind != "be" and each.stem not in _VERB_STEMS]
    if token.kind == "word":
        return any(each.stem in _CHOOSING_STEMS for each in tokens[verb:at]) and all(e.kind == "link" for e in between)
    # Past a first complement comes where or for what it holds: "is 30 s for Billing".
    complement = any(each.kind != "link" and not each.raw.endswith("ed") for each in between)
    return not (before.stem in ("for", "of") or (complement and any(each.kind != "word" for each in between[:-1])))
