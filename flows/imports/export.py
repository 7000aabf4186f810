"""Curated memories as one JSON document that loses nothing, or as Markdown notes that Obsidian opens."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from core import durable, ids
from core.errors import BadInput, OxError
from core.workspace.workspace import Workspace
from flows.imports import links, ox_export
from flows.imports.importer import check_scope
from teamctx.memories import files, lookup
from teamctx.memories.model import GONE, PROSE, SCOPES, Memory, slug_of

FORMATS = ("json", "markdown")
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d|")  # on Windows, and the empty name
_LONGEST_NAME = 120  # bytes


def in_scopes(here: Workspace, scopes: Collection[str] = SCOPES) -> list[Memory]:
    """Returns the memories that this project sees in those scopes, deleted and moved ones included."""
    for scope in scopes:
        check_scope(scope)
    ours = ("", here.key, *here.identities)
    every = (each.memory for each in lookup.every(here))
    return [each for each in every if each.now.scope in scopes and each.now.project in ours]


def as_json(memories: Sequence[Memory]) -> bytes:
    listed = [
        {
            "id": memory.id,
            "title": memory.now.heading,
            "state": memory.now.state,
            "versions": [{"id": each.id, "fields": files.as_data(each)} for each in memory.versions],
        }
        for memory in memories
    ]
    personal = any(each.now.scope == "personal" for each in memories)
    document = {ox_export.MARK: ox_export.SCHEMA, "includes_personal": personal, "memories": listed}
    return json.dumps(document, indent=2, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def as_markdown(memories: Sequence[Memory]) -> dict[str, bytes]:
    """Returns each memory as it is now, by its path in the export."""
    living = [each for each in memories if each.now.state not in GONE]
    # Of several with one name, an active one gets the plain file name, just as links in ox lead to it.
    living.sort(key=lambda each: (each.now.state != "active", each.id))
    names = _file_names(living)
    link_to_file = _file_linker(living, names)
    notes = {}
    for memory in living:
        prose: dict[str, Any] = {name: memory.said(name) for name in PROSE}
        extra = {**memory.now.extra, ox_export.ID: memory.id, "aliases": [memory.now.heading]}
        fields = links.rewritten(replace(memory.now, extra=extra, **prose), link_to_file)
        folder = "personal/" if fields.scope == "personal" else ""
        notes[f"{folder}{names[memory.id]}.md"] = files.encode(replace(memory.heads[-1], fields=fields, replaces=()))
    return notes


def _file_names(memories: Sequence[Memory]) -> dict[str, str]:
    """Names each memory's file. Names are valid and distinct even where a file system ignores case and Unicode form."""
    names, taken = {}, set()
    for memory in memories:
        slug = slug_of(unicodedata.normalize("NFKC", memory.now.slug or memory.now.heading))
        slug = slug.encode()[:_LONGEST_NAME].decode(errors="ignore")
        name = slug
        for ending in (ids.short(memory.id), memory.id):
            if name in taken or _RESERVED.fullmatch(name):
                name = f"{slug or 'memory'}-{slug_of(ending)}"
        taken.add(name)
        names[memory.id] = name
    return names


def _file_linker(memories: Sequence[Memory], names: dict[str, str]) -> Callable[[str, str], tuple[str, str] | None]:
    """Returns a function that points a link at a file: Obsidian follows file names, where ox follows ids and slugs."""
    known: dict[str, str] = {}
    for each in reversed(memories):
        known |= dict.fromkeys((slug_of(each.now.heading), each.now.slug, ids.short(each.id), each.id), names[each.id])

    @cache
    def link_to_file(target: str, label: str) -> tuple[str, str] | None:
        name = known.get(slug_of(target) or target)
        part = target.lower()
        if name is None and re.fullmatch(r"[0-9a-f-]{4,35}", part):
            found = [file for each, file in names.items() if each.startswith(part) or each.endswith(part)]
            name = found[0] if len(found) == 1 else None
        return (name, label) if name else None

    return link_to_file


def write(memories: Sequence[Memory], form: str, path: Path, *, force: bool = False) -> None:
    """With `force`, replaces files of the same names. Other files are never deleted."""
    if form not in FORMATS:
        raise BadInput(f"{form[:40]!r} is not a format that ox exports.", f"Choose from {', '.join(FORMATS)}.")
    try:
        if path.exists():
            _check_existing(path, form, force)
        if form == "json":
            durable.write(path, as_json(memories))
        else:
            _write_notes(as_markdown(memories), path)
    except OSError as error:
        raise OxError(f"{path} cannot be written: {error.strerror}.", "Check the path and its permissions.") from None


def _check_existing(path: Path, form: str, force: bool) -> None:
    if form == "json" and not path.is_file():
        raise BadInput(f"{path} is not a file, which a JSON export needs.", "Give another path.")
    if form == "markdown" and not path.is_dir():
        raise BadInput(f"{path} is not a folder, which a Markdown export needs.", "Give another path.")
    if not force and (any(path.iterdir()) if path.is_dir() else path.stat().st_size):
        raise BadInput(f"{path} exists, and is not empty.", "Give another path, or write over it with --force.")


def _write_notes(notes: dict[str, bytes], path: Path) -> None:
    if not any(name.startswith("personal/") for name in notes) and any(path.glob("personal/*.md")):
        raise BadInput(
            f"{path / 'personal'} holds personal notes, which would stay in an export that seems to have none.",
            "Nothing was written. Remove that folder, or give another path.",
        )
    path.mkdir(parents=True, exist_ok=True)
    for name, content in notes.items():
        file = path / name
        file.parent.mkdir(exist_ok=True, mode=0o700)
        file.unlink(missing_ok=True)  # so that a link in its place is not written through
        file.write_bytes(content)
