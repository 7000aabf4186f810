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
from teamctx.memories import files, lookup
from teamctx.memories.model import GONE, PROSE, SCOPES, Memory, slug_of

FORMATS = ("json", "markdown")
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d|")  # on Windows, and the empty name
_LONGEST_NAME = 120  # bytes


def chosen(here: Workspace, scopes: Collection[str] = SCOPES) -> list[Memory]:
    """This project's, the team's and the personal ones, with those that were deleted or moved."""
    if unknown := [each for each in scopes if each not in SCOPES]:
        raise BadInput(f"{unknown[0][:40]!r} is no scope of a memory.", f"Choose from {', '.join(SCOPES)}.")
    ours, every = ("", here.key, *here.identities), (each.memory for each in lookup.every(here))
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
    """Each memory as it is now, by its path in the export."""
    # Among namesakes, a current one takes the plain name, as it takes the links in ox.
    living = sorted((m for m in memories if m.now.state not in GONE), key=lambda m: (m.now.state != "active", m.id))
    names = _file_names(living)
    lead, notes = _leader(living, names), {}
    for memory in living:
        now = memory.now
        prose: dict[str, Any] = {name: memory.said(name) for name in PROSE}
        extra = {**now.extra, ox_export.ID: memory.id, "aliases": [now.heading]}
        fields = links.rewritten(replace(now, extra=extra, **prose), lead)
        version = replace(memory.heads[-1], fields=fields, replaces=())
        notes[f"{'personal/' if now.scope == 'personal' else ''}{names[memory.id]}.md"] = files.encode(version)
    return notes


def _file_names(memories: Sequence[Memory]) -> dict[str, str]:
    """Valid and distinct on every file system, those that ignore case and accents' spelling too."""
    names, taken = {}, set()
    for memory in memories:
        slug = slug_of(unicodedata.normalize("NFKC", memory.now.slug or memory.now.heading))
        name = slug = slug.encode()[:_LONGEST_NAME].decode(errors="ignore")
        for ending in (ids.short(memory.id), memory.id):
            if name in taken or _RESERVED.fullmatch(name):
                name = f"{slug or 'memory'}-{slug_of(ending)}"
        taken.add(name)
        names[memory.id] = name
    return names


def _leader(memories: Sequence[Memory], names: dict[str, str]) -> Callable[[str, str], tuple[str, str] | None]:
    """Obsidian follows file names, where ox follows ids and slugs."""
    known: dict[str, str] = {}
    for each in reversed(memories):
        known |= dict.fromkeys((slug_of(each.now.heading), each.now.slug, ids.short(each.id), each.id), names[each.id])

    @cache
    def lead(target: str, label: str) -> tuple[str, str] | None:
        name = known.get(slug_of(target) or target)
        if name is None and re.fullmatch(r"[0-9a-f-]{4,35}", part := target.lower()):
            found = [file for each, file in names.items() if each.startswith(part) or each.endswith(part)]
            name = found[0] if len(found) == 1 else None
        return (name, label) if name else None

    return lead


def write(memories: Sequence[Memory], form: str, path: Path, *, force: bool = False) -> None:
    """With `force` it replaces files of the same names. It never deletes another."""
    if form not in FORMATS:
        raise BadInput(f"{form[:40]!r} is not a format that ox exports.", f"Choose from {', '.join(FORMATS)}.")
    try:
        if path.exists() and not (path.is_file() if form == "json" else path.is_dir()):
            kind = "file" if form == "json" else "folder"
            raise BadInput(f"{path} is not a {kind}, and a {form} export is one.", "Give another path.")
        if path.exists() and not force and (path.stat().st_size if form == "json" else any(path.iterdir())):
            raise BadInput(f"{path} exists, and is not empty.", "Give another path, or write over it with --force.")
        if form == "json":
            durable.write(path, as_json(memories))
            return
        notes = as_markdown(memories)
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
    except OSError as error:
        raise OxError(f"{path} cannot be written: {error.strerror}.", "Check the path and its mode.") from None
