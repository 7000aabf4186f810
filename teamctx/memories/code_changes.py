"""What has changed in the code that a memory cites, and where the cited lines stand now."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from core import globs, wording
from merge import lines as diffing
from teamctx.memories.citations import ProjectTree, digest_of, find_lines, span_of, split_lines
from teamctx.memories.model import Citation

_MOST_LINES = 60
_MOST_CHECKED = 20  # commits, in the search for the text that was cited
_LONGEST_LINE = 300
_CONTEXT = 2


class Change(NamedTuple):
    doubt: str  # such as "src/a.py:10-20 has changed"
    diff: list[str]  # as in a unified diff; empty where git no longer has the cited text


def of(code: ProjectTree, citations: Iterable[Citation]) -> list[Change]:
    """For each citation that needs a check."""
    return [Change(doubt, _diff(code, each)) for each in citations for doubt in code.doubts([each])]


def renewed(code: ProjectTree, citation: Citation) -> Citation | None:
    """The citation of the same place in today's code. None if that is gone."""
    if not code.doubts([citation]):
        return citation
    now = code.lines(citation.path)
    if not (citation.lines and now):
        return code.citation(citation.path, "")
    old, span = _as_cited(code, citation) or (now, span_of(citation.lines))
    start, stop = span.start, span.stop
    for edit in diffing.edits(old, now):
        growth = len(edit.lines) - (edit.end - edit.start)
        if edit.end <= span.start:
            start += growth
        elif edit.start < span.start:  # it reaches into the cited lines, so all of it is cited now
            start -= span.start - edit.start
        if edit.start < span.stop:
            stop += growth + max(edit.end - span.stop, 0)
    stop = min(stop, len(now))
    return code.citation(citation.path, f"{start + 1}-{stop}" if start < stop else "")


def _commit(citation: Citation) -> list[str]:
    return [citation.commit] if re.fullmatch("[0-9a-f]{7,64}", citation.commit) else []


def _commits_to_check(code: ProjectTree, citation: Citation) -> Iterator[str]:
    """The cited text may have been committed only later, or its commit squashed since."""
    yield from _commit(citation)
    yield from (code.git("rev-list", f"-{_MOST_CHECKED}", "HEAD", "--", citation.path) or b"").decode().split()


def _as_cited(code: ProjectTree, citation: Citation) -> tuple[list[bytes], slice] | None:
    """The file as it was when it was cited, and the cited lines in it."""
    for commit in _commits_to_check(code, citation) if citation.path.isprintable() else ():
        data = code.git("cat-file", "blob", f"{commit}:./{citation.path}")
        old = split_lines(data or b"")
        span = slice(*span_of(citation.lines).indices(len(old)))
        if data is not None and citation.hash in ("", digest_of(b"".join(old[span]))):
            return old, span
        moved = find_lines(old, citation.hash, citation.size) if citation.lines else None
        if moved:
            return old, moved
    return None


def _diff(code: ProjectTree, citation: Citation) -> list[str]:
    cited = _as_cited(code, citation)
    rows = list(_of_lines(*cited, code.lines(citation.path) or []) if cited else _of_files(code, citation))
    more = len(rows) - _MOST_LINES
    return rows[:_MOST_LINES] + ([f"… and {wording.count(more, 'more line')}"] if more > 0 else [])


def _of_lines(old: list[bytes], span: slice, now: list[bytes]) -> Iterator[str]:
    if any(b"\0" in line for line in (*old, *now)):
        return
    shown = 0
    for edit in diffing.edits(old, now):
        if edit.start <= span.stop and edit.end >= span.start:
            yield f"@@ line {edit.start + 1}"
            context = old[max(edit.start - _CONTEXT, shown) : edit.start]
            for sign, some in ((" ", context), ("-", old[edit.start : edit.end]), ("+", edit.lines)):
                yield from (f"{sign} {line[:_LONGEST_LINE].decode(errors='replace').rstrip()}" for line in some)
            shown = edit.end


def _of_files(code: ProjectTree, citation: Citation) -> Iterator[str]:
    """For a folder or a glob: the files that differ from the cited commit."""
    if not _commit(citation) or code.lines(citation.path) is not None:
        return
    listed = code.git("diff", "--name-status", "-z", "--no-renames", *_commit(citation), "--") or b""
    changed = {os.fsdecode(path): kind for kind, path in re.findall(rb"(\w)\0([^\0]+)\0", listed)}
    untracked = code.git("ls-files", "-z", "--others", "--exclude-standard") or b""
    changed |= dict.fromkeys(map(os.fsdecode, untracked.split(b"\0")[:-1]), b"A")
    for path, kind in sorted(changed.items()):
        if globs.covers(citation.path, path):
            yield {b"A": f"+ {path}", b"D": f"- {path}"}.get(kind, f"~ {path}")
