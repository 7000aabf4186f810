"""Claude Code's auto-memory: one project's `memory` folder, or a folder above several."""

import re
from dataclasses import replace

from flows.imports import bullets, markdown
from flows.imports.reading import Reading
from flows.imports.source import Source

_NOTE_PATH = re.compile(r"(?P<folder>(?:(?:.*/)?projects/)?(?P<project>(?:-|[A-Za-z]--)[^/]*)/memory/).+")


def _folders(source: Source) -> dict[str, str]:
    """Maps each memory folder to its project's slug, which is empty if the source is that one project's folder."""
    found = {match["folder"]: match["project"] for match in map(_NOTE_PATH.fullmatch, source.notes) if match}
    indexed = [folder for folder in ("", "memory/") if f"{folder}MEMORY.md" in source.files]
    return found or dict.fromkeys(indexed[:1], "")


def recognises(source: Source) -> bool:
    return not source.single and bool(_folders(source))


def read(source: Source) -> Reading:
    reading = Reading()
    notes = [name for name in source.notes if not markdown.is_index(name)]
    folders = _folders(source) or {"": ""}
    for folder, project in folders.items():
        titles = _read_index(reading, source, folder)
        for name in (note for note in notes if note.startswith(folder)):
            with reading.skipping(name):
                for item in markdown.items(reading, source, name, titles.get(name, "")):
                    versions = tuple(replace(each, author="Claude Code", agent="claude") for each in item.versions)
                    reading.items.append(replace(item, versions=versions, project=project))
    return reading


def _read_index(reading: Reading, source: Source, folder: str) -> dict[str, str]:
    """Returns the title that MEMORY.md gives each file. Its other lines are skipped: they may be private."""
    index = f"{folder}MEMORY.md"
    if index not in source.files:
        return {}
    titles = {}
    with reading.skipping(index):
        for number, entry in bullets.entries(source.note(index)):
            where = f"{index}:{number}"
            link = bullets.INDEX_LINE.search(entry)
            name = folder + link[2].removeprefix("./") if link else ""
            if not link:
                reading.skip(where, "It is a loose note in the index. Name that file to import it.")
            elif name not in source.files:
                reading.skip(where, "The file that this line names is missing.")
            else:
                titles[name] = link[1]
    return titles
