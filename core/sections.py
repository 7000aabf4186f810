"""Splits Markdown into sections that can each be read alone.

A section keeps the headings above it, since "Never" may be all that says what its rules mean. A long one is cut only
between whole blocks, and never between a lead-in and what it leads to.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core import markdown

USUAL_LENGTH = 2000  # characters; a longer section is cut where it can be
_LEADS_IN = re.compile(r"[:：][*_ ]*\Z|\A(\*\*|__)[^\n]{1,80}\1\Z")
_POINTS_ON = re.compile(r"(?i)\b(?:the following|(?:any|all|none) of these|below|these are)\b")
_ITEM_OR_INDENTED = re.compile(r"[-*+\s]|$")
_COMMENT = re.compile(r"(?s)<!--.*-->")
_LISTS = ("bullet_list_open", "ordered_list_open")
_LED_TO = (*_LISTS, "table_open", "fence", "code_block", "blockquote_open")
_LONGEST_REPEATED = 600
_LONGEST_COMMENT = 500  # lines
_STATEMENT_WORDS = 3  # a heading this long says something even with no text below it


class Section(NamedTuple):
    headings: tuple[str, ...]  # from the outermost; empty above the first heading
    text: str  # without its headings
    line: int  # of its heading, or else of its text, from 0
    lead_in: str = ""  # what an outer section says that leads into it, such as "Never do any of these:"

    @property
    def title(self) -> str:
        return " > ".join(self.headings)

    @property
    def whole(self) -> str:
        return f"{self.lead_in}\n\n{self.text}" if self.lead_in else self.text


class _Block(NamedTuple):
    kind: str  # markdown-it's name for its first token
    start: int
    end: int
    items: list[int]  # the first line of each, for a list or a table


def split(text: str, length: int = USUAL_LENGTH) -> list[Section]:
    """The sections that say something, in order. Remove any front matter first."""
    lines = text.split("\n")
    found: list[Section] = []
    above: list[tuple[int, str, str]] = []  # the level, text and last lead-in of each heading that is still open
    parts = list(_by_heading(text, lines))
    levels = [_level(heading) for heading, _ in parts]
    for (heading, blocks), level, next_level in zip(parts, levels, [*levels[1:], 0], strict=True):
        if heading:
            above = [each for each in above if each[0] < level]
        lead_in = "\n\n".join(each[2] for each in above if each[2])
        last = _text(lines, blocks[-1].start, blocks[-1].end) if blocks else ""
        leads_on = bool(blocks) and blocks[-1].kind == "paragraph_open" and _is_lead_in(last)
        has_subsections = next_level > level
        if heading:
            above.append((level, " ".join(heading.text.split()), last if leads_on else ""))
        headings = tuple(each[1] for each in above if each[1])
        if heading and not blocks and not has_subsections and len(heading.text.split()) >= _STATEMENT_WORDS:
            found.append(Section(headings[:-1], headings[-1], heading.line, lead_in))
        for number, (line, part) in enumerate(_parts(lines, blocks, length)):
            found.append(Section(headings, part, heading.line if heading and not number else line, lead_in))
    # A section that only leads into those below it is in each of them already.
    following = zip(found, [*found[1:], None], strict=False)
    return [each for each, after in following if not (after and after.lead_in.endswith(each.text))]


def _level(heading: markdown.Heading | None) -> int:
    return {"=": 1, "-": 2}.get(heading.markup, len(heading.markup)) if heading else 0


def _is_lead_in(paragraph: str) -> bool:
    return len(paragraph) <= _LONGEST_REPEATED and bool(_LEADS_IN.search(paragraph) or _POINTS_ON.search(paragraph))


def _text(lines: Sequence[str], start: int, end: int) -> str:
    return "\n".join(lines[start:end]).strip("\n").rstrip()


def _by_heading(text: str, lines: Sequence[str]) -> Iterator[tuple[markdown.Heading | None, list[_Block]]]:
    heading = None
    blocks: list[_Block] = []
    in_comment_until = 0
    tokens = markdown.tokens(text.replace("\N{NO-BREAK SPACE}", " "), tables=True)
    for at, token in enumerate(tokens):
        if not token.map or token.map[0] < in_comment_until:
            continue
        start, end = token.map
        if token.level == 0 and token.type == "paragraph_open" and lines[start].lstrip().startswith("<!--"):
            near = range(start, min(start + _LONGEST_COMMENT, len(lines)))
            closing = next((number for number in near if "-->" in lines[number]), 0)
            if closing >= end - 1 and _COMMENT.fullmatch(_text(lines, start, closing + 1).strip()):
                in_comment_until = closing + 1
                continue
        if token.level == 0 and token.type == "heading_open":
            yield heading, blocks
            heading, blocks = markdown.Heading(start, token.markup, tokens[at + 1].content), []
        elif token.level == 0 and token.type != "hr":
            blocks.append(_Block(token.type, start, end, []))
        elif blocks and (token.type, token.level) in (("list_item_open", 1), ("tr_open", 2)):
            blocks[-1].items.append(start)
    yield heading, blocks


def _parts(lines: Sequence[str], blocks: Sequence[_Block], length: int) -> Iterator[tuple[int, str]]:
    """A section's text in parts of about `length`, each with its first line."""
    start, said = 0, ""
    for line, piece in (each for group in _groups(lines, blocks) for each in _pieces(lines, group, length)):
        if said and len(said) + len(piece) > length:
            yield start, said
            said = ""
        start, said = (start, f"{said}\n\n{piece}") if said else (line, piece)
    if said:
        yield start, said


def _groups(lines: Sequence[str], blocks: Sequence[_Block]) -> list[list[_Block]]:
    """The blocks that belong together: a list, a table or code goes with all before it, up to a paragraph."""
    groups: list[list[_Block]] = []
    for block in blocks:
        before = groups[-1][-1] if groups else None
        if before and (block.kind in _LED_TO or _is_lead_in(_text(lines, before.start, before.end))):
            groups[-1].append(block)
        else:
            groups.append([block])
    return groups


def _can_be_cut(lines: Sequence[str], block: _Block) -> bool:
    """Not numbered steps, nor a list with a second lead-in among its items, whose rules would go under the first."""
    if block.kind != "bullet_list_open":
        return block.kind == "table_open"
    ends = [*block.items[1:], block.end]
    leads_on = any(_LEADS_IN.search(_text(lines, *item)[-100:]) for item in zip(block.items, ends, strict=True))
    return not leads_on and all(map(_ITEM_OR_INDENTED.match, lines[block.start : block.end]))


def _pieces(lines: Sequence[str], group: Sequence[_Block], length: int) -> Iterator[tuple[int, str]]:
    """A group whole, unless it ends in a very long list or table. Each part of that repeats what leads into it."""
    first, last = group[0], group[-1]
    whole = _text(lines, first.start, last.end)
    starts = last.items[1:] if last.kind == "table_open" else last.items  # a table's first row is its head
    lead_in = "\n".join(lines[first.start : starts[0]]) if starts else whole
    if not starts or len(whole) <= 2 * length or len(lead_in) > _LONGEST_REPEATED or not _can_be_cut(lines, last):
        yield first.start, whole
        return
    start, size = starts[0], 0
    for item, end in zip(starts, [*starts[1:], last.end], strict=True):
        size += sum(map(len, lines[item:end]))
        if size >= length or end == last.end:
            yield start, f"{lead_in}\n{_text(lines, start, end)}".lstrip("\n")
            start, size = end, 0
