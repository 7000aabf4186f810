"""The check on what a merged file means: nothing that a side added has a new parent, and nothing deleted is back.

A key's parent is its path. In Markdown a line's parents are its headings, its lead-in line, its list item, and the
kind of block that it is in. A check that cannot tell refuses.
"""

from collections.abc import Sequence
from functools import lru_cache

from core.markdown import split_front_matter
from merge import outline, parentage, rows, texts
from merge.markdown import blocks, places
from merge.structured import formats
from merge.syntax import MARKDOWN
from merge.versions import Refused, Verdict, Versions


def checked(versions: Versions, verdict: Verdict) -> Verdict:
    """A result in which one side lost is a decision, which the log shows, and no mix of the two."""
    if isinstance(verdict, Refused) or verdict.lost or verdict.content is None:
        return verdict
    reason = failure(versions, verdict.content)
    return Refused(reason) if reason else verdict


@lru_cache(maxsize=1)  # a tier that tries several results checks its last one just before the ladder does
def failure(versions: Versions, merged: bytes, *, keeps_rewritten: bool = False) -> str | None:
    """With `keeps_rewritten`, a line that a side rewrote may stand beside its new wording, as a model leaves it."""
    sides = (versions.remote, versions.local)
    if versions.remote == versions.local or (versions.base in sides and merged in sides):
        return None
    four = [texts.lenient(data) for data in (versions.base, versions.remote, versions.local, merged)]
    if versions.path.lower().endswith(MARKDOWN):
        size = max(len(data or b"") for data in (versions.base, *sides))
        return _in_markdown(four, size, keeps_rewritten)
    if formats.is_structured(versions.path):
        return None if keeps_rewritten else _in_data(versions, merged, four)
    if rows.is_rows(versions.path) and (reason := rows.failure(*four)):
        return reason
    return None if keeps_rewritten else outline.revived(*map(outline.by_line, four))


def _in_data(versions: Versions, merged: bytes, four: Sequence[str]) -> str | None:
    try:
        return parentage.misplaced(versions, merged)
    except parentage.Undecided:  # the indentation still tells
        outlines = [outline.by_indentation(text, formats.extension(versions.path) == ".toml") for text in four]
        return outline.moved(*outlines) or outline.revived(*outlines)


def _in_markdown(four: Sequence[str], size: int, keeps_rewritten: bool) -> str | None:
    try:
        formats.check_size(size, blocks.LARGEST)
        pages = [blocks.read(text) for text in four]
    except ValueError as error:
        return f"the result cannot be checked, since {error}"
    outlines = list(map(places.of, pages))
    reason = outline.moved(*outlines)
    if reason or keeps_rewritten:
        return reason
    return outline.revived(*outlines) or places.doubled(*pages) or _in_front_matter(four)


def _in_front_matter(four: Sequence[str]) -> str | None:
    base, remote, local, merged = ((split_front_matter(text)[0] or "").encode(errors="replace") for text in four)
    reason = failure.__wrapped__(Versions("front matter.yaml", base, remote, local), merged)
    return reason and f"in the front matter, {reason}"
