"""A list with one memory to a bullet or line, which Memorise's Markdown export is too."""

import re
import textwrap
from collections.abc import Iterator

from core import front_matter, text
from core.errors import BadInput
from core.markdown import fenced_lines
from flows.imports import markdown
from flows.imports.reading import Item, Reading
from flows.imports.source import Source
from teamctx.memories.model import CATEGORIES, Fields, Version

INDEX_LINE = re.compile(r"\[([^\[\]\n]{0,300})\]\(<?([^()\n:]{1,300}\.md)>?(?:#[^()\n]{0,300})?\)")
MOST_LINES = 200_000
_BULLET = re.compile(r"^(?:[-*+•]|\d{1,6}[.)])(?:\s+|$)")
_HEADING_OR_RULE = re.compile(r"#{1,6}(?:\s|$)|[-*_=\s]{3,}$")
_DATED = re.compile(r"\[([^\[\]\n]{0,30}\d{4}[^\[\]\n]{0,30})\] +[-–—] +")
_TYPED = re.compile(rf"(?is)\[({'|'.join(CATEGORIES)})\] +(?:([^\n]{{1,200}}?): )?(.*)")


def recognises(source: Source) -> bool:
    return source.single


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
        export = markdown.MEMORISE_EXPORT.match(content)
        project = export[1].strip() if export else ""
        private = page.private or project.lower() == "global"
        lines_above = content[: content.rfind(page.body)].count("\n")
        for number, entry in entries(page.body):
            where = f"{name}:{lines_above + number}"
            link = INDEX_LINE.search(entry)
            if link and (markdown.is_index(name) or (link.start() == 0 and not export)):
                reading.skip(where, "It is an index line, which may describe a private note. Import the folder.")
                continue
            with reading.skipping(where):
                version = _version(reading, where, entry, "personal" if private else "project")
                reading.items.append(Item(where, (version,), project="" if private else project))
    return reading


def _version(reading: Reading, where: str, entry: str, scope: str) -> Version:
    dated = _DATED.match(entry)
    at = reading.time(where, dated[1]) if dated else ""
    if dated and at:
        entry = entry[dated.end() :]
    typed = _TYPED.fullmatch(entry)
    category, title, body = typed.groups("") if typed else ("note", "", entry)
    return Version("0", Fields(text=body, title=title, category=category.lower(), scope=scope), at=at)
