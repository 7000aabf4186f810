"""Finds discussions. The folders are the truth: INDEX.json only describes them, and no path in it is followed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from core import formats, ids, json_values
from core.errors import BadInput, OxError
from core.json_values import Record, trimmed
from core.repo.checkout import Checkout
from core.repo.snapshot import Snapshot
from core.search import records
from core.workspace.workspace import Workspace
from teamctx.discussions import folding
from teamctx.discussions.discussion import FOLDER, METADATA, Discussion
from teamctx.discussions.source import SOURCE

INDEX = f"{FOLDER}/INDEX.json"
_NOT_AN_ARRAY = f"{INDEX}: it is not a JSON array"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ID = re.compile(rf"(?:rec_|cnv_)?({_UUID}|[0-9a-f]{{8}})|sageox://cnv_({_UUID})(?:[/#]\S*)?")
_USAGE_CODES = ("invalid_id", "invalid_selector", "usage_error")
_TYPES = dict.fromkeys(("recording_id", "title", "created_at", "human_summary"), str) | {"participants": [str]}


class Failure(OxError):
    """An error with one of the codes of `ox conversation`."""

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.code = code
        self.exit_status = 2 if code in _USAGE_CODES else 1


class Summary(NamedTuple):
    """Enough of a discussion to filter and sort it without reading its folder."""

    time: str
    id: str
    folder: str
    digest: str


def index(snapshot: Snapshot) -> list[Any]:
    """The rows of INDEX.json."""
    data = snapshot.read(INDEX)
    rows = [] if data is None else json_values.loads(data)
    if not isinstance(rows, list):
        hint = f"Mend it in {snapshot.checkout.path}, or delete it (the folders are found without it), then `ox sync`."
        raise Failure("read_error", f"{_NOT_AN_ARRAY}.", hint)
    return rows


@lru_cache(1)  # `ox ui` would parse it again for each page
def _rows_by_name(checkout: Checkout, commit: str | None) -> dict[str, Record]:
    """Each row under its folder's name, or its recording's id if it names no folder."""
    rows = {trimmed(row, "folder") or trimmed(row, "recording_id"): row for row in index(Snapshot(checkout, commit))}
    rows.pop("", None)
    return rows


def _open(snapshot: Snapshot, folder: str) -> Discussion:
    return Discussion(folder, lambda name: snapshot.shown(f"{FOLDER}/{folder}/{name}"))


def load(snapshot: Snapshot, folders: Iterable[str]) -> list[Discussion]:
    """The discussions in these folders, each with its row. A name that is no folder is skipped."""
    rows = _rows_by_name(snapshot.checkout, snapshot.commit)
    found = [_open(snapshot, folder) for folder in folders if snapshot.names(f"{FOLDER}/{folder}")]
    for each in found:
        each.row = rows.get(each.folder) or rows.get(trimmed(each.metadata, "recording_id"), {})
    return found


def every(snapshot: Snapshot) -> list[Discussion]:
    """Reads them all. The newest comes first."""
    return sorted(load(snapshot, snapshot.names(FOLDER)), key=lambda each: (each.time, each.id), reverse=True)


@lru_cache(1)
def summaries(here: Workspace, commit: str | None) -> list[Summary]:
    """The distinct discussions, newest first, from the search index and INDEX.json, whose rows outrank it."""
    snapshot = Snapshot(here.checkout("team"), commit)
    rows = _rows_by_name(snapshot.checkout, commit)
    with records.opened(here, SOURCE, "team") as searcher:
        briefs = records.briefs(searcher, records.Query("discussion"), ["folder", "digest"])
    found = {}
    for brief in briefs:
        folder, digest = brief.details
        row = rows.get(folder) or rows.get(brief.id, {})
        time = brief.time
        if row.get("recorded_at", time) != time:
            time = json_values.time(row, "recorded_at") or time
        found[folder] = Summary(time, trimmed(row, "recording_id") or brief.id, folder, digest)
    # A folder with only a transcript is not indexed, and copies of one transcript have to be compared.
    copies = Counter(each.digest for each in found.values())
    found = {folder: each for folder, each in found.items() if not each.digest or copies[each.digest] == 1}
    for each in distinct(load(snapshot, (folder for folder in snapshot.names(FOLDER) if folder not in found))):
        found[each.folder] = Summary(each.time, each.id, each.folder, each.digest)
    return sorted(found.values(), reverse=True)


def candidates(here: Workspace, snapshot: Snapshot, typed: str) -> list[Discussion]:
    """The few discussions that `find` has to choose from."""
    typed = typed.strip()
    uuid = _uuid_in(typed)
    with records.opened(here, SOURCE, "team") as searcher:
        hits = records.by_id(searcher, "discussion", uuid or typed)
    folders = {typed, *(hit.document.details["folder"] for hit in hits)}
    for name, row in _rows_by_name(snapshot.checkout, snapshot.commit).items():
        identifier = str(row.get("recording_id"))
        if identifier == typed or (uuid and uuid in identifier.lower()):
            folders.add(name)
    return load(snapshot, sorted(name for name in folders if name and "/" not in name and "\0" not in name))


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


def _uuid_in(typed: str) -> str:
    """The UUID, or the eight digits, in an id or a citation. Empty if it is neither."""
    found = _ID.fullmatch(typed.strip().lower())
    return (found[1] or found[2]) if found else ""


def find(discussions: Sequence[Discussion], typed: str) -> Discussion:
    """By id, the last eight digits of it, a citation or its folder's name."""
    for each in discussions:
        if typed.strip() in (each.id, each.folder):
            return each
    uuid = _uuid_in(typed)
    if not uuid:
        hint = "Give a cnv_… or rec_… id, or a sageox:// citation. `ox conversation list` shows them."
        raise Failure("invalid_id", f"{typed[:100]!r} is not a discussion's id.", hint)
    try:
        return ids.pick(discussions, uuid, lambda each: each.uuid, "discussion", "ox conversation list")
    except BadInput as error:
        raise Failure("not_indexed", error.message, f"{error.hint} `ox sync` fetches new ones.") from None


def malformed(snapshot: Snapshot) -> Iterator[str]:
    try:
        for number, row in enumerate(index(snapshot), 1):
            if not (trimmed(row, "folder") or trimmed(row, "recording_id")):
                yield f"{INDEX}: row {number} names no folder and no recording"
    except Failure:
        yield _NOT_AN_ARRAY
    for discussion in (_open(snapshot, folder) for folder in snapshot.names(FOLDER)):
        yield from map(discussion.path, _faults(discussion))


def _faults(discussion: Discussion) -> Iterator[str]:
    folded = discussion.distillation
    yield from folded.faults[:3]
    if folded.failure.endswith(formats.NEWER):
        return
    for name in (METADATA, "summary.json"):
        data = discussion.read(name)
        why = formats.fault(json_values.load(data), _TYPES) if data else ""
        if why:
            yield f"{name}: {why}"
    for atom in folded.shown():
        if not atom["text"]:
            yield f"{folding.BASE}: the atom {atom['id'][:60]} has no text"
