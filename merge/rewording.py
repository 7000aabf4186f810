"""Whether a heading, a lead-in line or a list item still says the same after an edit, so that its children may stay."""

import re
from difflib import SequenceMatcher

_MOST_WORDS = 200
_WORD = re.compile(r"\d[\d.-]*\d|[^\W_]+")
_MARKER = re.compile(r"^[\W_]*(?:\d+[.)]\s+)?(?:\[[ xX]\])?")
_TURNING = frozenset(
    """not cannot no non never none without t dont always only except unless avoid stop old former deprecated
    obsolete removed rejected banned forbidden optional required nicht nie kein keine ne pas
    jamais nunca não не нет""".split()  # noqa: SIM905
)


def is_light(old: str, new: str) -> bool:
    """Spelling may change, and words may come or go. None may be replaced, change places or turn the sense."""
    before, after = (list(dict.fromkeys(_WORD.findall(_MARKER.sub("", each).casefold()))) for each in (old, new))
    if max(len(before), len(after)) > _MOST_WORDS or old.count("|") != new.count("|"):  # a table's columns
        return False
    gone = [word for word in before if word not in after]
    come = [word for word in after if word not in before]
    if [word for word in before if word not in gone] != [word for word in after if word not in come]:
        return False
    if not _TURNING.isdisjoint(gone + come) or any(_is_opposite(one, other) for one in gone for other in come):
        return False
    dropped = [word for word in gone if not any(_is_respelled(word, other) for other in come)]
    added = [word for word in come if not any(_is_respelled(other, word) for other in gone)]
    if dropped and added:
        return False
    return not (dropped or added) or len(dropped) < len(before)


def _is_opposite(one: str, other: str) -> bool:
    """As "safe" and "unsafe", or "enable" and "disable"."""
    stems = [re.sub(r"^(?:un|in|im|il|dis|en|de|non|ex)", "", word) for word in (one, other)]
    return stems[0] in (other, stems[1]) or stems[1] == one


def _is_respelled(one: str, other: str) -> bool:
    return one.isalpha() and one[0] == other[0] and SequenceMatcher(None, one[:40], other[:40]).ratio() >= 0.75
