"""Markdown files, one memory each: a folder of notes, an Obsidian vault, or ox's own Markdown export."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from core import front_matter
from core.errors import BadInput
from flows.imports import ox_export
from flows.imports.reading import Item, Reading
from flows.imports.source import Source
from teamctx.memories.model import CATEGORIES, Fields, Version

MEMORISE_EXPORT = re.compile(r"(?i)\s*# *Memorise export: *(.*)")
_CLAUDE_CATEGORIES = {"user": "preference", "feedback": "preference", "project": "context"}
_STATES = {"stale": "stale", "retired": "retired", "archived": "retired"}  # any other status is active
_DATES = ("modified", "updated", "created", "date")
_KNOWN_KEYS = {
    "title", "name", "description", "tags", "aliases", "category", "type", "metadata", "node_type",
    "scope", "project", "private", "status", *_DATES,
}  # fmt: skip


def recognises(source: Source) -> bool:
    if not source.single:
        return bool(source.notes)
    content = source.note(source.name).lstrip()
    if _is_index_or_export(source.name, content):
        return False
    has_bullets = re.search(r"(?m)^(?:[-*+•]|\d+[.)]|\[[^\]\n]+\] -)\s", content)
    is_titled_prose = content.startswith("#") and not has_bullets and "\n" in content.strip()
    return is_titled_prose or bool(front_matter.parse(content).values)


def is_index(name: str) -> bool:
    return name.rpartition("/")[2] == "MEMORY.md"


def _is_index_or_export(name: str, content: str) -> bool:
    """Neither may be imported as one shared note, since some of its lines could be private."""
    return is_index(name) or bool(MEMORISE_EXPORT.match(content))


def read(source: Source) -> Reading:
    reading = Reading()
    for name in source.files if source.single else source.notes:
        with reading.skipping(name):
            reading.items.append(item(reading, name, source.note(name)))
    return reading


def item(reading: Reading, name: str, content: str, listed_as: str = "") -> Item:
    """Reads one note. `listed_as` is the title that an index gives it."""
    if _is_index_or_export(name, content):
        raise BadInput("It is an index or an export. To import the notes in it, name the file itself.")
    page = front_matter.parse(content)
    path = PurePosixPath(name)
    names = (str(path.with_suffix("")), path.stem)
    if page.word(ox_export.ID):
        return replace(ox_export.note(name, content), names=names)
    page = replace(page, values={**page.inner("metadata").values, **page.values})
    kind = page.word("type").lower()
    default_category = kind if kind in CATEGORIES else _CLAUDE_CATEGORIES.get(kind, "note")
    summary = page.word("description")
    fields = Fields(
        text=page.body if summary in page.body else f"{summary}\n\n{page.body}",
        title=_title(page, path.stem, listed_as),
        category=reading.category(name, page.word("category"), default_category),
        tags=front_matter.words(page.values.get("tags")),
        scope="personal" if page.private or kind == "user" else "project",
        state=_STATES.get(page.word("status").lower(), "active"),
    )
    unknown = sorted(page.values.keys() - _KNOWN_KEYS)
    if unknown:
        reading.note_loss(name, f"ox has no field for {', '.join(unknown[:10])}.")
    version = Version("0", fields, at=reading.time(name, page.word(*_DATES)))
    aliases = front_matter.words(page.values.get("aliases"))
    return Item(name, (version,), names=(*names, page.word("name"), *aliases, fields.title))


def _title(page: front_matter.Page, stem: str, listed_as: str) -> str:
    name = page.word("name")
    if listed_as and name == stem and " " not in name:  # it only repeats the file's name
        name = listed_as
    heading = re.match(r"# +(\S.*)", page.body)
    return page.word("title") or name or (heading and heading[1]) or listed_as or stem
