"""Versions of a file as the pieces that a page shows: the changes between two."""

from dataclasses import dataclass, field

from markupsafe import Markup

from cli.ui import worddiff
from core import text
from merge import choices, lines
from merge.lines import Lines
from merge.versions import Versions

LARGEST = 500_000  # bytes; a larger file is decided whole
MOST = 200  # hunks
_CONTEXT = 2
_LONGEST = 20_000  # characters of one change


@dataclass(frozen=True)
class Hunk:
    line: int
    before: str
    after: str
    texts: tuple[Markup, ...]  # one change; from `cli.old_conflicts`, the base, the remote and the local text
    start: str = ""  # set only by `cli.old_conflicts`


@dataclass(frozen=True)
class Diff:
    hunks: list[Hunk] = field(default_factory=list)
    remark: str = ""


def text_of(block: Lines) -> str:
    return b"".join(block).decode(errors="replace").replace("\r\n", "\n")


def around(base: Lines, start: int, end: int) -> tuple[int, str, str]:
    return start + 1, text_of(base[max(0, start - _CONTEXT) : start])[-500:], text_of(base[end : end + _CONTEXT])[:500]


def _all(versions: Versions) -> list[bytes]:
    return [each or b"" for each in (versions.base, versions.remote, versions.local)]


def can_edit(versions: Versions) -> bool:
    """A browser would spoil any other encoding, and a CR that ends no line."""
    return all(
        len(each) <= LARGEST and choices.is_text(each) and each.count(b"\r") == each.count(b"\r\n")
        for each in _all(versions)
    )


def size(data: bytes | None) -> str:
    return "no file" if data is None else f"{len(data):,} bytes"


def change(old: bytes | None, new: bytes | None, most: int = MOST) -> Diff:
    if old == new:
        return Diff(remark="No change.")
    sizes = f"Before: {size(old)}. After: {size(new)}."
    if max(len(old or b""), len(new or b"")) > LARGEST:
        return Diff(remark=f"Too large to show. {sizes}")
    was, now = (text.leniently(each or b"") for each in (old, new))
    if (old and not was) or (new and not now):
        return Diff(remark=f"Not text. {sizes}")
    before = lines.split(was.encode())
    edits = lines.edits(before, lines.split(now.encode()))
    hunks = []
    cut = len(edits) > most
    for edit in edits[:most]:
        went = text_of(before[edit.start : edit.end])
        came = text_of(edit.lines)
        cut |= max(len(went), len(came)) > _LONGEST
        hunks.append(Hunk(*around(before, edit.start, edit.end), (worddiff.inline(went[:_LONGEST], came[:_LONGEST]),)))
    remarks = {
        "The file is deleted.": new is None,
        "The file is new.": old is None,
        "Only the line ends or the encoding differ.": not edits and None not in (old, new),
        "There is more than is shown here.": cut,
    }
    return Diff(hunks, " ".join(remark for remark, holds in remarks.items() if holds))
