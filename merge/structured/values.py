"""The three-way merge of data, whatever its format. It makes every decision, and the text only follows."""

import heapq
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from merge import lines
from merge.structured import items
from merge.structured.items import Names
from merge.structured.tree import Documents
from merge.versions import Side

MISSING: Any = object()
Where = tuple[Any, ...]


class Clash(ValueError):
    pass


@dataclass(frozen=True)
class Rule:
    """What to do about a clash. By default, refuse."""

    winner: Side | None = None
    keep_edits: bool = False  # an edit beats a deletion, whoever the winner is
    keep_both: bool = False  # two rewrites of a list item become two items
    lost: set[Side] = field(default_factory=set)
    by_line: bool = False  # a string's lines, and a list's items that have no names, merge as lines of text do
    # The data is merged first and then the text, and both need each collection's slots.
    worked_out: "dict[Hashable, tuple[list[Slot] | None, object]]" = field(default_factory=dict, compare=False)

    @property
    def loser(self) -> Side | None:
        """Where both lost something, one of them lost only a deletion, and the other's text is the one to keep."""
        return min(self.lost, key=lambda side: side == self.winner, default=None)

    def settle(self, where: Where, what: str, winner: Side | None = None) -> Side:
        winner = winner or self.winner
        if not winner:
            path = "".join(f"[{part}]" if isinstance(part, int) else f".{_shown(part)}" for part in where)
            raise Clash(what.format(path.removeprefix(".")[:200] or "the whole value"))
        self.lost.add("local" if winner == "remote" else "remote")
        return winner


class _Draft(int):
    """The position of an item with no id that both sides added. A mix of two drafts is neither side's."""


class Slot(NamedTuple):
    """An entry of the result, and its position in each version that has it."""

    key: Any
    base: int | None
    remote: int | None
    local: int | None


def _shown(key: Any) -> str:
    return repr(str(key[-1] if isinstance(key, tuple) else key))[1:-1]


def children(data: Any) -> list[Any]:
    if isinstance(data, dict):
        return list(data.values())
    return data if isinstance(data, list) else []


def merge(base: Any, remote: Any, local: Any, rule: Rule, where: Where = ()) -> Any:
    if local is MISSING or (remote is not MISSING and local in (remote, base)):
        return remote
    if remote is MISSING or remote == base:
        return local
    if isinstance(base, dict) and isinstance(remote, dict) and isinstance(local, dict):
        agreed = {key: value for key, value in remote.items() if local.get(key, MISSING) == value}
        if agreed:
            rest = [{key: each[key] for key in each if key not in agreed} for each in (base, remote, local)]
            return agreed | _merge_parts(*rest, rule=rule, where=where)
    return _merge_parts(base, remote, local, rule=rule, where=where)


def _merge_parts(*three: Any, rule: Rule, where: Where) -> Any:
    base, remote, local = three
    found = slots(base, remote, local, rule, where)
    if found is None and rule.by_line and (joined := _by_line(base, remote, local)) is not None:
        return joined
    if found is None:
        return remote if rule.settle(where, "both sides changed {}, differently") == "remote" else local
    old, theirs, ours = map(children, three)
    merged = []
    for key, in_base, in_remote, in_local in found:
        if in_remote is None or in_local is None:
            value = theirs[in_remote] if in_remote is not None else ours[in_local or 0]
        elif theirs[in_remote] == ours[in_local]:
            value = theirs[in_remote]
        else:
            was = MISSING if in_base is None else old[in_base]
            value = merge(was, theirs[in_remote], ours[in_local], rule, inside(where, remote, key))
        merged.append(value)
    return dict(zip((slot.key for slot in found), merged, strict=True)) if isinstance(remote, dict) else merged


def _by_line(base: Any, remote: Any, local: Any) -> Any:
    """None where the two sides changed the same line or item."""
    if not (type(base) is type(remote) is type(local) and isinstance(base, str | list)):
        return None
    versions = [each.split("\n") if isinstance(each, str) else each for each in (base, remote, local)]
    spelled = [[f"{item!r}\n".encode() for item in each] for each in versions]
    item_of = dict(zip(chain(*spelled), chain(*versions), strict=True))
    merged: list[Any] = []
    for part in lines.compare(*spelled, like_git=False):
        if isinstance(part, lines.Clash):
            return None
        merged += map(item_of.__getitem__, part)
    return "\n".join(merged) if isinstance(base, str) else merged


