"""The formats that can be imported. A new one is a module with `recognises` and `read`, and a row here."""

from contextlib import suppress
from typing import Protocol

from core.errors import BadInput
from flows.imports import bullets, claude, json_file, markdown, memorise, mulch, wadachi
from flows.imports.reading import Reading, Remark
from flows.imports.source import Source


class Format(Protocol):
    def recognises(self, source: Source) -> bool: ...
    def read(self, source: Source) -> Reading: ...


# Tried in this order, the most specific first.
FORMATS: dict[str, Format] = {
    "mulch": mulch,
    "json": json_file,
    "wadachi": wadachi,
    "memorise": memorise,
    "claude": claude,
    "markdown": markdown,
    "list": bullets,
}


# Each line of such a file would pass for an item of a list.
_OTHER_KINDS = (
    ".csv", ".tsv", ".yaml", ".yml", ".toml", ".ini", ".xml", ".html", ".htm", ".rtf", ".rst", ".adoc", ".org",
    ".vtt", ".srt", ".sql", ".py", ".js", ".ts", ".sh", ".pdf", ".docx", ".xlsx", ".zip",
)  # fmt: skip
_SOURCES_HINT = "Name a wadachi, Memorise, mulch or Claude Code store, an export, Markdown or a list."


def recognise(source: Source) -> str:
    if source.single and source.name.lower().endswith(_OTHER_KINDS):
        hint = f"{_SOURCES_HINT} `--format list` takes each line as a memory."
        raise BadInput(f"{source.name} is of an unknown kind, which ox does not import.", hint)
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
    return BadInput(f"ox finds no memories in {source.name}.", _SOURCES_HINT)
