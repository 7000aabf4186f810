"""Two texts as HTML, with the words that differ marked.

Git's own diff finds the lines that changed, and then the words within them. Its time grows faster than its input,
so a stretch of too many words, or a text of too many lines, is marked whole.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from markupsafe import Markup, escape

from merge import lines

MOST_WORDS, MOST_LINES = 5_000, 50_000
# Scripts that are written without spaces are compared by character.
_WORD = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u9fff]+|[^\S\n]+|.", re.DOTALL)
Pair = tuple[str, str]  # a stretch of each text; the same string twice where they agree


def inline(old: str, new: str) -> Markup:
    """One text, with what went in <del> and what came in <ins>."""
    return Markup().join(escape(a) if a == b else _tagged("del", a) + _tagged("ins", b) for a, b in _pairs(old, new))


def sides(one: str, other: str, tags: Pair = ("mark", "mark")) -> tuple[Markup, Markup]:
    """Both texts, each with the words that the other lacks in its tag."""
    pairs = _pairs(one, other)
    return _side(pairs, 0, tags[0]), _side(pairs, 1, tags[1])


def three(base: str, one: str, other: str) -> tuple[Markup, Markup, Markup]:
    """The base with what either side took out, and each side with what it put in."""
    if not base:
        return Markup(), *sides(one, other, ("ins", "ins"))
    to_one = _pairs(base, one)
    to_other = _pairs(base, other)
    is_gone = (first or second for first, second in zip(_changed(to_one), _changed(to_other), strict=True))
    marked = []
    for was_taken_out, run in groupby(zip(base, is_gone, strict=True), itemgetter(1)):
        text = "".join(letter for letter, _ in run)
        marked.append(_tagged("del", text) if was_taken_out else text)
    return Markup().join(marked), _side(to_one, 1, "ins"), _side(to_other, 1, "ins")


def _changed(pairs: list[Pair]) -> list[bool]:
    """For each character of the first text, whether the second lacks it."""
    return [old != new for old, new in pairs for _ in old]


def _side(pairs: list[Pair], at: int, tag: str) -> Markup:
    return Markup().join(pair[at] if pair[0] == pair[1] else _tagged(tag, pair[at]) for pair in pairs)


def _tagged(tag: str, text: str) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(tag, text) if text else Markup()


def _pairs(old: str, new: str) -> list[Pair]:
    before, after = old.splitlines(True), new.splitlines(True)
    if max(len(before), len(after)) > MOST_LINES:
        return [(old, new)]
    found = [pair for stretch in _compared(before, after) for pair in _by_word(*stretch)]

    def differs(at: int) -> bool:
        # A space between two changes joins them, so that a rewritten phrase reads as one.
        return found[at][0] != found[at][1] or (found[at][0] == " " and 0 < at < len(found) - 1)

    runs = ([found[at] for at in run] for _, run in groupby(range(len(found)), differs))
    return [("".join(a for a, _ in run), "".join(b for _, b in run)) for run in runs]


def _by_word(old: str, new: str) -> Iterator[Pair]:
    before, after = (_WORD.findall(old), _WORD.findall(new)) if old != new and old and new else ([], [])
    return _compared(before, after) if 0 < len(before) + len(after) <= 2 * MOST_WORDS else iter([(old, new)])


def _compared(old: list[str], new: list[str]) -> Iterator[Pair]:
    # Git compares lines, so each distinct piece goes to it as a line that holds a number.
    codes: dict[str, bytes] = {}
    before, after = ([codes.setdefault(piece, b"%d\n" % len(codes)) for piece in each] for each in (old, new))
    pieces = {code: piece for piece, code in codes.items()}
    at = 0
    for edit in [*lines.edits(before, after), lines.Edit(len(old), len(old), [])]:
        same = "".join(old[at : edit.start])
        went = "".join(old[edit.start : edit.end])
        came = "".join(pieces[code] for code in edit.lines)
        if same:
            yield same, same
        if went or came:
            yield went, came
        at = edit.end
