"""Finds discussions. The folders are the truth: INDEX.json only describes them, and no path in it is followed."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from core import ids, json_values, text
from core.errors import BadInput, OxError
from core.repo.snapshot import Snapshot
from teamctx.discussions.discussion import FOLDER, METADATA, Discussion

INDEX = f"{FOLDER}/INDEX.json"
_NOT_AN_ARRAY = f"{INDEX}: it is not a JSON array"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ID = re.compile(rf"(?:rec_|cnv_)?({_UUID}|[0-9a-f]{{8}})|sageox://cnv_({_UUID})(?:[/#]\S*)?")
_USAGE = ("invalid_id", "invalid_selector", "usage_error")


class Failure(OxError):
    """An error with one of the codes of `ox conversation`."""

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.code, self.exit_status = code, 2 if code in _USAGE else 1


def _rows(data: bytes | None) -> Any:
    return [] if data is None else json_values.loads(text.leniently(data))


def index(snapshot: Snapshot) -> list[Any]:
    if not isinstance(rows := _rows(snapshot.read(INDEX)), list):
        hint = f"Mend it in {snapshot.checkout.path}, or delete it (the folders are found without it), then `ox sync`."
        raise Failure("read_error", f"{_NOT_AN_ARRAY}.", hint)
    return rows


def _folders(snapshot: Snapshot) -> Iterator[Discussion]:
    def read(folder: str, name: str) -> bytes | None:
        return snapshot.read(f"{FOLDER}/{folder}/{name}")

    for name in snapshot.names(FOLDER):
        if snapshot.entry(f"{FOLDER}/{name}") is None:
            yield Discussion(name, partial(read, name))


def every(snapshot: Snapshot) -> list[Discussion]:
    """Newest first."""
    rows = map(json_values.table, index(snapshot))
    named = {
        json_values.trimmed(row.get("folder")) or json_values.trimmed(row.get("recording_id")): row for row in rows
    }
    named.pop("", None)
    found = list(_folders(snapshot))
    for each in found:
        each.row = named.get(each.folder) or named.get(json_values.trimmed(each.metadata.get("recording_id")), {})
    return sorted(found, key=lambda each: (each.time, each.id), reverse=True)


def distinct(discussions: Sequence[Discussion]) -> list[Discussion]:
    """Of one transcript that two people imported at once, the copies that have atoms, or else the first."""
    copies: dict[str, list[Discussion]] = {}
    for each in discussions:
        copies.setdefault(each.digest or each.folder, []).append(each)
    kept: set[Discussion] = set()
    for group in copies.values():
        worked_on = [each for each in group if len(group) == 1 or each.distillation.atoms]
        kept.update(worked_on or [min(group, key=lambda each: each.id)])
    return [each for each in discussions if each in kept]


def find(discussions: Sequence[Discussion], typed: str) -> Discussion:
    """By id, the last eight digits of it, a citation or its folder's name."""
    if exact := next((each for each in discussions if typed.strip() in (each.id, each.folder)), None):
        return exact
    if not (named := _ID.fullmatch(typed.strip().lower())):
        hint = "Give a cnv_… or rec_… id, or a sageox:// citation. `ox conversation list` shows them."
        raise Failure("invalid_id", f"{typed[:100]!r} is not a discussion's id.", hint)
    try:
        return ids.pick(discussions, named[1] or named[2], lambda each: each.uuid, "discussion", "ox conversation list")
    except BadInput as error:
        raise Failure("not_indexed", error.message, f"{error.hint} `ox sync` fetches new ones.") from None


def malformed(snapshot: Snapshot) -> Iterator[str]:
    if not isinstance(rows := _rows(snapshot.read(INDEX)), list):
        yield _NOT_AN_ARRAY
    for number, row in enumerate(map(json_values.table, json_values.items(rows)), 1):
        if not json_values.strings([row.get("folder"), row.get("recording_id")]):
            yield f"{INDEX}: row {number} names no folder and no recording"
    for each in _folders(snapshot):
        for name in (METADATA, "summary.json"):
            if (data := each.read(name)) and not isinstance(json_values.loads(text.leniently(data)), dict):
                yield each.path(f"{name}: it is not a JSON object")
        yield from map(each.path, filter(None, (each.distillation.failure, *each.distillation.skipped[:3])))
