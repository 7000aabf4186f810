"""A list with one memory to a bullet or line, which Memorise's Markdown export is too."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from core import front_matter, sections, text
from core.errors import BadInput
from core.markdown import fenced_lines
from flows.imports import first_release, rules, splitting
from flows.imports.reading import AUTHOR_KEYS, DATE_KEYS, Item, Reading, author_of
from flows.imports.source import Source
from teamctx.memories.model import CATEGORIES, Fields, Version

INDEX_LINE = re.compile(r"\[([^\[\]\n]{0,300})\]\(<?([^()\n:]{1,300}\.md)>?(?:#[^()\n]{0,300})?\)")
MEMORISE_EXPORT = re.compile(r"(?i)\s*# *Memorise export: *(.*)")
MOST_LINES = 200_000
_BULLET = re.compile(r"^(?:[-*+•]|\d{1,6}[.)])(?:\s+|$)")
_HEADING_OR_RULE = re.compile(r"#{1,6}(?:\s|$)|[-*_=\s]{3,}$")
_DATED = re.compile(r"\[([^\[\]\n]{0,30}\d{4}[^\[\]\n]{0,30})\] +[-–—] +")
_TYPED = re.compile(rf"(?is)\[({'|'.join(CATEGORIES)})\] +(?:([^\n]{{1,200}}?): )?(.*)")
_OTHER_MARKUP = re.compile(r"[|>]|<!--|```|~~~|[-=]{2,}\s*$|:?-+:? *\||(\*\*|__).*\1\s*$")
_SENTENCE_END = re.compile(r"[.!?。！？][\"')\]*_`]{0,3}\Z")
_OPEN_END = re.compile(r"(?i)(?:[,;、，]|\b(?:an?|the|of|to|in|for|with|and|or|not|never|is|are|be|by))\Z")
_WRAPPED_WIDTH = 60


def recognises(source: Source) -> bool:
    return source.single


def is_index(name: str) -> bool:
    return name.rpartition("/")[2] == "MEMORY.md"


def is_index_or_export(name: str, content: str) -> bool:
    """Neither may be imported as one shared note, since some of its lines could be private."""
    return is_index(name) or bool(MEMORISE_EXPORT.match(content))


def is_plain_list(content: str) -> bool:
    """Whether each item can be read alone: there is no heading, lead-in, table or wrapped paragraph."""
    lines = textwrap.dedent(content).strip("\n").split("\n")
    has_labels = any(_is_labelled(_BULLET.sub("", line)) for line in lines)
    if has_labels and lines[0].startswith("# ") and not splitting.warns(lines[0]):
        lines = lines[1:]  # Memorise's kind of list, with a title
    fenced = fenced_lines("\n".join(lines))
    if any(line.startswith("#") and number not in fenced for number, line in enumerate(lines)):
        return False
    found = list(_unwrapped("\n".join(lines)))
    bare = [(number, entry) for number, entry in found if not _BULLET.match(lines[number - 1])]
    unlabelled = [entry for _, entry in bare if not _is_labelled(entry)]
    if unlabelled and len(bare) < len(found):
        return False
    if any(_is_lead_in(entry) for _, entry in found[:-1]):
        return False
    if not unlabelled:
        return True
    has_markup = any(_OTHER_MARKUP.match(line) or _BULLET.match(line.strip()) for line in lines)
    return not has_markup and not any(map(_is_wrapped, re.split(r"\n\s*\n", "\n".join(lines))))


def is_signed_list(page: front_matter.Page) -> bool:
    """Plain bullets whose front matter says only who wrote them and when, which holds for each of them."""
    if not page.values or not page.values.keys() <= {*AUTHOR_KEYS, *DATE_KEYS}:
        return False
    return bool(_BULLET.match(page.body.lstrip())) and is_plain_list(page.body)


def item_fields(body: str) -> tuple[Fields, ...]:
    """What the items of a plain list are imported as."""
    return tuple(_version(Reading(), "", entry, "project").fields for _, entry in _unwrapped(body))


def _is_lead_in(entry: str) -> bool:
    """An entry with a date or a type of its own was written to be read alone, unless it breaks off at a colon."""
    if _is_labelled(entry):
        return entry.rstrip("*_ ").endswith((":", "："))
    return sections.leads_into_next_item(entry)


def _is_labelled(entry: str) -> bool:
    return bool(_DATED.match(entry) or _TYPED.match(entry))


def _is_wrapped(paragraph: str) -> bool:
    """Whether a sentence runs on from one of its lines to the next."""
    lines = [line.strip() for line in paragraph.strip().split("\n")]
    is_punctuated = bool(_SENTENCE_END.search(lines[-1]))
    for line, following in pairwise(lines):
        if _SENTENCE_END.search(line) or _is_labelled(following):
            continue
        goes_on = following[:1].islower() and (is_punctuated or not lines[0][:1].islower())
        is_full = len(line.encode()) >= _WRAPPED_WIDTH and is_punctuated
        if goes_on or is_full or _OPEN_END.search(line):
            return True
    return False


def _unwrapped(content: str) -> Iterator[tuple[int, str]]:
    """As `entries`, but a line right below a bullet goes on with it, as in Markdown."""
    lines = textwrap.dedent(content).split("\n")
    found: list[tuple[int, list[str]]] = []
    for number, entry in entries(content):
        line = lines[number - 1]
        is_below_bullet = found and lines[number - 2].strip() and _BULLET.match(lines[found[-1][0] - 1])
        if is_below_bullet and not _BULLET.match(line) and not _is_labelled(line):
            found[-1][1].append(entry)
        else:
            found.append((number, [entry]))
    for number, parts in found:
        yield number, "\n".join(parts)


def entries(content: str) -> Iterator[tuple[int, str]]:
    """Yields each entry with its line number. Indented lines and fenced code belong to the entry above."""
    content = textwrap.dedent(content)
    fenced = fenced_lines(content)
    found: list[tuple[int, list[str]]] = []
    lines: list[str] = []
    for number, line in enumerate(content.split("\n")):
        is_indented_or_blank = line[:1] in " \t"
        if lines and (is_indented_or_blank or number in fenced):
            lines.append(line)
        elif not line.strip() or _HEADING_OR_RULE.match(line.strip()):
            lines = []
        else:
            lines = [_BULLET.sub("", line.strip())]
            found.append((number + 1, lines))
    for number, (first, *rest) in found:
        yield number, "\n".join((first, textwrap.dedent("\n".join(rest)))).strip()


def read(source: Source) -> Reading:
    reading = Reading()
    for name in source.files if source.single else source.notes:
        content = text.decode(source.data(name), name)
        if content.count("\n") > MOST_LINES:
            raise BadInput(f"{name} has more than {MOST_LINES:,} lines.", "Import it in parts.")
        page = front_matter.parse(content)
        export = MEMORISE_EXPORT.match(content)
        project = export[1].strip() if export else ""
        private = reading.is_private(name, page) or rules.is_personal(name) or project.lower() == "global"
        lines_above = content[: content.rfind(page.body)].count("\n")
        is_by_line = is_index_or_export(name, content)
        if not is_by_line and re.search(r"(?m)^#{1,6} ", page.body):
            reading.note_loss(name, "It is read as a list, so its headings stay behind.")
        at = reading.time(name, page.word(*DATE_KEYS))
        author = author_of(page)
        as_one_note = (first_release.whole(name, content, ""),) if page.values else ()
        for number, entry in entries(page.body) if is_by_line else _unwrapped(page.body):
            where = f"{name}:{lines_above + number}"
            link = INDEX_LINE.search(entry)
            if link and (is_index(name) or (link.start() == 0 and not export)):
                reading.skip(where, "It is an index line, which may describe a private note. Import the folder.")
                continue
            with reading.skipping(where):
                version = _version(reading, where, entry, "personal" if private else "project")
                version = replace(version, at=version.at or at, author=author)
                by_line = tuple(fields for _, fields in first_release.fragments(entry)) if "\n" in entry else ()
                item = Item(where, (version,), project="" if private else project, fragments=by_line)
                reading.items.append(replace(item, other_forms=(as_one_note,)))
    return reading


def _version(reading: Reading, where: str, entry: str, scope: str) -> Version:
    dated = _DATED.match(entry)
    at = reading.time(where, dated[1]) if dated else ""
    if dated and at:
        entry = entry[dated.end() :]
    typed = _TYPED.fullmatch(entry)
    category, title, body = typed.groups("") if typed else ("note", "", entry)
    return Version("0", Fields(text=body, title=title, category=category.lower(), scope=scope), at=at)
