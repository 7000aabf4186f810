"""Rulings: a person's decision that some observations are retracted, or do not contradict each other.

An observation is never rewritten, so a ruling is a new file that names the ids that it acts on.
"""

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from core import clock, formats, ids, json_values
from core.search.document import RETRACTION, Document

if TYPE_CHECKING:
    from core.repo.checkout import Checkout
    from core.repo.identity import Author
    from core.repo.snapshot import Snapshot

FOLDER = "memory/.rulings"
_VERSION = 1


class Ruling(NamedTuple):
    retracts: tuple[str, ...] = ()
    compatible: tuple[str, ...] = ()
    reason: str = ""


def parse(data: bytes) -> Ruling | None:
    """Returns None if it cannot be read. One of a newer format is read if it can be, so that its retractions hold."""
    fields = json_values.load(data)
    if fields is None:
        return None
    retracts = fields.get("retracts", [])
    compatible = fields.get("compatible", [])
    if not _is_id_list(retracts) or not _is_id_list(compatible):
        return None
    return Ruling(tuple(retracts), tuple(compatible), str(fields.get("reason", "")))


def _is_id_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) and each.isprintable() for each in value)


def malformed(snapshot: "Snapshot") -> Iterator[str]:
    for path, data in snapshot.files(FOLDER):
        if formats.is_newer(json_values.at(json_values.load(data), "schema_version"), _VERSION):
            yield f"{path}: {formats.NEWER}"
        elif parse(data) is None:
            yield f"{path}: it is not a ruling"


def record(checkout: "Checkout", ruling: Ruling, author: "Author") -> None:
    from core import secrets
    from core.repo import store
    from core.repo.pending import Write

    secrets.refuse(ruling.reason, "The reason")
    fields = {"schema_version": _VERSION, "by": author.name, "at": clock.stamp(), **ruling._asdict()}
    data = json.dumps(json_values.filled(fields), indent=2).encode() + b"\n"
    verb = "retract" if ruling.retracts else "settle"
    store.save(checkout, [Write(f"{FOLDER}/{ids.new()}.json", data)], f"{verb}: observations\n", author)


def index_rows(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    for name in (parse(files[unit]) or Ruling()).retracts:
        yield Document(id=name, kind=RETRACTION, path=unit, text="")
