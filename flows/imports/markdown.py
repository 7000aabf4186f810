"""Markdown files, one memory each: a folder of notes, an Obsidian vault, or ox's own Markdown export."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from core.errors import BadInput
from flows.imports import front_matter, ox_export
from flows.imports.reading import Item, Reading, Remark
from flows.imports.source import Source
from teamctx.memories.model import CATEGORIES, STATES, Fields, Version

MEMORISE_EXPORT = re.compile(r"(?i)\s*# *Memorise export: *(.*)")
_TYPES = {"user": "preference", "feedback": "preference", "project": "context"}  # Claude Code's
_DATES = ("modified", "updated", "created", "date")
_KNOWN = {
    "title", "name", "description", "tags", "aliases", "category", "type", "metadata", "node_type",
    "scope", "project", "private", "status", *_DATES,
}  # fmt: skip


def recognises(source: Source) -> bool:
    if not source.single:
        return bool(source.notes)
    content = source.note(source.name).lstrip()
    if _is_list(source.name, content):
        return False
    has_bullets = re.search(r"(?m)^(?:[-*+•]|\d+[.)]|\[[^\]\n]+\] -)\s", content)
    return bool(front_matter.parse(content).values) or (
        content.startswith("#") and not has_bullets and "\n" in content.strip()
    )


def is_index(name: str) -> bool:
    return name.rpartition("/")[2] == "MEMORY.md"


def _is_list(name: str, content: str) -> bool:
    """Taken whole, as one shared note, either of these could publish what is private."""
    return is_index(name) or bool(MEMORISE_EXPORT.match(content))


def read(source: Source) -> Reading:
    reading = Reading()
    for name in source.files if source.single else source.notes:
        with reading.skipping(name):
            reading.items.append(item(reading, name, source.note(name)))
    return reading


def item(reading: Reading, name: str, content: str, listed_as: str = "") -> Item:
    if _is_list(name, content):
        raise BadInput("It is an index or an export. To import the notes in it, name the file itself.")
    page, path = front_matter.parse(content), PurePosixPath(name)
    names = (str(path.with_suffix("")), path.stem)
    if page.word(ox_export.ID):
        return replace(ox_export.note(name, content), names=names)
    page = replace(page, values={**page.inner("metadata").values, **page.values})
    heading = re.match(r"# +(\S.*)", page.body)
    named = page.word("name")
    is_label = named == path.stem and " " not in named
    title = page.word("title") or (is_label and listed_as) or named or (heading and heading[1]) or listed_as
    kind, summary, status = page.word("type").lower(), page.word("description"), page.word("status").lower()
    fields = Fields(
        text=page.body if summary in page.body else f"{summary}\n\n{page.body}",
        title=title or path.stem,
        category=reading.category(
            name, page.word("category"), kind if kind in CATEGORIES else _TYPES.get(kind, "note")
        ),
        tags=front_matter.words(page.values.get("tags")),
        scope="personal" if page.private or kind == "user" else "project",
        state=status if status in STATES[:3] else "retired" if status == "archived" else "active",
    )
    if unknown := sorted(page.values.keys() - _KNOWN):
        reading.lost.append(Remark(name, f"ox has no field for {', '.join(unknown[:10])}."))
    version = Version("0", fields, at=reading.time(name, page.word(*_DATES)))
    return Item(name, (version,), names=(*names, named, *front_matter.words(page.values.get("aliases")), fields.title))
