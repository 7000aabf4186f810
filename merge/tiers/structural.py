"""Merges JSON, YAML and TOML by key and by list item, and leaves alone every byte that neither side touched.

The data is merged first. The text is then spliced to match, read back, and refused unless it holds exactly that
data and the comments of both sides.
"""

from collections import Counter
from functools import lru_cache
from typing import Any

from merge import texts
from merge.structured import formats, splice, tree, values
from merge.structured.formats import Format
from merge.structured.tree import Node
from merge.structured.values import MISSING, Rule
from merge.versions import Merged, Refused, Side, Verdict, Versions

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
    return Merged(content, lost=rule.loser)


def _merged(versions: Versions, form: Format, rule: Rule) -> bytes:
    sources, saved = texts.decoded(versions, form.LARGEST)
    (was, base), (theirs, remote), (ours, local) = (_read(form, *each) for each in zip(_NAMES, sources, strict=True))
    data = values.merge(was, theirs, ours, rule)
    noted = any(sign in text for text in sources for sign in "#!&") and formats.extension(versions.path) != ".json"
    before, by_remote, by_local = (tree.notes(node) if noted else Counter() for node in (base, remote, local))
    room = (by_remote + by_local - before) | (by_remote & by_local)
    text = splice.Splice(rule, room).text(base, remote, local)[1:]
    try:
        result, node = form.read(text) if noted else (formats.load(form, text), None)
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


@lru_cache(maxsize=3)  # accept-theirs reads the same three versions again
def _read(form: Format, name: str, text: str) -> tuple[Any, Node]:
    if name == "base" and not text.strip():
        return MISSING, splice.ABSENT
    try:
        return form.read(text)
    except ValueError as error:
        raise ValueError(f"the {name} version cannot be read: {error}") from None
