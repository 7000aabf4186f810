"""Whether a heading, a lead-in line or a list item still says the same after an edit, so that its children may stay."""

import re
from difflib import SequenceMatcher

_MOST_WORDS = 200
_MARKER = re.compile(r"^[\W_]*(?:\d+[.)]\s+)?(?:\[[ xX]\])?")
_TURNING = frozenset(
    """not no non never none without t dont always only except unless avoid stop old former deprecated obsolete removed
    rejected banned forbidden optional required nicht nie kein keine ne pas jamais nunca não не нет""".split()  # noqa: SIM905
)


def is_light(old: str, new: str) -> bool:
    """Spelling may change, and words may come or go. One in four may be replaced, and none may turn the sense."""
    before, after = (set(re.findall(r"[^\W_]+", _MARKER.sub("", each).casefold())[:_MOST_WORDS]) for each in (old, new))
    gone, come = before - after, after - before
    if not _TURNING.isdisjoint(gone | come):
        return False
    if any(_is_opposite(one, other) for one in gone for other in come):
        return False
    replaced = [word for word in gone if not any(_is_respelled(word, other) for other in come)]
    if len(replaced) == len(before):
        return before == after
    return min(len(replaced), len(come)) <= len(before) // 4


def _is_opposite(one: str, other: str) -> bool:
    """As "safe" and "unsafe", or "enable" and "disable"."""
    stems = [re.sub(r"^(?:un|in|im|il|dis|en|de|non|ex)", "", word) for word in (one, other)]
    return stems[0] in (other, stems[1]) or stems[1] == one


def _is_respelled(one: str, other: str) -> bool:
    return one.isalpha() and one[0] == other[0] and SequenceMatcher(None, one[:40], other[:40]).ratio() >= 0.75
