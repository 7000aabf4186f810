"""A person's choice as a version of the file, and how that is carried onto the file as it is now."""

import codecs
import itertools
from collections import Counter
from collections.abc import Mapping

from core import text
from merge import checks, lines
from merge.lines import Clash, Lines
from merge.tiers import structural, union
from merge.versions import Merged, Refused, Side, Verdict, Versions


def take(versions: Versions, side: Side) -> Verdict:
    """That side wins the clashing parts only. A file with no parts goes to it whole."""
    by_value = checks.checked(versions, structural.merge(versions, side))
    if isinstance(by_value, Merged):
        return Merged(by_value.content)
    if lines.unfit(versions):
        return Merged(versions.side(side))
    return checks.checked(versions, lines.merge(versions, lambda clash: clash.side(side)))


def take_both(versions: Versions) -> Verdict:
    if versions.remote is None or versions.local is None:
        return Merged(versions.local if versions.remote is None else versions.remote)
    by_value = checks.checked(versions, structural.merge(versions, keep_edits=True, both=True))
    if isinstance(by_value, Merged):
        return Merged(by_value.content)
    return checks.checked(versions, union.both(versions))


def clashes(versions: Versions) -> list[Clash]:
    if lines.unfit(versions):
        return []
    return [part for part in lines.compare(*lines.plain(versions)[:3]) if isinstance(part, Clash)]


def by_clash(versions: Versions, picks: Mapping[int, str | bytes]) -> bytes | None:
    """Each clash, by its number from 1, goes to "remote", "local" or "both", or becomes the bytes given.

    One without a pick stays between conflict markers, which the checks refuse.
    """
    numbers = itertools.count(1)

    def settle(clash: Clash) -> Lines:
        pick = picks.get(next(numbers), "")
        remote = clash.side("remote")
        local = clash.side("local")
        if isinstance(pick, bytes):
            # Lines come with their CR only in a file that mixes the two line ends.
            end = b"\r\n" if (remote or local)[0].endswith(b"\r\n") else b"\n"
            return [line.removesuffix(b"\n") + end for line in lines.split(pick)]
        if pick in ("remote", "local"):
            return remote if pick == "remote" else local
        base = None if versions.base is None else b"".join(clash.base)
        part = Versions(versions.path, base, b"".join(remote), b"".join(local))
        both = union.both(part)
        return lines.split((both.content if pick == "both" and isinstance(both, Merged) else lines.marked(part)) or b"")

    verdict = lines.merge(versions, settle)
    return verdict.content if isinstance(verdict, Merged) else None


def is_text(data: bytes) -> bool:
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def like(data: bytes, model: bytes | None, source: str) -> bytes:
    """A text saved with a BOM, CRLF or UTF-16, in the form of the file that it resolves."""
    if model is None or not is_text(model):
        return data  # any bytes may be right
    mark = codecs.BOM_UTF8 if model.startswith(codecs.BOM_UTF8) else b""
    old = lines.split(model.removeprefix(mark))
    new = lines.split(text.decode(data, source).encode())
    # A file may mix the two line ends. A line that stays keeps its own, and a new one takes the commoner.
    end = b"\r\n" if 2 * model.count(b"\r\n") > model.count(b"\n") else b"\n"
    edits = lines.edits([line.replace(b"\r\n", b"\n") for line in old], new)
    ended = [edit._replace(lines=[line.replace(b"\n", end) for line in edit.lines]) for edit in edits]
    return mark + b"".join(lines.applied(old, ended))


def carry(path: str, was: bytes | None, now: bytes | None, chosen: bytes | None) -> Verdict:
    """Applies the step from `was` to `chosen` to a file that has meanwhile become `now`."""
    if chosen in (was, now):
        return Merged(now)
    if now == was:
        return Merged(chosen)
    versions = Versions(path, was, now, chosen)
    by_value = checks.checked(versions, structural.merge(versions))
    if isinstance(by_value, Merged):
        return by_value
    return checks.checked(versions, lines.merge(versions, _keep_later_edits, like_git=False))


def _keep_later_edits(clash: Clash) -> Lines | Refused:
    now, chosen = clash.side("remote"), clash.side("local")
    added = Counter(now) - Counter(clash.base)
    removed = set(clash.base) - set(now)
    if added and not added - Counter(chosen) and not removed & set(chosen):
        return chosen  # it was written with the later edit in view
    if not clash.base:
        return chosen + now
    return Refused(f"line {clash.line} has been changed again since")


def distance(one: bytes | None, other: bytes | None) -> int:
    """How many lines only one of the two has."""
    first = Counter(lines.split(one or b""))
    second = Counter(lines.split(other or b""))
    return (first - second).total() + (second - first).total() + (one != other)
