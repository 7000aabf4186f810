"""Splits Markdown into sections that can each be read alone.

A section keeps the headings above it, since "Never" may be all that says what its rules mean. A long one is cut only
between whole blocks, and never between a lead-in and what it leads to.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from core import markdown

USUAL_LENGTH = 2000  # characters; a longer section is cut where it can be
_ENDS_IN_COLON = re.compile(r"[:：][*_ ]*\Z")
_POINTS_ON = re.compile(
    r"""(?ix) \b(?: the\s+following (?!\s+(?:day|morning|night|week|month|year)\b) | (?:what|as|that)\s+follows
    | (?:any|all|none|each)\s+of\s+these | these\s+are | below (?!\s+(?:\W?\d|(?:the|an?|its|zero|freezing)\b)) )\b"""
)
_FORBIDDING = (
    r"never|do\s+not|don['’]?ts?|must\s+not|mustn['’]t|avoid\w*|forbid\w*|prohibit\w*|banned|disallowed|off.limits"
    r"|not\s+(?:allowed|permitted|supported)|no\s+longer|deprecated|obsolete"
)
_FORBIDS = re.compile(rf"(?i)\b(?:{_FORBIDDING})\b")
_ONLY_A_COMMAND = re.compile(rf"(?i)[\W_]*(?:always|{_FORBIDDING})(?:\s+(?:do|ever|this))*[\W_]*")
_NAMES_WHAT_FOLLOWS = re.compile(
    r"(?i)\b(?:these(?:\s+(?:things|items|actions|practices)\b|\W*$)|(?:every|any)thing\s+here|(?:listed|described)\s+here"
    r"|this\s+(?:part|section|chapter|list)|(?:in|on)\s+this\s+(?:file|document|page)|sub-?sections)"
)
_LABEL = re.compile(r"(\*\*|__)[^\n]{1,80}\1[:：]?")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_NESTED_BLOCK = re.compile(r"\n\s*(?:[-*+]\s|\d+[.)]\s|```|~~~)")
_ITEM_OR_INDENTED = re.compile(r"[-*+\s]|$")
_COMMENT = re.compile(r"(?s)<!--.*-->")
_LISTS = ("bullet_list_open", "ordered_list_open")
_PROSE = ("paragraph_open", "blockquote_open")
_LED_TO = (*_LISTS, "table_open", "fence", "code_block", "blockquote_open")
_LONGEST_REPEATED = 600
_SHORT_INTRODUCTION = 200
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
    above: list[tuple[int, str, str]] = []  # the level, text and introduction of each heading that is still open
    parts = list(_by_heading(text, lines))
    levels = [_level(heading) for heading, _ in parts]
    has_one_title = levels.count(1) == 1
    for (heading, blocks), level, next_level in zip(parts, levels, [*levels[1:], 0], strict=True):
        if heading:
            above = [each for each in above if each[0] < level]
        lead_in = "\n\n".join(each[2] for each in above if each[2])
        has_subsections = next_level > level
        if heading:
            is_title = level == 1 and has_one_title
            introduction = _introduction(lines, blocks, is_title) if has_subsections else ""
            above.append((level, " ".join(heading.text.split()), introduction))
        headings = tuple(each[1] for each in above if each[1])
        if heading and not blocks and not has_subsections and len(heading.text.split()) >= _STATEMENT_WORDS:
            found.append(Section(headings[:-1], headings[-1], heading.line, lead_in))
        for number, (line, part) in enumerate(_parts(lines, blocks, length)):
            found.append(Section(headings, part, heading.line if heading and not number else line, lead_in))
    # A section that only leads into those below it is in each of them already.
    following = zip(found, [*found[1:], None], strict=False)
    return [each for each, after in following if not (after and _only_leads_into(each, after))]


def is_lead_in(paragraph: str) -> bool:
    """Whether what follows it could mean something else without it, as after "Never:" or "Do none of these"."""
    paragraph = paragraph.strip()
    if _ENDS_IN_COLON.search(paragraph[-100:]) or _LABEL.fullmatch(paragraph) or _ONLY_A_COMMAND.fullmatch(paragraph):
        return True
    return bool(_POINTS_ON.search(paragraph)) or _forbids_what_follows(paragraph)


def leads_into_next_item(item: str) -> bool:
    """For a list's item without its bullet. One with a list or code of its own leads into that instead."""
    if _NESTED_BLOCK.search(item):
        return bool(_ENDS_IN_COLON.search(item.rstrip()[-100:]))
    return is_lead_in(item)


def _forbids_what_follows(paragraph: str) -> bool:
    return bool(_FORBIDS.search(paragraph) and _NAMES_WHAT_FOLLOWS.search(paragraph))


def _only_leads_into(section: Section, following: Section) -> bool:
    return following.lead_in.endswith(section.text) and is_lead_in(section.text)


