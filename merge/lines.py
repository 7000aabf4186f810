"""A three-way comparison by line: the stretches that agree, and the clashes between them.

The differences come from git's own xdiff, through pygit2. They are combined here and not by libgit2, because
the tiers and a person's resolution need each clash as data: which lines each side removed, and which it added.
"""

import codecs
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from merge.versions import Merged, Refused, Side, Verdict, Versions

LARGEST = 64 * 2**20
Lines = list[bytes]


class Edit(NamedTuple):
    """`base[start:end]` became `lines`."""

    start: int
    end: int
    lines: Lines


@dataclass(frozen=True)
class Clash:
    """A stretch of the base, and each side's edits to it, counted from its first line."""

    line: int
    base: Lines
    remote: list[Edit]
    local: list[Edit]

    def side(self, side: Side) -> Lines:
        return applied(self.base, self.remote if side == "remote" else self.local)


def split(data: bytes) -> Lines:
    """Only LF ends a line, as in git."""
    *whole, last = data.split(b"\n")
    return [line + b"\n" for line in whole] + ([last] if last else [])


def applied(base: Lines, edits: Sequence[Edit]) -> Lines:
    result, at = [], 0
    for edit in edits:
        result += base[at : edit.start] + edit.lines
        at = edit.end
    return result + base[at:]


def edits(base: Lines, side: Lines) -> list[Edit]:
    if side[: len(base)] == base:
        return [Edit(len(base), len(base), side[len(base) :])] if len(side) > len(base) else []
    import pygit2

    as_text = pygit2.enums.DiffOption.FORCE_TEXT
    old, new = b"".join(base), b"".join(side)
    found = []
    for hunk in pygit2.Patch.create_from(old, new, flag=as_text, context_lines=0).hunks:
        # An empty range is numbered by the line before it, any other by its own first line.
        start = hunk.old_start - bool(hunk.old_lines)
        new_start = hunk.new_start - bool(hunk.new_lines)
        found.append(Edit(start, start + hunk.old_lines, side[new_start : new_start + hunk.new_lines]))
    return found


def changes(base: Lines, remote: Lines, local: Lines, *, like_git: bool = True) -> Iterator[Clash]:
    """Each stretch that one side or both changed.

    Git also makes one stretch of two edits that merely touch. Without `like_git` they must overlap.
    """
    tagged = [(edit, side) for side, lines in enumerate((remote, local)) for edit in edits(base, lines)]
    tagged.sort(key=lambda each: (each[0].start, each[0].end, each[1]))
    index = 0
    while index < len(tagged):
        start, end = tagged[index][0][:2]
        sides: tuple[list[Edit], list[Edit]] = ([], [])
        while index < len(tagged):
            edit, side = tagged[index]
            same_gap = start == edit.end
            if any(sides) and not (edit.start < end or same_gap or (like_git and edit.start == end)):
                break
            sides[side].append(Edit(edit.start - start, edit.end - start, edit.lines))
            end, index = max(end, edit.end), index + 1
        yield Clash(start + 1, base[start:end], *sides)


def compare(base: Lines, remote: Lines, local: Lines, *, like_git: bool = True) -> Iterator[Lines | Clash]:
    """The merged lines, and between them the stretches that the two sides changed differently."""
    at = 0
    for change in changes(base, remote, local, like_git=like_git):
        yield base[at : change.line - 1]
        at = change.line - 1 + len(change.base)
        if change.remote and change.local and change.side("remote") != change.side("local"):
            yield change
        else:
            yield change.side("remote" if change.remote else "local")
    yield base[at:]


def unfit(versions: Versions) -> Refused | None:
    """Why these versions cannot be merged by line at all."""
    if versions.remote is None or versions.local is None:
        deleter, editor = ("remote", "local") if versions.remote is None else ("local", "remote")
        return Refused(f"the {deleter} side deleted the file and the {editor} side edited it")
    present = (versions.base or b"", versions.remote, versions.local)
    if any(len(data) > LARGEST for data in present):
        return Refused(f"the file is larger than {LARGEST // 2**20} MB")
    if any(b"\0" in data for data in present):
        return Refused("the file is binary, or UTF-16")
    return None


class _Form(NamedTuple):
    """How an editor saved a text, apart from what it says."""

    mark: bool
    crlf: bool
    open_end: bool


def _plain(data: bytes, keep_ends: bool) -> tuple[bytes, _Form]:
    form = _Form(data.startswith(codecs.BOM_UTF8), b"\r\n" in data and not keep_ends, data[-1:] not in (b"", b"\n"))
    data = data.removeprefix(codecs.BOM_UTF8)
    data = data.replace(b"\r\n", b"\n") if form.crlf else data
    return data + b"\n" if form.open_end and data else data, form


def plain(versions: Versions) -> tuple[Lines, Lines, Lines, Callable[[Lines], bytes]]:
    """As `plain_bytes`, in lines."""
    base, remote, local, saved = plain_bytes(versions)
    return split(base), split(remote), split(local), saved


def plain_bytes(versions: Versions) -> tuple[bytes, bytes, bytes, Callable[[Lines], bytes]]:
    """The three texts without their BOM, CRLF or missing last line end, and a way to put those back.

    Otherwise saving a file on Windows would count as rewriting every line of it.
    """
    texts = (versions.base or b"", versions.remote or b"", versions.local or b"")
    mixed = any(0 < data.count(b"\r\n") < data.count(b"\n") for data in texts)
    (base, remote, local), forms = zip(*(_plain(data, mixed) for data in texts), strict=True)
    form = _Form(*(theirs if theirs != was else ours for was, theirs, ours in zip(*forms, strict=True)))

    def saved(lines: Lines) -> bytes:
        data = b"".join(lines)
        data = data.removesuffix(b"\n") if form.open_end else data
        return (codecs.BOM_UTF8 if form.mark else b"") + (data.replace(b"\n", b"\r\n") if form.crlf else data)

    return base, remote, local, saved


def merge(versions: Versions, settle: Callable[[Clash], Lines | Refused], *, like_git: bool = True) -> Verdict:
    """The line merge, with `settle` deciding each clash."""
    if refusal := unfit(versions):
        return refusal
    base, remote, local, saved = plain(versions)
    result: Lines = []
    for part in compare(base, remote, local, like_git=like_git):
        lines = settle(part) if isinstance(part, Clash) else part
        if isinstance(lines, Refused):
            return lines
        result += lines
    return Merged(saved(result))


def marked(versions: Versions, with_base: bool = True) -> bytes | None:
    """The file with conflict markers, for an editor or a model. It is never written to a checkout."""

    def mark(clash: Clash) -> Lines:
        base = [b"||||||| base\n", *clash.base] if with_base else []
        remote, local = clash.side("remote"), clash.side("local")
        return [b"<<<<<<< remote\n", *remote, *base, b"=======\n", *local, b">>>>>>> local\n"]

    verdict = merge(versions, mark)
    return verdict.content if isinstance(verdict, Merged) else None
