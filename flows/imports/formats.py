"""The formats that can be imported. A new one is a module with `recognises` and `read`, and a row here."""

from contextlib import suppress
from typing import Protocol

from core.errors import BadInput
from flows.imports import bullets, claude, json_file, markdown, memorise, wadachi
from flows.imports.reading import Reading, Remark
from flows.imports.source import Source


class Format(Protocol):
    def recognises(self, source: Source) -> bool: ...
    def read(self, source: Source) -> Reading: ...


# Tried in this order, the most specific first.
FORMATS: dict[str, Format] = {
    "json": json_file,
    "wadachi": wadachi,
    "memorise": memorise,
    "claude": claude,
    "markdown": markdown,
    "list": bullets,
}


def recognise(source: Source) -> str:
    for name, reader in FORMATS.items():
        with suppress(BadInput):  # a later format may be able to read the file
            if reader.recognises(source):
                return name
    raise _no_memories(source)


def read(source: Source, name: str) -> Reading:
    if name not in FORMATS:
        raise BadInput(f"{name[:40]!r} is not a format that ox imports.", f"Choose from {', '.join(FORMATS)}.")
    reading = FORMATS[name].read(source)
    if not (reading.items or reading.skipped or name == "json"):
        raise _no_memories(source)
    reported = {each.source for each in reading.skipped} | set(source.notes)
    links = sorted(path for path, file in source.files.items() if file is None and path not in reported)
    reading.skipped.extend(Remark(path, "It is a link, which ox does not follow.") for path in links)
    return reading


def _no_memories(source: Source) -> BadInput:
    return BadInput(
        f"ox finds no memories in {source.name}.",
        "Name a wadachi, Memorise or Claude Code store, an export, a folder of Markdown or a list.",
    )
