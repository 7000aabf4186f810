"""A person's word on observations: these are retracted, or these do not contradict each other.

An observation is never rewritten, so a ruling is a new file that names the ids that it acts on.
"""

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from core import clock, text
from core.search.document import RETRACTION, Document

if TYPE_CHECKING:
    from core.repo.checkout import Checkout
    from core.repo.identity import Author
    from core.repo.snapshot import Snapshot

FOLDER = "memory/.rulings"


class Ruling(NamedTuple):
    retracts: tuple[str, ...] = ()
    compatible: tuple[str, ...] = ()
    reason: str = ""


def parse(data: bytes) -> Ruling | None:
    try:
        fields = json.loads(text.leniently(data))
        lists = [fields.get(name, []) for name in ("retracts", "compatible")]
    except (ValueError, AttributeError, RecursionError):
        return None
    if not all(isinstance(each, list) and all(isinstance(i, str) and i.isprintable() for i in each) for each in lists):
        return None
    return Ruling(tuple(lists[0]), tuple(lists[1]), str(fields.get("reason", "")))


def malformed(snapshot: "Snapshot") -> Iterator[str]:
    return (f"{path}: it is not a ruling" for path, data in snapshot.files(FOLDER) if parse(data) is None)


def record(checkout: "Checkout", ruling: Ruling, author: "Author") -> None:
    from uuid6 import uuid7

    from core import secrets
    from core.repo import store
    from core.repo.pending import Write

    secrets.refuse(ruling.reason, "The reason")
    fields = {"schema_version": 1, "by": author.name, "at": clock.stamp(), **ruling._asdict()}
    data = json.dumps({name: value for name, value in fields.items() if value}, indent=2).encode() + b"\n"
    verb = "retract" if ruling.retracts else "settle"
    store.save(checkout, [Write(f"{FOLDER}/{uuid7()}.json", data)], f"{verb}: observations\n", author)


def index_rows(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    for name in (parse(files[unit]) or Ruling()).retracts:
        yield Document(id=name, kind=RETRACTION, path=unit, text="")
