"""Whether two observations contradict each other. It goes by English wording alone.

Two sentences that differ in one name are a dispute when the name is the value ("the queue is in Redis"), and two
facts when it is the subject or a qualifier ("billing times out", "... for billing"). With no parser, the first verb
stands for the border between the two. A doubtful pair is no dispute: both lines are still shown.
"""

import re
from collections import Counter

from core.search import english, similarity
from core.search.english import NEGATION, Token, Wording, word_set

SAME = "same"
DISPUTED = "disputed"


def _stem_set(words: str) -> frozenset[str]:
    return frozenset(map(english.stem, words.split()))


_VERBS = word_set(
    """use run need take accept allow require listen live own expire retry return keep store support handle hold
    default send read write deploy ship prefer time start happen go get cost last belong depend point contain pin
    serve rotate maintain host set limit cap target expect wait build release publish sit lead open close"""
)
_VERB_STEMS = frozenset(map(english.stem, _VERBS))
_CHOOSING_STEMS = _stem_set("use prefer default own maintain host live store")
_ADDITIVE_STEMS = _stem_set("support need contain handle depend")  # one object does not rule out another
_UNIT_STEMS = _stem_set("millisecond second minute hour day week month year kb mb gb tb")
_LABEL_STEMS = _stem_set(
    "ticket issue bug pr test step job build run case item task incident migration shard node worker row"
)
_OWNING = word_set("owns maintains leads")  # the subject is the value
_EVENTS = word_set(
    "fixed merged added removed closed released shipped reviewed updated created renamed deleted migrated"
)
_PAST = word_set("ran met built wrote sent spent took rose fell grew dropped increased decreased passed failed")
_DECIDING = word_set("decided agreed picked settled switched adopted confirmed learned verified")


def group_key(project: str, text: str) -> int:
    """Equal for the texts of one project that say the same."""
    return english.stable_hash(f"{project}\0{similarity.normal_form(text)}")


def differences(one: Wording, other: Wording) -> tuple[list[Token], list[Token]]:
    """Returns the content tokens that only the first text has, and those that only the second has."""
    return _extra_tokens(one, other), _extra_tokens(other, one)


def _extra_tokens(wording: Wording, other: Wording) -> list[Token]:
    extra = Counter(wording.stems) - Counter(other.stems)
    return list({each.stem: each for each in wording.content if each.stem in extra}.values())


def far_apart(one: list[str], other: list[str]) -> bool:
    """Whether these stems differ too much for a dispute. Most texts that share a sample do so by chance."""
    return max(len(set(one) - set(other)), len(set(other) - set(one))) > 2 + max(len(one), len(other)) / 3


def relation(one: Wording, other: Wording) -> str | None:
    """Returns SAME, DISPUTED, or None for neither."""
    if one.key == other.key:
        return SAME
    return DISPUTED if contradict(one, other) else None


def contradict(one: Wording, other: Wording) -> bool:
    size = max(len(one.stems), len(other.stems))
    if not size or (one.mood, one.qualifiers) != (other.mood, other.qualifiers):
        return False
    if _words_are_swapped(one, other) or _direction_is_reversed(one, other) or _negation_has_moved(one, other):
        return False

    ours, theirs = differences(one, other)
    extra = [(one, token) for token in ours] + [(other, token) for token in theirs]
    values = [(wording, token) for wording, token in extra if token.kind != "word"]
    fewer_words, more_words = sorted(sum(token.kind == "word" for token in side) for side in (ours, theirs))
    if not fewer_words and any(_narrows(wording, token) for wording, token in extra if token.kind == "word"):
        return False
    if one.negations % 2 != other.negations % 2:
        return not values and not fewer_words and more_words * 4 <= size

    if size < 2 or _is_event(one) or _is_event(other):
        return False
    if values and (fewer_words or more_words * 3 > size):
        return False
    rivals = values or extra  # with no name or number in question, plain words can be the values
    sides = [[token for source, token in rivals if source is wording] for wording in (one, other)]
    if not all(0 < len(side) <= 2 for side in sides):
        return False
    our_kinds, their_kinds = ({token.kind == "number" for token in side} for side in sides)
    return our_kinds == their_kinds and all(_is_value(wording, token) for wording, token in rivals)


def take_the_same_side(one: Wording, other: Wording) -> bool:
    """Whether two wordings in one dispute have the same values. It is too loose to fold texts by."""
    ours, theirs = differences(one, other)
    only_adds_words = not (ours and theirs) and all(token.kind == "word" for token in ours + theirs)
    return only_adds_words and one.negations == other.negations


