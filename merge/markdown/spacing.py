"""The blank lines between a merged page's blocks."""

from collections.abc import Sequence

from merge.markdown.blocks import HEADING, ITEM, LINK, ROW, Block
from merge.markdown.drafts import Draft, Name
from merge.structured.splice import changed


def between(previous: Name | None, name: Name, drafts: Sequence[Draft]) -> str:
    """As in a version that has the two as neighbours. Otherwise a list stays tight, and other blocks stay apart."""
    was, *sides = (each.blocks[name].gap if each.following.get(previous) == name else None for each in drafts)
    known = [gap for gap in sides if gap is not None]
    if known:
        return changed(was, known[0], known[-1])
    if previous is None:
        return ""
    above, block = (next(each.blocks[one] for each in drafts[1:] if one in each.blocks) for one in (previous, name))
    if block.kind in (ROW, LINK):
        return "" if block.kind == ROW or above.kind == LINK else "\n"
    if block.kind == ITEM and _is_in_list(above):
        return _within_list(name, previous, drafts[1:])
    if above.kind == HEADING:
        return block.gap
    return block.gap or ("" if block.kind == HEADING and block.line and block.text.startswith("#") else "\n")


def _is_in_list(block: Block) -> bool:
    return any(each.kind == ITEM for each in (block, *block.ancestors))


def _within_list(name: Name, previous: Name, sides: Sequence[Draft]) -> str:
    """The gap that either of the two has to a neighbouring item on its own side."""
    for draft in sides:
        for one, other in ((draft.preceding.get(name), name), (previous, draft.following.get(previous))):
            if one is None or other is None:
                continue
            if draft.blocks[other].kind == ITEM and _is_in_list(draft.blocks[one]):
                return draft.blocks[other].gap
    return ""
