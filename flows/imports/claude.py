"""Claude Code's auto-memory: one project's `memory` folder, or a folder above several."""

import re
from dataclasses import replace

from flows.imports import bullets, markdown
from flows.imports.reading import Reading, Remark
from flows.imports.source import Source

_BELOW = re.compile(r"((?:(?:.*/)?projects/)?((?:-|[A-Za-z]--)[^/]*)/memory/).+")


def _folders(source: Source) -> dict[str, str]:
    """Each memory folder, with its project's slug."""
    found = {each[1]: each[2] for each in map(_BELOW.fullmatch, source.notes) if each}
    inside = [folder for folder in ("", "memory/") if f"{folder}MEMORY.md" in source.files]
    return found or dict.fromkeys(inside[:1], "")


def recognises(source: Source) -> bool:
    return not source.single and bool(_folders(source))


def read(source: Source) -> Reading:
    reading, notes = Reading(), source.notes
    for folder, project in (_folders(source) or {"": ""}).items():
        titles = _index(reading, source, folder)
        for name in (each for each in notes if each.startswith(folder) and not markdown.is_index(each)):
            with reading.skipping(name):
                item = markdown.item(reading, name, source.note(name), titles.get(name, ""))
                versions = tuple(replace(each, author="Claude Code", agent="claude") for each in item.versions)
                reading.items.append(replace(item, versions=versions, project=project))
    return reading


def _index(reading: Reading, source: Source, folder: str) -> dict[str, str]:
    """The title that the index gives each file. Its other lines have no type, so they may be private."""
    titles, index = {}, f"{folder}MEMORY.md"
    with reading.skipping(index):
        for number, entry in bullets.entries(source.note(index)) if index in source.files else ():
            where, found = f"{index}:{number}", bullets.INDEX_LINE.search(entry)
            if not found:
                reading.skipped.append(Remark(where, "It is a loose note in the index. Name that file to import it."))
            elif (name := folder + found[2].removeprefix("./")) in source.files:
                titles[name] = found[1]
            else:
                reading.skipped.append(Remark(where, "The file that this line names is missing."))
    return titles