def _words_are_swapped(one: Wording, other: Wording) -> bool:
    """Whether two shared words have changed places around a third, as in "A calls B" and "B calls A"."""
    ours = [stem for stem in one.stems if stem in other.stems]
    theirs = [stem for stem in other.stems if stem in one.stems]
    moved = [(our, their) for our, their in zip(ours, theirs, strict=False) if our != their]
    if len(moved) != 2:
        return False
    first, second = moved[0]
    if moved[1] != (second, first):
        return False
    orders = ([each.stem for each in wording.tokens if each.stem] for wording in (one, other))
    return all(abs(stems.index(first) - stems.index(second)) > 1 for stems in orders)


def _direction_is_reversed(one: Wording, other: Wording) -> bool:
    """Whether one text says "from X" where the other says "to X"."""
    our_sources, their_sources = (each.following(Token("from", "link"), 1) for each in (one, other))
    our_goals, their_goals = (each.following(Token("to", "link"), 1) for each in (one, other))
    return bool(our_sources & (their_goals - their_sources) or their_sources & (our_goals - our_sources))


def _negation_has_moved(one: Wording, other: Wording) -> bool:
    """Whether the texts deny different things, as in "tabs, not spaces" and "spaces, not tabs"."""
    ours = one.following(NEGATION, 2) & set(other.stems)
    theirs = other.following(NEGATION, 2) & set(one.stems)
    return not (ours <= theirs or theirs <= ours)


def _is_event(wording: Wording) -> bool:
    """Whether it reports what happened once, and can happen again with other values: "Bumped lodash to 4.17.21"."""
    opening = [each.raw for each in wording.content[:2]]
    if not _EVENTS.isdisjoint(opening):
        return True
    if any(each.kind == "be" for each in wording.tokens):
        return False
    first = opening[0] if opening else ""
    return not _PAST.isdisjoint(opening) or bool(re.search("[^e]ed$", first) and first not in _DECIDING)


def _find_verb(wording: Wording) -> int | None:
    """Returns its position. A listed verb may be a noun ("the retry limit is"), so a form of "to be" outranks it."""
    tokens = wording.tokens
    auxiliaries = [at for at, each in enumerate(tokens) if each.kind == "be"]
    verbs = [at for at, each in enumerate(tokens) if each.kind == "word" and each.stem in _VERB_STEMS]
    inflected = [at for at in verbs if at > 0 and tokens[at].raw not in _VERBS]
    return min(auxiliaries or inflected or verbs, default=None)


def _narrows(wording: Wording, token: Token) -> bool:
    """Whether a word that only this text has says which thing is meant, or where: "the admin API", "in staging"."""
    at = wording.tokens.index(token)
    if at < (_find_verb(wording) or 0):
        return True
    return at > 0 and wording.tokens[at - 1].stem in ("in", "on", "for", "during", "when")


def _is_value(wording: Wording, token: Token) -> bool:
    """Whether the token is what the sentence claims, and not what it is about."""
    tokens = wording.tokens
    verb = _find_verb(wording)
    at = max(position for position, each in enumerate(tokens) if each == token)
    padded = [Token("", ""), *tokens, Token("", "")]
    before, _, after = padded[at : at + 3]
    in_subject = verb is not None and at <= verb
    if token.kind == "number":
        is_label = before.stem in _LABEL_STEMS and after.kind != "word"  # "ticket 101", but not "run 4 workers"
        opens_a_phrase = verb is None and at <= 1
        return not (in_subject or is_label or opens_a_phrase)
    if english.TIME_WORD.fullmatch(token.raw):
        return not in_subject
    if token.stem in _UNIT_STEMS and before.kind == "number":
        return _is_value(wording, before)
    if at == 0 and after.raw in _OWNING:
        return True
    if verb is None or in_subject or tokens[verb].stem in _ADDITIVE_STEMS:
        return False
    between = [each for each in tokens[verb + 1 : at] if each.kind != "be" and each.stem not in _VERB_STEMS]
    if token.kind == "word":
        is_chosen = any(each.stem in _CHOOSING_STEMS for each in tokens[verb:at])
        return is_chosen and all(each.kind == "link" for each in between)
    # A name after the sentence's value says where or for what it holds: "is 30 s for Billing".
    has_value = any(each.kind != "link" and not each.raw.endswith("ed") for each in between)
    is_scope = before.stem in ("for", "of") or (has_value and any(each.kind != "word" for each in between[:-1]))
    return not is_scope