def inside(where: Where, data: Any, key: Any) -> Where:
    return where if isinstance(data, Documents) and len(data) == 1 else (*where, key)


def slots(base: Any, remote: Any, local: Any, rule: Rule, where: Where) -> list[Slot] | None:
    """The entries that the merged mapping or list has, in order. None if the values have no parts in common."""
    key = id(base), id(remote), id(local)
    if key not in rule.worked_out:
        # The values are kept too, so that no others can take their ids.
        rule.worked_out[key] = _slots(base, remote, local, rule, where), (base, remote, local)
    return rule.worked_out[key][0]


def _slots(base: Any, remote: Any, local: Any, rule: Rule, where: Where) -> list[Slot] | None:
    keyed = isinstance(remote, dict)
    if type(remote) is not type(local) or not isinstance(remote, dict | list):
        return None
    if where and isinstance(where[-1], _Draft) and remote != local:
        return None
    had: Any = base if type(base) is type(remote) else None
    versions: list[Any] = [had or [], remote, local]
    if keyed:
        names: list[Names] | None = [list(each) for each in versions]
    elif not rule.keep_both and items.is_one_value(_shown(where[-1]) if where else "", had, versions[1], versions[2]):
        return None
    else:
        names = items.names(versions, pair_rewrites=not rule.keep_both)
    if names is None:
        return None
    was, theirs, ours = ({name: at for at, name in enumerate(each)} for each in names)
    old, *sides = map(children, versions)
    found = []
    for name in order(was, theirs, ours, None if keyed else rule, where):
        in_base, in_remote, in_local = was.get(name), theirs.get(name), ours.get(name)
        slot = Slot(name if keyed else in_local if in_remote is None else in_remote, in_base, in_remote, in_local)
        if not (in_base is None or in_remote is None or in_local is None):
            found.append(slot)
            continue
        if not keyed and slot.base is None and None not in slot[2:] and items.is_unnamed(name):
            slot = slot._replace(key=_Draft(slot.key))
        if slot.base is not None and None in (slot.remote, slot.local):
            keeper: Side = "remote" if slot.local is None else "local"
            if old[slot.base] == (sides[0][theirs[name]] if keeper == "remote" else sides[1][ours[name]]):
                continue
            what = f"the {keeper} side edited {{}} and the other side deleted it"
            if rule.settle((*where, slot.key), what, keeper if rule.keep_edits else None) != keeper:
                continue
        found.append(slot)
    return found


def order(
    base: dict[Any, int], remote: dict[Any, int], local: dict[Any, int], rule: Rule | None = None, where: Where = ()
) -> list[Hashable]:
    """What both sides have, in the order of the side that moved it, and each side's own after what it followed."""
    common = [name for name in remote if name in local]
    by_local = [name for name in local if name in remote]
    if common != by_local:
        theirs, ours = ([name for name in each if name in base] for each in (common, by_local))
        unmoved = sorted(theirs, key=base.__getitem__)
        new = [[name for name in each if name not in base] for each in (common, by_local)]
        if rule and (new[0] != new[1] or (theirs != ours and unmoved not in (theirs, ours))):
            common = common if rule.settle(where, "both sides reordered {}, differently") == "remote" else by_local
        elif theirs == unmoved != ours:
            common = by_local
    runs = [_own(base, remote, local), _own(base, local, remote)]
    ordered = []
    for anchor in (MISSING, *common):
        ordered.append(anchor)
        if anchor in runs[0] or anchor in runs[1]:
            ordered += [name for _, name in heapq.merge(runs[0][anchor], runs[1][anchor], key=lambda each: each[0])]
    return ordered[1:]


def _own(base: dict[Any, int], side: dict[Any, int], other: dict[Any, int]) -> dict[Any, list[tuple[float, Any]]]:
    """The names that only this side has, ranked by their place in the base, where a replacement takes the old one's."""
    runs, old = defaultdict(list), list(base)
    anchor, at = MISSING, -1
    for name in side:
        at = base.get(name, at)
        if name in other:
            anchor = name
        else:
            replaces = name not in base and at + 1 < len(old) and old[at + 1] not in side
            runs[anchor].append((at + replaces / 2, name))
    return runs
