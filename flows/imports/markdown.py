"""Markdown files: a folder of notes, an Obsidian vault, rules files, decision records, or ox's own Markdown export."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from core import front_matter, text
from core.errors import BadInput
from flows.imports import bullets, decision_records, first_release, ox_export, rules, splitting
from flows.imports.reading import AUTHOR_KEYS, DATE_KEYS, Item, Reading, author_of
from flows.imports.source import Source
from teamctx.memories.model import CATEGORIES, Fields, Version

MEMORISE_EXPORT = bullets.MEMORISE_EXPORT
_CLAUDE_CATEGORIES = {"user": "preference", "feedback": "preference", "project": "context"}
# Any other status is active.
_STATES = {"stale": "stale", "superseded": "stale", "deprecated": "stale", "retired": "retired", "archived": "retired"}
_KNOWN_KEYS = {
    "title", "name", "description", "tags", "aliases", "category", "type", "metadata", "node_type",
    "scope", "project", "private", "visibility", "status",
    *AUTHOR_KEYS, *DATE_KEYS, *rules.KEYS, *decision_records.KEYS,
}  # fmt: skip


def recognises(source: Source) -> bool:
    if not source.single:
        return bool(source.notes)
    content = text.decode(source.data(source.name), source.name)
    if bullets.is_index_or_export(source.name, content):
        return False
    page = front_matter.parse(content)
    if rules.paths_of(source, source.name, content):
        return True
    if bullets.is_signed_list(page):
        return decision_records.is_record(source, source.name, content)
    return bool(page.values) or not bullets.is_plain_list(page.body)


def is_index(name: str) -> bool:
    return bullets.is_index(name)


def read(source: Source) -> Reading:
    reading = Reading()
    for name in source.files if source.single else source.notes:
        with reading.skipping(name):
            reading.items.extend(items(reading, source, name))
    return reading


def items(reading: Reading, source: Source, name: str, listed_as: str = "") -> list[Item]:
    """Reads one file, as one memory or as one for each section. `listed_as` is the title that an index gives it."""
    content = source.note(name)
    note = item(reading, name, content, listed_as)
    if note.id:
        return [note]
    page = front_matter.parse(content)
    note = replace(note, other_forms=((first_release.whole(name, content, listed_as),),))
    if decision_records.is_record(source, name, content):
        return [decision_records.adapted(reading, splitting.whole(note, content), content)]
    if bullets.is_signed_list(page):
        note = replace(note, other_forms=(*note.other_forms, bullets.item_fields(page.body)))
    note = rules.adapted(source, note, content)
    is_list = re.search(r"(?m)^(?:[-*+•]|\d+[.)])\s", page.body)
    is_for_splitting = rules.is_general(name) or (source.single and is_list and not page.values)
    if is_for_splitting or splitting.reads_better_split(page.body):
        is_named_by_file = not (source.single or rules.is_general(name))
        return splitting.by_section(note, content, is_named_by_file)
    return [splitting.whole(note, content)]


def item(reading: Reading, name: str, content: str, listed_as: str = "") -> Item:
    """Reads one note whole."""
    if bullets.is_index_or_export(name, content):
        raise BadInput("It is an index or an export. To import the notes in it, name the file itself.")
    page = front_matter.parse(content)
    path = PurePosixPath(name)
    names = (str(path.with_suffix("")), path.stem)
    is_private = reading.is_private(name, page)
    if page.word(ox_export.ID):
        exported = replace(ox_export.note(name, content), names=names)
        return replace(exported.with_fields(scope="personal"), project="") if is_private else exported
    page = replace(page, values={**page.inner("metadata").values, **page.values})
    kind = page.word("type").lower()
    default_category = kind if kind in CATEGORIES else _CLAUDE_CATEGORIES.get(kind, "note")
    summary = page.word("description")
    tags = front_matter.words(page.values.get("tags"))
    fields = Fields(
        text=page.body if summary in page.body else f"{summary}\n\n{page.body}",
        title=first_release.title(page, path.stem, listed_as),
        category=reading.category(name, page.word("category"), default_category),
        tags=tags,
        scope="personal" if is_private or kind == "user" else "project",
        state=_STATES.get(page.word("status").lower(), "active"),
    )
    unknown = sorted(page.values.keys() - _KNOWN_KEYS)
    if unknown:
        reading.note_loss(name, f"ox has no field for {', '.join(unknown[:10])}.")
    version = Version("0", fields, at=reading.time(name, page.word(*DATE_KEYS)), author=author_of(page))
    aliases = front_matter.words(page.values.get("aliases"))
    return Item(name, (version,), names=(*names, page.word("name"), *aliases, fields.title))
