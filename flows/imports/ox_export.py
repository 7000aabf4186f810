"""ox's own exports, as `flows.imports.export` writes them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core.errors import BadInput
from flows.imports.reading import Item, Reading, reason_of
from teamctx.memories import files

MARK, SCHEMA = "ox_memories", 1  # the JSON export's first key, and its value
ID = "ox_id"  # in the front matter of the Markdown export


def _id(value: object) -> str:
    """Ids become file names."""
    if not isinstance(value, str) or not re.fullmatch(r"[0-9A-Za-z][\w-]{0,99}", value, re.ASCII):
        raise ValueError("an id is missing or malformed")
    return value


def read_export(document: Mapping[str, Any]) -> Reading:
    if document[MARK] != SCHEMA or not isinstance(document.get("memories"), list):
        raise BadInput("This export is damaged, or is from a newer ox.", "Upgrade ox, or export it again.")
    reading = Reading()
    for number, memory in enumerate(document["memories"], 1):
        with reading.skipping(source := f"memory {number}"):
            listed = memory.get("versions") if isinstance(memory, dict) else None
            if not listed or not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
                raise ValueError("it has no list of versions")
            versions, faults = [], {}
            for each in listed:
                name, data = _id(each.get("id")), each.get("fields")
                try:
                    versions.append(files.from_data(name, data if isinstance(data, dict) else {}))
                except ValueError as error:
                    versions.append(files.from_data(name, {"replaces": data.get("replaces")}))
                    faults[name] = reason_of(error)
            project = versions[-1].fields.project
            reading.items.append(
                Item(source, tuple(versions), project=project, id=_id(memory.get("id")), exact=True, faults=faults)
            )
    return reading


def note(name: str, content: str) -> Item:
    version = files.decode("0", content.encode())
    extra = {key: value for key, value in version.fields.extra.items() if key not in (ID, "aliases")}
    fields = replace(version.fields, extra=extra)
    identifier = _id(version.fields.extra.get(ID))
    return Item(name, (replace(version, fields=fields, replaces=()),), project=fields.project, id=identifier)
