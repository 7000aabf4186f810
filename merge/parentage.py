"""Whether a merged structured file keeps every value under the parent that it had on its side.

Lines alone cannot tell: a YAML key or a TOML line that lands after the other side's heading joins that one.
"""

from collections.abc import Iterator
from typing import Any

from core import text
from merge import syntax
from merge.structured import formats

Path = tuple[object, ...]


def failure(path: str, merged: bytes, remote: bytes, local: bytes) -> str | None:
    """`remote` and `local` are the merged file with every hunk taken from that side."""
    if broken := syntax.problem(path, merged):
        return f"it does not parse: {broken}"
    if not formats.is_structured(path):
        return None
    if syntax.problem(path, remote) or syntax.problem(path, local):
        return "one side's hunks do not parse on their own, so their values have no known parents"
    result, theirs, ours = (formats.of(path).load(text.decode(each, path)) for each in (merged, remote, local))
    for name, side in (("remote", theirs), ("local", ours)):
        if (place := _missing(side, result, ())) is not None:
            return f"the {name} side's {_spelled(place)} is no longer where it was"
    known = {place for side in (theirs, ours) for place, _ in _leaves(side, ())}
    if stray := next((place for place, _ in _leaves(result, ()) if place not in known), None):
        return f"neither side has {_spelled(stray)}"
    place = _fused(theirs, ours, result, ())
    return None if place is None else f"two items of {_spelled(place)} have become one"


def _spelled(place: Path) -> str:
    return ".".join(str(key) for key in place if key is not ...) or "content"


def _leaves(value: Any, place: Path) -> Iterator[tuple[Path, str]]:
    """`...` stands for any position in a list."""
    if value and isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else ((..., each) for each in value):
            yield from _leaves(child, (*place, key))
    else:
        yield place, repr(value)


def _missing(side: Any, result: Any, place: Path) -> Path | None:
    """The first part of `side` that `result` does not hold in the same place."""
    if isinstance(side, dict) and isinstance(result, dict):
        found = (_missing(v, result[k], (*place, k)) if k in result else (*place, k) for k, v in side.items())
        return next((each for each in found if each is not None), None)
    if isinstance(side, list) and isinstance(result, list):
        rest = iter(result)
        for number, item in enumerate(side):
            if not any(_missing(item, other, place) is None for other in rest):
                inner = _missing(item, result[number], place) if len(side) == len(result) else None
                return inner or place
        return None
    if isinstance(side, str) and isinstance(result, str) and "\n" in side:
        lines = iter(result.split("\n"))
        return None if all(line in lines for line in side.split("\n") if line) else place
    # An empty YAML key is null until the other side gives it children.
    same = repr(side) == repr(result) or (side is None and isinstance(result, dict | list))
    return None if same else place


def _fused(theirs: Any, ours: Any, result: Any, place: Path) -> Path | None:
    """A list in which one item holds an item from each side, though the two have nothing in common."""
    if all(isinstance(each, dict) for each in (theirs, ours, result)):
        found = (_fused(theirs[key], ours[key], result[key], (*place, key)) for key in theirs if key in ours)
        return next((each for each in found if each is not None), None)
    if all(isinstance(each, list) for each in (theirs, ours, result)):
        for item in result:
            if item in theirs or item in ours or not isinstance(item, dict | list):
                continue
            one, other = ([each for each in side if _missing(each, item, place) is None] for side in (theirs, ours))
            pairs = [(a, b) for a in one for b in other if not place or set(_leaves(a, ())) & set(_leaves(b, ()))]
            inner = _fused(pairs[0][0], pairs[0][1], item, (*place, ...)) if pairs else place
            if inner is not None:
                return inner
    return None
