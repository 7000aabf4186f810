"""The three versions of a page, with one name for each block in all that have it."""

from collections import Counter
from collections.abc import Hashable
from itertools import zip_longest

from merge.markdown import matching
from merge.markdown.blocks import FRONT_MATTER, HTML, RULE, Block, Page

Name = int


class Draft:
    """One version. `blocks` is in the order of its text."""

    def __init__(self, side: str, page: Page, names: dict[Block, Name]) -> None:
        self.side = side
        self.end = page.end
        self.names = names
        self.blocks = {names[block]: block for block in page.blocks}
        self.following: dict[Name | None, Name] = dict(zip([None, *self.blocks], self.blocks, strict=False))
        self.preceding = {name: previous for previous, name in self.following.items()}

    def parent(self, name: Name) -> Name | None:
        parent = self.blocks[name].parent
        return self.names[parent] if parent else None


def of(base: Page, remote: Page, local: Page) -> tuple[Draft, Draft, Draft]:
    known: dict[Hashable, Name] = {block: number for number, block in enumerate(base.blocks)}
    first = Draft("base", base, {block: known[block] for block in base.blocks})
    return (
        first,
        Draft("remote", remote, _names(base, remote, known)),
        Draft("local", local, _names(base, local, known)),
    )


def _names(base: Page, side: Page, known: dict[Hashable, Name]) -> dict[Block, Name]:
    """A new block is named by its words and its parent, so that the same addition on both sides is one block."""
    in_base = matching.match(base.blocks, side.blocks)
    names: dict[Block, Name] = {}
    seen: Counter[Hashable] = Counter()
    previous = None
    for block, following in zip_longest(side.blocks, side.blocks[1:]):
        key: Hashable = in_base.get(block)
        if key is None:
            parent = next((names[each] for each in block.ancestors if each.binds), None)
            words = "" if block.kind == FRONT_MATTER else block.words
            opened = following.words if following and block.kind in (RULE, HTML) else ""
            context = None if block.stands_alone else (previous, opened)
            key = (block.kind, words, parent, context)
            seen[key] += 1
            key = (key, seen[key])
        previous = names[block] = known.setdefault(key, len(known))
    return names
