"""Writes that are acknowledged but not yet committed: one flushed file each, under `.git/ox/pending/`."""

import json
import os
import time
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from core import durable
from core.repo.checkout import Checkout
from core.repo.identity import Author


@dataclass(frozen=True)
class Write:
    """A new file, unless `append` or `replaces` says otherwise."""

    path: str
    data: bytes | None  # None deletes
    append: bool = False  # add these lines to whatever the file holds by then
    replaces: bytes | None = None  # the version that was edited; if the file has moved on, the tiers decide
    mode: str | None = None  # git's; by default the file keeps its own


Along = Callable[[list[str]], list[Write]]  # gives what goes into one commit with the new records of these ids


@dataclass(frozen=True)
class Batch:
    """Writes that become one commit."""

    writes: list[Write]
    message: str
    author: Author
    date: str


def _folder(checkout: Checkout) -> Path:
    return checkout.own / "pending"


def _encoded(data: bytes | None) -> str | None:
    return None if data is None else b2a_base64(data, newline=False).decode()


def _decoded(text: str | None) -> bytes | None:
    return None if text is None else a2b_base64(text)


def add(checkout: Checkout, batch: Batch) -> None:
    writes = [
        {**vars(write), "data": _encoded(write.data), "replaces": _encoded(write.replaces)} for write in batch.writes
    ]
    name = f"{time.time_ns():020}-{os.urandom(4).hex()}.json"
    durable.write_json(_folder(checkout) / name, {**vars(batch), "writes": writes, "author": vars(batch.author)})


def names(checkout: Checkout) -> list[str]:
    """Oldest first."""
    try:
        return sorted(name for name in os.listdir(_folder(checkout)) if name.endswith(".json"))
    except FileNotFoundError:
        return []


def raw(checkout: Checkout, name: str) -> bytes:
    return (_folder(checkout) / name).read_bytes()


def read(checkout: Checkout, name: str) -> Batch | None:
    """None when the file is damaged, or was committed a moment ago."""
    try:
        stored = json.loads(raw(checkout, name))
        writes = [
            Write(each["path"], _decoded(each["data"]), each["append"], _decoded(each["replaces"]), each.get("mode"))
            for each in stored["writes"]
        ]
        return Batch(writes, stored["message"], Author(**stored["author"]), stored["date"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None


def clear(checkout: Checkout, done: Iterable[str]) -> None:
    paths = [_folder(checkout) / name for name in done]
    for path in paths:
        path.unlink(missing_ok=True)
    if paths:
        durable.flush(_folder(checkout))