def _introduction(lines: Sequence[str], blocks: Sequence[_Block], is_title: bool) -> str:
    """What a section says that each of its subsections must repeat.

    A short one is repeated whatever it says, since no list of words knows every way to forbid. The text below a
    document's title would go into every section, so it has to be a lead-in.
    """
    if not blocks:
        return ""
    whole = _text(lines, blocks[0].start, blocks[-1].end)
    is_prose = all(block.kind in _PROSE for block in blocks)
    longest = _LONGEST_REPEATED if _FORBIDS.search(whole) else _SHORT_INTRODUCTION
    if is_prose and not is_title and len(whole) <= longest:
        return whole
    kept = []
    for position, block in enumerate(blocks):
        paragraph = _text(lines, block.start, block.end)
        if block.kind not in _PROSE or not is_lead_in(paragraph):
            continue
        rest = _text(lines, block.start, blocks[-1].end)
        if len(rest) <= _LONGEST_REPEATED and all(each.kind in _PROSE for each in blocks[position:]):
            kept.append(rest)
            break
        if block is blocks[-1] or _forbids_what_follows(paragraph):
            kept.append(_shortened(paragraph))
    return "\n\n".join(kept)


def _shortened(lead_in: str) -> str:
    """Of a paragraph too long to repeat, the sentences that lead in."""
    if len(lead_in) <= _LONGEST_REPEATED:
        return lead_in
    sentences = _SENTENCE_BREAK.split(lead_in)
    return " ".join(filter(is_lead_in, sentences)) or lead_in


def _level(heading: markdown.Heading | None) -> int:
    return {"=": 1, "-": 2}.get(heading.markup, len(heading.markup)) if heading else 0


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
    for line, piece in (each for run in _runs(lines, blocks) for each in _pieces_of_run(lines, run, length)):
        if said and len(said) + len(piece) > length:
            yield start, said
            said = ""
        start, said = (start, f"{said}\n\n{piece}") if said else (line, piece)
    if said:
        yield start, said


def _leads_in(lines: Sequence[str], block: _Block) -> bool:
    if block.kind in _LISTS:
        return leads_into_next_item(_item(lines, block.items[-1], block.end))
    return block.kind in _PROSE and is_lead_in(_text(lines, block.start, block.end))


def _item(lines: Sequence[str], start: int, end: int) -> str:
    """Without its bullet."""
    return _text(lines, start, end).lstrip().partition(" ")[2]


def _runs(lines: Sequence[str], blocks: Sequence[_Block]) -> list[list[list[_Block]]]:
    """The groups that one lead-in may rule over. Nothing shows where its paragraphs end, but the next bold label."""
    runs: list[list[list[_Block]]] = []
    is_open = False
    for group in _groups(lines, blocks):
        has_label = bool(_LABEL.fullmatch(_text(lines, group[0].start, group[0].end)))
        if is_open and not has_label:
            runs[-1].append(group)
        else:
            runs.append([group])
            is_open = has_label or (len(group) > 1 and group[1].kind == "paragraph_open")
    return runs


def _pieces_of_run(lines: Sequence[str], run: Sequence[Sequence[_Block]], length: int) -> Iterator[tuple[int, str]]:
    """A run whole, unless it is very long. Each part then repeats the lead-ins above it."""
    first = run[0][0]
    whole = _text(lines, first.start, run[-1][-1].end)
    if len(run) > 1 and len(whole) <= 2 * length:
        yield first.start, whole
        return
    lead_in = ""
    start, said = first.start, ""
    for group in run:
        for line, piece in _pieces(lines, group, length):
            if said and len(said) + len(piece) > length:
                yield start, said
                start, said = line, lead_in
            said = f"{said}\n\n{piece}" if said else piece
        further = _open_lead_in(lines, group)
        if further and further not in lead_in:
            lead_in = f"{lead_in}\n\n{further}".lstrip("\n")
        if len(lead_in) > 2 * _LONGEST_REPEATED:
            lead_in = further or _open_lead_in(lines, run[0])
    yield start, said


def _open_lead_in(lines: Sequence[str], group: Sequence[_Block]) -> str:
    """The paragraphs with which a group leads into other paragraphs."""
    leading = [block for block, following in pairwise(group) if following.kind == "paragraph_open"]
    paragraphs = [_text(lines, block.start, block.end) for block in leading if block.kind in _PROSE]
    opening = _text(lines, group[0].start, group[0].end)
    if not paragraphs and _LABEL.fullmatch(opening):
        return opening
    return "\n\n".join(map(_shortened, paragraphs))


def _groups(lines: Sequence[str], blocks: Sequence[_Block]) -> list[list[_Block]]:
    """The blocks that belong together: a list, a table or code goes with all before it, up to a paragraph."""
    groups: list[list[_Block]] = []
    for block in blocks:
        before = groups[-1][-1] if groups else None
        if before and (block.kind in _LED_TO or _leads_in(lines, before)):
            groups[-1].append(block)
        else:
            groups.append([block])
    return groups


def _can_be_cut(lines: Sequence[str], block: _Block) -> bool:
    """Not numbered steps, nor a list with a second lead-in among its items, whose rules would go under the first."""
    if block.kind != "bullet_list_open":
        return block.kind == "table_open"
    ends = [*block.items[1:], block.end]
    leads_on = any(leads_into_next_item(_item(lines, *span)) for span in zip(block.items, ends, strict=True))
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
