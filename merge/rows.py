"""JSONL whose rows each have an id of their own."""

import json
from collections.abc import Hashable

from merge.structured import formats

LARGEST = 16 * 2**20
Rows = dict[Hashable, str]  # by id: the row's line


class NotRows(ValueError):
    pass


class RepeatedId(NotRows):
    pass


def is_rows(path: str) -> bool:
    return formats.extension(path) in (".jsonl", ".ndjson")


def read(text: str, *, skip_others: bool = False) -> Rows:
    """A row's text includes the blank lines above it. `skip_others` passes over lines that have no id."""
    rows: Rows = {}
    blank = ""
    for number, line in enumerate(text.split("\n")[:-1], 1):
        if not line.strip():
            blank += line + "\n"
            continue
        name = _id(line)
        if name in rows:
            raise RepeatedId(f"the id {name} is there twice")
        if name:
            rows[name] = f"{blank}{line}\n"
        elif not skip_others:
            raise NotRows(f"line {number} is not an object with an id")
        blank = ""
    return rows


def _id(line: str) -> str | None:
    """As JSON, so that 1 and "1" differ."""
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    name = row.get("id") if isinstance(row, dict) else None
    return None if name in (None, "") else json.dumps(name)[:200]


def failure(base: str, remote: str, local: str, result: str) -> str | None:
    """Names an id that the result has twice, or has though a side deleted it. An event log may repeat its ids."""
    try:
        was, theirs, ours = (read(text, skip_others=True) for text in (base, remote, local))
    except RepeatedId:
        return None
    try:
        now = read(result, skip_others=True)
    except RepeatedId as error:
        return f"in the result, {error}"
    for side, kept in (("remote", theirs), ("local", ours)):
        for name in was:
            if name in now and name not in kept:
                return f"the row {name} would come back, though the {side} side deleted it"
    return None
