"""Whether a merged structured file keeps every value under the parent that it had on its side.

Lines alone cannot tell: a YAML key or a TOML line that lands after the other side's heading joins that one.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from core import text
from merge import syntax, texts
from merge.structured import formats, values
from merge.versions import Versions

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
    known = {*_leaves(theirs, ()), *_leaves(ours, ())}
    if stray := next((leaf for leaf in _leaves(result, ()) if leaf not in known), None):
        return f"neither side has {_spelled(stray[0])} as it is there"
    place = _fused(theirs, ours, result, ())
    return _doubled(result, theirs, ours) if place is None else f"two items of {_spelled(place)} have become one"


class Undecided(Exception):
    """The data cannot tell: a version does not parse or is past a limit, or a side has renamed a key."""


def misplaced(versions: Versions, merged: bytes) -> str | None:
    """Why a merged file is not what the two sides' data adds up to."""
    was, theirs, ours = (_load(versions.path, each) for each in (versions.base, versions.remote, versions.local))
    try:
        result = _load(versions.path, merged, slack=2)
    except Undecided as error:
        return f"the result does not parse: {error}"
    try:
        expected = values.merge(was, theirs, ours, values.Rule(by_line=True))
    except (ValueError, RecursionError) as error:
        reason = _doubled(result, theirs, ours) or _stray(was, theirs, result) or _stray(was, ours, result)
        if reason:
            return reason
        raise Undecided(error) from None
    if result == expected or _unordered(result) == _unordered(expected):
        return None
    return _doubled(result, theirs, ours) or "a value would be repeated, come back or land under another parent"


def _stray(base: Any, side: Any, result: Any) -> str | None:
    """Names a key or an item that the side added and the result lacks, or that it deleted and the result has."""
    before, after, now = (set(_leaves(each, ())) for each in (base, side, result))
    old, new, merged = ({place for place, _ in leaves} for leaves in (before, after, now))
    for place, _ in after - before - now:
        if ... in place or not (place in old or place in merged):
            return f"what a side added to {_spelled(place)} would land under another parent"
    back = (old - new) & merged
    return f"{min(map(_spelled, back))} would come back, though a side deleted it" if back else None


def _load(path: str, data: bytes | None, slack: int = 1) -> Any:
    """A merged file may be `slack` times as large as the limit on its versions."""
    form = formats.of(path)
    try:
        formats.check_size(len(data or b""), slack * form.LARGEST)
        source = texts.lenient(data)
        return formats.load(form, source) if source.strip() else values.MISSING
    except (ValueError, RecursionError) as error:
        raise Undecided(error) from None


def _unordered(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _unordered(child)) for key, child in value.items())
    return (list, frozenset(Counter(map(_unordered, value)).items())) if isinstance(value, list) else value


def _doubled(result: Any, theirs: Any, ours: Any) -> str | None:
    """To its readers, an id twice in a list is as a key twice in a mapping."""
    places = set(_repeated_ids(result, ()))
    places = places and places - {*_repeated_ids(theirs, ()), *_repeated_ids(ours, ())}
    return f"two items of {min(map(_spelled, places))} would have one id" if places else None


def _repeated_ids(value: Any, place: Path) -> Iterator[Path]:
    if isinstance(value, list):
        ids = [repr(item["id"]) for item in value if isinstance(item, dict) and item.get("id")]
        if len(set(ids)) < len(ids):
            yield place
    for key, child in _children(value):
        yield from _repeated_ids(child, (*place, key))


def _spelled(place: Path) -> str:
    return ".".join(str(key) for key in place if key is not ...) or "content"


def _children(value: Any) -> Iterable[tuple[object, Any]]:
    """`...` stands for any position in a list."""
    return value.items() if isinstance(value, dict) else ((..., each) for each in values.children(value))


def _leaves(value: Any, place: Path) -> Iterator[tuple[Path, str]]:
    """Each line of a string is a leaf, since both sides may add lines to one."""
    if value and isinstance(value, dict | list):
        for key, child in _children(value):
            yield from _leaves(child, (*place, key))
    elif isinstance(value, str) and value.strip():
        yield from ((place, repr(line)) for line in value.split("\n") if line)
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
