"""A Markdown text as a list of blocks, each with its parent. Their texts and gaps join up to the text again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from core.markdown import split_front_matter
from merge.outline import shown

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LARGEST = 2**20
MOST_LINES = 40_000
_DEEPEST = 60  # a list inside a list adds two levels

FRONT_MATTER, HEADING, PARAGRAPH, ITEM, ROW = "front matter", "heading", "paragraph", "list item", "table row"
TABLE, CODE, QUOTE, HTML, RULE, LINK = "table", "code block", "quotation", "comment or HTML", "rule", "link definition"
_KINDS = {
    "heading_open": HEADING,
    "paragraph_open": PARAGRAPH,
    "list_item_open": ITEM,
    "table_open": TABLE,
    "tr_open": ROW,
    "fence": CODE,
    "code_block": CODE,
    "blockquote_open": QUOTE,
    "html_block": HTML,
    "hr": RULE,
}
_LED = (ITEM, TABLE, CODE, QUOTE)  # what a paragraph can introduce
_LINK = re.compile(r" {0,3}\[[^\]]+\]:\s*\S")
_LEAD_IN = re.compile(r"[:：][*_ ]*$|^(\*\*|__)[^*_]+\1$")
_LABEL = re.compile(r"(\*\*|__)[^*_]+(:\1|\1:)")
_REFERS_BACK = re.compile(r"(?i)(?:\S+ ){0,7}(?:it|its|this|that|these|those|they|them|above|same|ditto)\b")
_NUMBER = re.compile(r"^\d+(?=[.)] )")


@dataclass(eq=False, slots=True)
class Block:
    kind: str
    line: int  # from 0
    parent: "Block | None"  # its heading, lead-in line, list item or table
    level: int = 0  # of a heading, and of a rule that stands right above one
    gap: str = ""  # the blank lines above it
    text: str = ""
    words: str = ""  # its text, with single spaces for all white space, and 1 for an item's number
    binds: bool = True  # False for a paragraph that only happens to stand above its children

    @property
    def ancestors(self) -> Iterator["Block"]:
        """The nearest first."""
        block = self.parent
        while block:
            yield block
            block = block.parent

    @property
    def stands_alone(self) -> bool:
        """Whether a second copy under one parent says nothing new. A label or a command belongs to what is above it."""
        if self.kind == PARAGRAPH:
            return not (self.binds or _LABEL.match(self.words) or _REFERS_BACK.match(self.words))
        if self.kind == HTML:
            return self.words.startswith("<!--")  # a tag belongs to the one that opens or closes it
        return self.kind not in (CODE, QUOTE, RULE) or self.text.count("\n") > 4

    @property
    def section(self) -> str:
        """Its heading, for a message."""
        heading = next((each for each in self.ancestors if each.kind == HEADING), None)
        return f"under {shown(heading.text)}" if heading else "under no heading"


class Page(NamedTuple):
    blocks: list[Block]
    end: str  # the blank lines after the last block


def unnumbered(line: str) -> str:
    return _NUMBER.sub("1", line)


@lru_cache(maxsize=5)  # the tiers and the check read the same versions
def read(text: str) -> Page:
    """`text` ends in a line end, or is empty. Raises ValueError past a limit."""
    if text.count("\n") > MOST_LINES:
        raise ValueError(f"it has more than {MOST_LINES:,} lines")
    lines = [line + "\n" for line in text.split("\n")[:-1]]
    blocks = list(_split_links(_starts(text), lines))
    done = 0
    for block, end in zip(blocks, _ends(blocks, len(lines)), strict=True):
        while end > block.line + 1 and not lines[end - 1].strip():
            end -= 1
        block.gap = "".join(lines[done : block.line])
        block.text = "".join(lines[block.line : end])
        block.words = unnumbered(" ".join(block.text.split()))
        done = end
    _link_up(blocks)
    return Page(blocks, "".join(lines[done:]))


def _starts(text: str) -> list[Block]:
    """Where each block starts. Only those in a list item or a table have their parent yet."""
    front_matter, body = split_front_matter(text)
    blocks = [] if front_matter is None else [Block(FRONT_MATTER, 0, None)]
    skipped = text.count("\n") - body.count("\n")
    containers: list[tuple[int, Block]] = []  # each with markdown-it's level of nesting
    # markdown-it would count a lone carriage return as the end of a line.
    for token in _parser().parse(body.replace("\r", " ")):
        if token.level >= _DEEPEST - 1:
            raise ValueError(f"it is nested more than {_DEEPEST // 2 - 1} levels deep")
        kind = _KINDS.get(token.type)
        if kind is None or token.map is None:
            continue
        while containers and containers[-1][0] >= token.level:
            containers.pop()
        container = containers[-1][1] if containers else None
        if container and container.kind == QUOTE:
            continue
        line = token.map[0] + skipped
        if not blocks or blocks[-1].line < line:  # otherwise it opens the block before, as a list item's text does
            is_section = kind == HEADING and container is None
            kind_here = PARAGRAPH if kind == HEADING and not is_section else kind
            blocks.append(Block(kind_here, line, container, level=int(token.tag[1]) if is_section else 0))
        if kind in (ITEM, TABLE, QUOTE):
            containers.append((token.level, blocks[-1]))
    return blocks


def _ends(blocks: list[Block], last: int) -> list[int]:
    return [*(block.line for block in blocks[1:]), last] if blocks else []


def _split_links(blocks: list[Block], lines: list[str]) -> Iterator[Block]:
    """Each link definition is a block. markdown-it's own rule for them can take quadratic time."""
    for block, end in zip(blocks, _ends(blocks, len(lines)), strict=True):
        filled = [number for number in range(block.line, end) if lines[number].strip()]
        if block.kind == PARAGRAPH and filled and all(_LINK.match(lines[number]) for number in filled):
            yield from (Block(LINK, number, block.parent) for number in filled)
        else:
            yield block


def _link_up(blocks: list[Block]) -> None:
    """Gives the outermost blocks their heading or lead-in line."""
    headings: list[Block] = []
    lead_in = None
    for block in blocks:
        if block.parent:
            continue
        while headings and 0 < block.level <= headings[-1].level:
            headings.pop()
        if lead_in and block.kind in _LED:
            block.parent = lead_in
            continue
        block.parent = headings[-1] if headings else None
        if block.kind != HTML:
            lead_in = block if block.kind == PARAGRAPH else None
        if block.kind == HEADING:
            headings.append(block)
    for block, following in zip_longest(blocks, blocks[1:]):
        if block.kind == PARAGRAPH:
            is_tight = following is not None and following.parent is block and not following.gap
            block.binds = is_tight or bool(_LEAD_IN.search(block.words[-200:]))
        elif following and block.kind == RULE and following.kind == HEADING:
            block.parent = following.parent
            block.level = following.level


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable("table").disable(["inline", "reference"])
