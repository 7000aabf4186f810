"""Names the items of three versions of a list, so that the list can be merged as a mapping is."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import Any

from merge.structured.tree import Arguments, Documents, frozen

Names = list[Any]

# An id stays with its item for life. A label usually does, but people also reword it.
_ID = re.compile(r"(?i:_?id|uuid|guid|oid|sha|.*[_-]id)|.*[a-z]I[dD]")
_LABELS = ("key", "name", "slug", "email", "path", "file", "filename", "repo", "url", "uses", "title")
_SETTING = re.compile(r"(@?[\w./-]+)(?:\[[\w, -]*\])? ?(?:[<>=]|[~!]=|@[v^~]?\d)")  # `x>=2`, `x@2`, `PORT=80`
_COMMAND = re.compile(r"(?i)(?:.*[_-])?(?:args|argv|arguments|cmd|command|entrypoint)")
_OPTION = re.compile(r"--?[A-Za-z]")
_MOST_COMPARISONS = 2500


def is_one_value(key: Any, base: list[Any] | None, remote: list[Any], local: list[Any]) -> bool:
    """Whether an item's meaning depends on its neighbours, so that a mix of two edits is what neither side meant."""
    if isinstance(remote, Arguments):
        return True
    items = [*remote, *local]
    if any(isinstance(item, dict) for item in items):
        return False
    if base is None and all(isinstance(item, tuple) and item[0] in ("int", "float") for item in items):
        return True  # two new sizes, versions or colours
    return bool(_COMMAND.fullmatch(str(key))) or any(isinstance(item, str) and _OPTION.match(item) for item in items)


def names(lists: Sequence[list[Any]], pair_rewrites: bool) -> list[Names] | None:
    """For the base, the remote and the local list. None if the items cannot be told apart."""
    documents = isinstance(lists[1], Documents)
    if all(len(each) <= 1 for each in lists) if documents else pair_rewrites and _is_row(lists):
        return [[("place", at) for at in range(len(each))] for each in lists]
    fields = [] if documents else _id_fields(lists)
    wanted = [[_identity(item, fields, documents) for item in each] for each in lists]
    shared = {name for each in wanted for name, times in Counter(each).items() if times > 1} | {None}
    found: list[Names] = []
    counts: list[Counter[Hashable]] = []
    for items, identities in zip(lists, wanted, strict=True):
        found.append([])
        seen: Counter[Hashable] = Counter()
        counts.append(seen)
        for item, name in zip(items, identities, strict=True):
            if name in shared:
                content = frozen(item)
                seen[content] += 1
                name = ("content", content, seen[content])
            found[-1].append(name)
    # Of several equal items, nothing says which one a side removed or added.
    repeated = {content for seen in counts for content, times in seen.items() if times > 1}
    appended = all(side[: len(lists[0])] == lists[0] for side in lists[1:])
    if not appended and any(len({seen[content] for seen in counts}) > 1 for content in repeated):
        return None
    if pair_rewrites and not lists[0] and not set(found[1]).isdisjoint(found[2]):
        _pair_drafts(lists, found)
    return found if not pair_rewrites or _pair_rewrites(lists, found) else None


def is_unnamed(name: Any) -> bool:
    return bool(name[0] == "content")


def _is_row(lists: Sequence[list[Any]]) -> bool:
    """Whether it is like a size or a version: one length throughout, and an item is known by its place alone."""
    items = [item for each in lists for item in each]
    if len(set(map(len, lists))) > 1 or any(isinstance(item, dict | list) for item in items):
        return False
    return not all(isinstance(item, str) for item in items)


