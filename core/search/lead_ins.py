"""What an excerpt must keep of the text before it. Without its "Never:", a rule says the opposite."""

import re
from collections.abc import Iterator

_ITEM = r"\s*(?:[-*+]|\d{1,4}[.)])\s"
_LEADS_IN = r"[:：][*_ ]*$|^#{1,6} |^(\*\*|__).{1,80}\1$"
_WARNS = (
    r"(?i)\b(?:never|don.t|(?:do|must|should|may) not|avoid|forbid\w*|banned|prohibit\w*|disallow\w*|not allowed"
    r"|anti-?patterns?|rejected)\b|❌"
)
_LONGEST = 120  # characters, of each
_MOST_WARNINGS = 2


def of(text: str, sentence: str) -> list[str]:
    """In order: the last warnings and lead-in before the sentence, and the items or table head that it is under."""
    *above, own = text[: text.find(sentence)].split("\n")
    is_item = bool(re.match(_ITEM, own + sentence))
    # A warning in another item of its list is about that item alone.
    prose = [line.strip() for line in above if not re.match(_ITEM, line) and not line.lstrip().startswith("|")]
    sentences = [each for line in (*prose, own.strip()) for each in re.split(r"(?<=[.!?])\s+", line)]
    kept = {
        *[each for each in sentences if re.search(_WARNS, each)][-_MOST_WARNINGS:],
        *[each for each in sentences if re.search(_LEADS_IN, each)][-1:],
        *(_outer_lines(above, own + sentence) if is_item else _table_head(above, own + sentence)),
    }
    return [_shortened(each) for each in sorted(kept, key=text.find)]


def _shortened(said: str) -> str:
    """From its warning on, or else its end."""
    warning = re.search(_WARNS, said)
    start = max(len(said) - _LONGEST, 0)
    start = min(start, warning.start()) if warning else start
    return said[start : start + _LONGEST]


def _outer_lines(above: list[str], item: str) -> Iterator[str]:
    """The items that hold this one, and the line before its list."""
    indent = len(item) - len(item.lstrip())
    for line in filter(str.strip, reversed(above)):
        its_indent = len(line) - len(line.lstrip())
        if not (its_indent or re.match(_ITEM, line)):
            yield re.split(r"(?<=[.!?])\s+", line.strip())[-1]
            return
        if its_indent < indent and re.match(_ITEM, line):
            indent = its_indent
            yield line.strip()


def _table_head(above: list[str], row: str) -> list[str]:
    head = []
    for line in reversed(above) if row.lstrip().startswith("|") else ():
        if not line.lstrip().startswith("|"):
            break
        head = [line.strip()]
    return head
