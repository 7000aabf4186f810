"""ox's own exports, as `flows.imports.export` writes them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core.errors import BadInput
from flows.imports.reading import Item, Reading, reason_of
from teamctx.memories import files

MARK = "ox_memories"  # the JSON export's first key
SCHEMA = 1  # that key's value
ID = "ox_id"  # in the front matter of the Markdown export


def _checked_id(value: object) -> str:
    """An id becomes a file name, so only safe characters are allowed."""
    if not isinstance(value, str) or not re.fullmatch(r"[0-9A-Za-z][\w-]{0,99}", value, re.ASCII):
        raise ValueError("an id is missing or malformed")
    return value


def read_export(document: Mapping[str, Any]) -> Reading:
    if document[MARK] != SCHEMA or not isinstance(document.get("memories"), list):
        raise BadInput("This export is damaged, or is from a newer ox.", "Upgrade ox, or export it again.")
    reading = Reading()
    for number, memory in enumerate(document["memories"], 1):
        source = f"memory {number}"
        with reading.skipping(source):
            reading.items.append(_item(source, memory))
    return reading


def _item(source: str, memory: Any) -> Item:
    rows = memory.get("versions") if isinstance(memory, dict) else None
    if not rows or not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise ValueError("it has no list of versions")
    versions, faults = [], {}
    for row in rows:
        name = _checked_id(row.get("id"))
        data = row["fields"] if isinstance(row.get("fields"), dict) else {}
        try:
            versions.append(files.from_data(name, data))
        except ValueError as error:
            versions.append(files.from_data(name, {"replaces": data.get("replaces")}))
            faults[name] = reason_of(error)
    project = versions[-1].fields.project
    return Item(source, tuple(versions), project=project, id=_checked_id(memory.get("id")), exact=True, faults=faults)


def note(name: str, content: str) -> Item:
    version = files.decode("0", content.encode())
    extra = {key: value for key, value in version.fields.extra.items() if key not in (ID, "aliases")}
    fields = replace(version.fields, extra=extra)
    identifier = _checked_id(version.fields.extra.get(ID))
    return Item(name, (replace(version, fields=fields, replaces=()),), project=fields.project, id=identifier)
