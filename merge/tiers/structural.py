"""Merges JSON, YAML and TOML by key and by list item, and leaves alone every byte that neither side touched.

The data is merged first. The text is then spliced to match, read back, and refused unless it holds exactly that
data and the comments of both sides.
"""

import codecs
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from merge import lines
from merge.structured import formats, splice, tree, values
from merge.structured.formats import Format
from merge.structured.tree import Node
from merge.structured.values import MISSING, Rule
from merge.versions import Merged, Refused, Side, Verdict, Versions

_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_NAMES = ("base", "remote", "local")


def merge(versions: Versions, winner: Side | None = None, *, keep_edits: bool = False, both: bool = False) -> Verdict:
    """A clash is refused, or goes to `winner`. With `keep_edits`, an edit beats a deletion.

    With `both`, two rewrites of a list item become two items.
    """
    if not formats.is_structured(versions.path):
        return Refused("not JSON, YAML or TOML")
    rule = Rule(winner, keep_edits, both)
    try:
        content = _merged(versions, formats.of(versions.path), rule)
    except RecursionError:
        return Refused(tree.TOO_DEEP)
    except ValueError as error:
        return Refused(str(error))
    # Where both lost something, one of them lost only a deletion, and the other's text is the one to keep.
    return Merged(content, lost=min(rule.lost, key=lambda side: side == winner, default=None))


def _merged(versions: Versions, form: Format, rule: Rule) -> bytes:
    texts, saved = _texts(versions, form.LARGEST)
    (was, base), (theirs, remote), (ours, local) = (_read(form, *each) for each in zip(_NAMES, texts, strict=True))
    data = values.merge(was, theirs, ours, rule)
    noted = any(sign in text for text in texts for sign in "#!&") and formats.extension(versions.path) != ".json"
    before, by_remote, by_local = (tree.notes(node) if noted else Counter() for node in (base, remote, local))
    room = (by_remote + by_local - before) | (by_remote & by_local)
    text = splice.Splice(rule, room).text(base, remote, local)[1:]
    try:
        result, node = form.read(text) if noted else (form.load(text), None)
    except ValueError as error:
        raise ValueError(f"the two sides' changes do not fit together: {error}") from None
    if result != data:
        raise ValueError("the two sides' changes cannot be combined in this layout")
    needed = by_remote + by_local - before - ((by_remote - before) & (by_local - before))
    for note in needed - tree.notes(node) if node else ():
        if not rule.winner:
            raise ValueError(f"the merge would lose {note[:80]!r}")
        rule.lost.add("remote" if by_remote[note] > before[note] else "local")
    return saved(text)


def _texts(versions: Versions, largest: int) -> tuple[list[str], Callable[[str], bytes]]:
    """The three texts as plain UTF-8 with LF, and a way to save the result as they were saved."""
    files = [versions.base, versions.remote, versions.local]
    formats.check_size(max(len(data or b"") for data in files), largest)
    codings = [_WIDE.get((data or b"")[:2], "utf-8") for data in files]
    try:
        narrow = [data and data.decode(coding).encode() for data, coding in zip(files, codings, strict=True)]
    except UnicodeError:
        raise ValueError("the file is not UTF-8 or UTF-16") from None
    versions = Versions(versions.path, *narrow)
    if refusal := lines.unfit(versions):
        raise ValueError(refusal.reason)
    if any(data and b"\r" in data and b"\n" not in data for data in narrow):
        raise ValueError("the file's lines end in CR alone, not in LF or CRLF")
    *texts, saved = lines.plain(versions)
    coding = splice.changed(*codings)
    return [b"".join(text).decode() for text in texts], lambda text: saved([text.encode()]).decode().encode(coding)


@lru_cache(maxsize=3)  # accept-theirs reads the same three versions again
def _read(form: Format, name: str, text: str) -> tuple[Any, Node]:
    if name == "base" and not text.strip():
        return MISSING, splice.ABSENT
    try:
        return form.read(text)
    except ValueError as error:
        raise ValueError(f"the {name} version cannot be read: {error}") from None
