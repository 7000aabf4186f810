"""A person's choice as a version of the file, and how that is carried onto the file as it is now."""

import codecs
from collections import Counter

from core import text
from merge import checks, lines, rows
from merge.lines import Clash, Lines
from merge.structured import formats
from merge.tiers import rows as rows_tier
from merge.tiers import structural, union
from merge.versions import Merged, Refused, Side, Verdict, Versions


def has_values(path: str) -> bool:
    return formats.is_structured(path) or rows.is_rows(path)


def by_value(versions: Versions, winner: Side | None = None) -> Verdict:
    """The merge of a file that has keys or rows."""
    if rows.is_rows(versions.path):
        return checks.checked(versions, rows_tier.merge(versions, winner, keep_edits=False))
    return checks.checked(versions, structural.merge(versions, winner))


def take(versions: Versions, side: Side) -> Verdict:
    """That side wins the clashing parts only. A file with no parts goes to it whole."""
    verdict = by_value(versions, side)
    if isinstance(verdict, Merged):
        return Merged(verdict.content)
    if lines.unfit(versions):
        return Merged(versions.side(side))
    return checks.checked(versions, lines.merge(versions, lambda clash: clash.side(side)))


def take_both(versions: Versions) -> Verdict:
    if versions.remote is None or versions.local is None:
        return Merged(versions.local if versions.remote is None else versions.remote)
    verdict = checks.checked(versions, structural.merge(versions, keep_edits=True, both=True))
    if isinstance(verdict, Merged):
        return Merged(verdict.content)
    return checks.checked(versions, union.both(versions))


def clashes(versions: Versions) -> list[Clash]:
    if lines.unfit(versions):
        return []
    return [part for part in lines.compare(*lines.plain(versions)[:3]) if isinstance(part, Clash)]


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
    verdict = by_value(versions)
    if isinstance(verdict, Merged):
        return verdict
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
