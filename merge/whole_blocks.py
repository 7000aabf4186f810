"""What keeping every conflicted line must not do: bring back a deleted line, or cut into the other side's block."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import groupby, takewhile

from merge import lines
from merge.interleaving import Line
from merge.lines import Clash, Edit
from merge.outline import shown
from merge.versions import Side, Versions

_MOST_COMPARISONS = 50  # for each removed line


def revived(versions: Versions) -> str | None:
    """Names a line in a hunk that one side deleted and the other left as it was."""
    sides: tuple[tuple[Side, Side], ...] = (("remote", "local"), ("local", "remote"))
    clashes = (part for part in lines.compare(*lines.plain(versions)[:3]) if isinstance(part, Clash))
    for clash in clashes:
        for deleter, keeper in sides:
            kept = set(map(_words, clash.side(keeper))) - set(map(_words, clash.side(deleter)))
            for number in _deleted(clash, clash.remote if deleter == "remote" else clash.local):
                line = clash.base[number]
                if _words(line) and _words(line) in kept:
                    text = shown(line.decode(errors="replace"))
                    return f"line {clash.line + number}, {text}, would come back, though the {deleter} side deleted it"
    return None


def _words(line: bytes) -> bytes:
    return line.strip().removesuffix(b",")


def _deleted(clash: Clash, edits: Iterable[Edit]) -> Iterable[int]:
    """The base lines that these edits remove, apart from those that they rewrite."""
    for edit in edits:
        new = [line for line in edit.lines[:_MOST_COMPARISONS] if line.strip()]
        removed = [number for number in range(edit.start, edit.end) if clash.base[number].strip()]
        for number in removed:
            likeness = (SequenceMatcher(None, clash.base[number][:200], line[:200]).ratio() for line in new)
            if not (len(removed) == len(new) == 1 or any(each >= 0.6 for each in likeness)):
                yield number


def cut(given: Sequence[Line], sources: Sequence[Line], remote: Sequence[Line], local: Sequence[Line]) -> Line | None:
    """The first line of a hunk in which the answer is not one side's block and then the other's."""
    theirs, ours = (
        {hunk: list(own) for hunk, own in groupby(side, lambda line: line.hunk)} for side in (remote, local)
    )
    for hunk, pairs in groupby(zip(given, sources, strict=True), lambda pair: pair[1].hunk):
        answer = [line for line, _ in pairs]
        one, other = theirs.get(hunk, []), ours.get(hunk, [])
        if hunk is not None and not (_is_joined(answer, one, other) or _is_joined(answer, other, one)):
            return answer[0]
    return None


def _shared(one: list[bytes], other: list[bytes]) -> int:
    """With how many lines both begin."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _is_joined(answer: list[Line], first: list[Line], second: list[Line]) -> bool:
    """Lines with which both blocks begin or end may be there once, unless the ending could finish a sentence."""
    given, one, other = ([line.text for line in each] for each in (answer, first, second))
    once = len(one) + len(other) - len(given)
    start = _shared(one, other)
    end = _shared(one[::-1], other[::-1])
    for at_end in range(max(0, once - start), min(end, once) + 1):
        stop = len(one) - at_end
        continues = at_end and stop and one[stop][:1].isalpha() and first[stop].number == first[stop - 1].number + 1
        if given == one[:stop] + other[once - at_end :] and not continues:
            return True
    return bool(once) and once == min(len(one), len(other)) and given == one and other in (one[:once], one[-once:])
