"""A list with one memory to a bullet or line, which Memorise's Markdown export is too."""

import re
import textwrap
from collections.abc import Iterator

from core import text
from core.errors import BadInput
from flows.imports import front_matter, markdown
from flows.imports.reading import Item, Reading
from flows.imports.source import Source
from teamctx.memories.model import CATEGORIES, Fields, Version

INDEX_LINE = re.compile(r"\[([^\[\]\n]{0,300})\]\(<?([^()\n:]{1,300}\.md)>?(?:#[^()\n]{0,300})?\)")
MOST = 200_000
_BULLET = re.compile(r"(?:[-*+•]|\d{1,6}[.)])(?:\s+|$)")
_LAYOUT = re.compile(r"#{1,6}(?:\s|$)|[-*_=\s]{3,}$")
_DATED = re.compile(r"\[([^\[\]\n]{0,30}\d{4}[^\[\]\n]{0,30})\] +[-–—] +")
_TYPED = re.compile(rf"(?is)\[({'|'.join(CATEGORIES)})\] +(?:([^\n]{{1,200}}?): )?(.*)")


def recognises(source: Source) -> bool:
    return source.single


def entries(content: str) -> Iterator[tuple[int, str]]:
    """With their line numbers. Indented lines and fenced code belong to the entry above."""
    start, lines, fenced = 0, list[str](), False
    for number, line in enumerate([*textwrap.dedent(content).split("\n"), None], 1):
        fence = line is not None and line.lstrip().startswith("```")
        if line is not None and lines and (fenced or fence or line[:1] in " \t"):
            lines.append(line)
        else:
            if lines:
                yield start, f"{lines[0]}\n{textwrap.dedent(chr(10).join(lines[1:]))}".strip()
            line = (line or "").strip()
            bullet = _BULLET.match(line)
            start, lines = number, [line[bullet.end() if bullet else 0 :]] if line and not _LAYOUT.match(line) else []
        fenced ^= fence


def read(source: Source) -> Reading:
    reading = Reading()
    for name in source.files if source.single else source.notes:
        content = text.decode(source.data(name), name)
        if content.count("\n") > MOST:
            raise BadInput(f"{name} has more than {MOST:,} lines.", "Import it in parts.")
        page, export = front_matter.parse(content), markdown.MEMORISE_EXPORT.match(content)
        project = export[1].strip() if export else ""
        private = page.private or project.lower() == "global"
        above = content[: content.rfind(page.body)].count("\n")
        for number, entry in entries(page.body):
            with reading.skipping(where := f"{name}:{above + number}"):
                found = INDEX_LINE.search(entry)
                if found and (markdown.is_index(name) or not (found.start() or export)):
                    raise BadInput("It is an index line, which may describe a private note. Import the folder.")
                version = _version(reading, where, entry, "personal" if private else "project")
                reading.items.append(Item(where, (version,), project="" if private else project))
    return reading


def _version(reading: Reading, where: str, entry: str, scope: str) -> Version:
    at = reading.time(where, dated[1]) if (dated := _DATED.match(entry)) else ""
    entry = entry[dated.end() :] if dated and at else entry
    typed = _TYPED.fullmatch(entry)
    category, title, body = typed.groups("") if typed else ("note", "", entry)
    return Version("0", Fields(text=body, title=title, category=category.lower(), scope=scope), at=at)