def _id_fields(lists: Sequence[list[Any]]) -> list[str]:
    """The id-like fields that no two items of one version share a value of, the surest first."""
    values: defaultdict[Any, list[Hashable]] = defaultdict(list)
    for version, items in enumerate(lists):
        for item in items:
            for key, value in item.items() if isinstance(item, dict) else ():
                if isinstance(key, str) and isinstance(value, (str, tuple)):
                    values[key].append((version, value))
    ids = sorted(filter(_ID.fullmatch, values), key=len)
    labels = [key for label in _LABELS for key in (label, label.title(), label.upper())]
    # `user_id` may only refer to something else, so an item's own name comes before it.
    ranked = [*(key for key in ids if len(key) <= 4), *labels[:9], *(key for key in ids if len(key) > 4), *labels[9:]]
    return [key for key in ranked if key in values and len(set(values[key])) == len(values[key])][:50]


def _identity(item: Any, fields: list[str], document: bool) -> Hashable:
    if isinstance(item, str):
        found = _SETTING.match(item)
        return ("setting", found[1]) if found else None
    if not isinstance(item, dict):
        return None
    meta = item.get("metadata")
    if "kind" in item and isinstance(meta, dict) and "name" in meta:
        return "label", frozen([item["kind"], meta.get("namespace"), meta["name"]])
    field = "id" if document else next((field for field in fields if field in item), None)
    if not field or field not in item:
        return None
    return "label" if field.lower() in _LABELS else "id", field, frozen(item[field])


def _pair_rewrites(lists: Sequence[list[Any]], found: list[Names]) -> bool:
    """An item that neither side still has was perhaps rewritten. What took its place is given its name.

    Otherwise two rewrites of one item would pass for two additions, and both would be kept.
    """
    known, in_remote, in_local = map(set, found)
    budget = _MOST_COMPARISONS
    for items, side, present in zip(lists[1:], found[1:], (in_remote, in_local), strict=True):
        removed, added = _gaps(found[0], present), _gaps(side, known)
        for anchor, gone in removed.items():
            if not added[anchor] or all(found[0][old] in in_remote or found[0][old] in in_local for old in gone):
                continue
            gone = [old for old in gone if found[0][old][0] != "id"]
            comparisons = len(gone) * len(added[anchor])
            if comparisons > 1:
                budget -= comparisons
            if budget < 0:
                return False
            pairs = (pair for pair in product(gone, added[anchor]) if not _strangers(lists[0][pair[0]], items[pair[1]]))
            used: set[tuple[str, int]] = set()
            for unlike, old, new in sorted((_unlike(lists[0][old], items[new]), old, new) for old, new in pairs):
                name = found[0][old]
                if used & {("old", old), ("new", new)} or (not is_unnamed(name) and unlike > 0.5):
                    continue
                used |= {("old", old), ("new", new)}
                if not (name in in_remote or name in in_local or (side[new] in in_remote and side[new] in in_local)):
                    side[new] = name
    return True


def _pair_drafts(lists: Sequence[list[Any]], found: list[Names]) -> None:
    """Two new lists with items in common grew from one draft, so objects that nearly agree there are one item."""
    theirs = _gaps(found[1], set(found[2]))
    ours = _gaps(found[2], set(found[1]))
    for anchor, positions in theirs.items():
        for one, other in zip(positions, ours[anchor], strict=False):
            unnamed = is_unnamed(found[1][one]) and is_unnamed(found[2][other])
            if unnamed and isinstance(lists[1][one], dict) and _unlike(lists[1][one], lists[2][other]) < 0.1:
                found[2][other] = found[1][one]


def _gaps(names: Names, kept: set[Hashable]) -> defaultdict[Hashable, list[int]]:
    """The positions of the names that are not kept, under the kept name that they follow."""
    gaps: defaultdict[Hashable, list[int]] = defaultdict(list)
    anchor: Hashable = None
    for position, name in enumerate(names):
        if name in kept:
            anchor = name
        else:
            gaps[anchor].append(position)
    return gaps


def _strangers(one: Any, other: Any) -> bool:
    """Objects with no field in common are not two states of one thing."""
    return isinstance(one, dict) and isinstance(other, dict) and bool(one and other) and one.keys().isdisjoint(other)


def _unlike(one: Any, other: Any) -> float:
    first, second = (re.findall(r"\w+", str(item)[:2000])[:100] for item in (one, other))
    return 1 - SequenceMatcher(None, first, second).ratio()
