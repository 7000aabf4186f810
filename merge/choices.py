"""A person's choice as a version of the file, and how that is carried onto the file as it is now."""

from collections import Counter

from merge import checks, lines
from merge.lines import Clash, Lines
from merge.tiers import structural, union
from merge.versions import Merged, Refused, Side, Verdict, Versions


def take(versions: Versions, side: Side) -> Verdict:
    """That side wins the clashing parts only. A file with no parts goes to it whole."""
    if isinstance(by_value := checks.checked(versions, structural.merge(versions, side)), Merged):
        return Merged(by_value.content)
    if lines.unfit(versions):
        return Merged(versions.side(side))
    return checks.checked(versions, lines.merge(versions, lambda clash: clash.side(side)))


def take_both(versions: Versions) -> Verdict:
    if versions.remote is None or versions.local is None:
        return Merged(versions.local if versions.remote is None else versions.remote)
    if isinstance(by_value := checks.checked(versions, structural.merge(versions, keep_edits=True, both=True)), Merged):
        return Merged(by_value.content)
    return checks.checked(versions, union.both(versions))


def carry(path: str, was: bytes | None, now: bytes | None, chosen: bytes | None) -> Verdict:
    """Applies the step from `was` to `chosen` to a file that has meanwhile become `now`."""
    if chosen in (was, now):
        return Merged(now)
    if now == was:
        return Merged(chosen)
    versions = Versions(path, was, now, chosen)
    if isinstance(by_value := checks.checked(versions, structural.merge(versions)), Merged):
        return by_value
    return checks.checked(versions, lines.merge(versions, _keep_later_edits, like_git=False))


def _keep_later_edits(clash: Clash) -> Lines | Refused:
    now, chosen = clash.side("remote"), clash.side("local")
    added, removed = Counter(now) - Counter(clash.base), set(clash.base) - set(now)
    if added and not added - Counter(chosen) and not removed & set(chosen):
        return chosen  # it was written with the later edit in view
    if not clash.base:
        return chosen + now
    return Refused(f"line {clash.line} has been changed again since")


def distance(one: bytes | None, other: bytes | None) -> int:
    """How many lines only one of the two has."""
    first, second = Counter(lines.split(one or b"")), Counter(lines.split(other or b""))
    return (first - second).total() + (second - first).total() + (one != other)
