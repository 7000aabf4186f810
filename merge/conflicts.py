"""A conflict left for a person, as a folder of files.

    conflict.json                 the path, who wrote each side, and why each tier refused
    base, remote, local           the three versions; a missing file means that it was not there
    resolution-<id>.json          a person's decision, naming the resolutions that it replaces
    resolution-<id>.version       the version that they chose

A parked conflict is committed under `.ox/conflicts/`. One from an aborted sync has the same files under
`.git/ox/aborted/`, on this machine only.
"""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from core import durable, formats, json_values
from core.repo.checkout import Checkout
from core.repo.snapshot import Snapshot
from merge.versions import Versions

FOLDER = ".ox/conflicts"
_SCHEMA_VERSION = 1
_RESOLUTION = re.compile(r"resolution-(.+)\.json")
_MALFORMED = "it has no readable conflict.json"
_PARSE_ERRORS = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Writer:
    name: str = ""
    time: str = ""


@dataclass(frozen=True)
class Resolution:
    id: str
    by: str
    at: str
    how: str
    chosen: str | None  # blob id of the version chosen, relative to the three that were parked
    onto: str | None  # blob id of the file that it was merged onto
    result: str | None
    replaces: list[str]


@dataclass(frozen=True)
class Conflict:
    id: str
    path: str
    reason: str
    since: str
    refusals: dict[str, str]
    remote: Writer
    local: Writer
    plain_files: bool = True  # False for a link, a submodule or a clash of names
    parked: bool = True
    resolutions: list[Resolution] = field(default_factory=list)  # those that nothing replaces

    @property
    def is_open(self) -> bool:
        """True while it has no resolution, or has several that disagree."""
        return len({resolution.chosen for resolution in self.resolutions}) != 1

    @property
    def is_readable(self) -> bool:
        """False for a malformed record or one of a newer format. It can be shown, but not resolved."""
        return self.reason not in (formats.NEWER, _MALFORMED)

    @property
    def why(self) -> str:
        if self.resolutions and self.is_open:
            return f"resolved in different ways by {' and '.join(each.by for each in self.resolutions)}"
        return self.reason


def _encode(fields: dict[str, Any]) -> bytes:
    return json.dumps({"schema_version": _SCHEMA_VERSION, **fields}, indent=2).encode() + b"\n"


def _decode(data: bytes | None) -> dict[str, Any]:
    """A record's fields. Empty unless it is a JSON object."""
    try:
        return {**json.loads(data or b"")}
    except _PARSE_ERRORS:
        return {}


def _is_newer(data: bytes | None) -> bool:
    return formats.is_newer(_decode(data).get("schema_version"), _SCHEMA_VERSION)


def files(conflict: Conflict, versions: Versions) -> dict[str, bytes]:
    fields = {name: value for name, value in asdict(conflict).items() if name not in ("parked", "resolutions")}
    sides = {"base": versions.base, "remote": versions.remote, "local": versions.local}
    return {"conflict.json": _encode(fields)} | {name: data for name, data in sides.items() if data is not None}


def resolution_files(resolution: Resolution, chosen: bytes | None) -> dict[str, bytes]:
    version = {} if chosen is None else {f"resolution-{resolution.id}.version": chosen}
    return version | {f"resolution-{resolution.id}.json": _encode(asdict(resolution))}


@dataclass(frozen=True)
class Folder:
    """A conflict, and a function that reads one of its files by name."""

    conflict: Conflict
    read: Callable[[str], bytes | None]

    def versions(self) -> Versions:
        return Versions(self.conflict.path, self.read("base"), self.read("remote"), self.read("local"))

    def chosen(self, resolution: Resolution) -> bytes | None:
        return self.read(f"resolution-{resolution.id}.version")


def parse_resolution(name: str, data: bytes | None) -> Resolution | None:
    """None when the record is malformed or has a newer format."""
    found = _RESOLUTION.fullmatch(name)
    if not found or _is_newer(data):
        return None
    fields = _decode(data)
    try:
        by, at, how = (str(fields[key]) for key in ("by", "at", "how"))
        chosen, onto, result = (str(fields[key]) if fields[key] else None for key in ("chosen", "onto", "result"))
        return Resolution(found[1], by, at, how, chosen, onto, result, [str(each) for each in fields["replaces"]])
    except _PARSE_ERRORS:
        return None


def _parse(name: str, files: Iterable[str], read: Callable[[str], bytes | None], parked: bool) -> Conflict:
    """A record that cannot be read becomes a conflict whose `reason` says so."""
    record = read("conflict.json")
    fields = _decode(record)
    decisions = {file: read(file) for file in sorted(files) if _RESOLUTION.fullmatch(file)}
    path = json_values.string(fields, "path") or f"{FOLDER}/{name}"
    unreadable = Conflict(name, path, _MALFORMED, str(fields.get("since", "")), {}, Writer(), Writer(), False, parked)
    # A newer resolution may replace or reopen the others, so they say nothing about the conflict's state.
    if any(map(_is_newer, (record, *decisions.values()))):
        return replace(unreadable, reason=formats.NEWER)
    resolutions = list(filter(None, (parse_resolution(file, data) for file, data in decisions.items())))
    replaced = {older for resolution in resolutions for older in resolution.replaces}
    standing = [each for each in resolutions if each.id not in replaced]
    try:
        path, reason, since = (str(fields[key]) for key in ("path", "reason", "since"))
        os.fsencode(path)  # refuses what no file can be called
        refusals = {str(tier): str(why) for tier, why in fields["refusals"].items()}
        remote, local = (Writer(str(fields[side]["name"]), str(fields[side]["time"])) for side in ("remote", "local"))
    except _PARSE_ERRORS:
        return unreadable
    plain_files = bool(fields.get("plain_files", True))
    return Conflict(name, path, reason, since, refusals, remote, local, plain_files, parked, standing)


def _load_parked(snapshot: Snapshot, name: str) -> Folder:
    def read(file: str) -> bytes | None:
        return snapshot.read(f"{FOLDER}/{name}/{file}")

    return Folder(_parse(name, snapshot.names(f"{FOLDER}/{name}"), read, parked=True), read)


def parked(snapshot: Snapshot, name: str) -> Folder | None:
    """None when the record is malformed."""
    folder = _load_parked(snapshot, name)
    return None if folder.conflict.reason == _MALFORMED else folder


def malformed(snapshot: Snapshot) -> Iterator[str]:
    """Yields `path: why` for each record that cannot be read."""
    for name in snapshot.names(FOLDER):
        folder = f"{FOLDER}/{name}"
        if parked(snapshot, name) is None:
            yield f"{folder}: {_MALFORMED}"
        for file in snapshot.names(folder):
            is_resolution = _RESOLUTION.fullmatch(file)
            data = snapshot.read(f"{folder}/{file}") if is_resolution or file == "conflict.json" else None
            if _is_newer(data):
                yield f"{folder}/{file}: {formats.NEWER}"
            elif is_resolution and not parse_resolution(file, data):
                yield f"{folder}/{file}: it is not a resolution"


def _aborted_root(checkout: Checkout) -> Path:
    return checkout.own / "aborted"


def aborted(checkout: Checkout, name: str) -> Folder | None:
    """None when there is no such conflict, or its record is malformed."""
    root = _aborted_root(checkout) / name

    def read(file: str) -> bytes | None:
        return (root / file).read_bytes() if (root / file).is_file() else None

    conflict = _parse(name, (path.name for path in root.glob("*")), read, parked=False)
    return None if conflict.reason == _MALFORMED else Folder(conflict, read)


def all_aborted(checkout: Checkout) -> list[Folder]:
    names = sorted(path.name for path in _aborted_root(checkout).glob("*"))
    return list(filter(None, (aborted(checkout, name) for name in names)))


def store_aborted(checkout: Checkout, name: str, contents: dict[str, bytes]) -> None:
    # A reader takes a record's JSON as the sign that its versions are there, so those go first.
    for file in sorted(contents, key=lambda file: file.endswith(".json")):
        durable.write(_aborted_root(checkout) / name / file, contents[file])


def drop_aborted(checkout: Checkout, keep: Iterable[str] = ()) -> None:
    kept = set(keep)
    for folder in _aborted_root(checkout).glob("*"):
        if folder.name not in kept:
            (folder / "conflict.json").unlink(missing_ok=True)
            shutil.rmtree(folder)


def every(checkout: Checkout, id_part: str = "") -> list[Folder]:
    """The open and the resolved conflicts, oldest first.

    With `id_part`, it reads only the parked ones whose id holds that, and returns malformed ones too.
    """
    snapshot = Snapshot.of(checkout)
    names = snapshot.names(FOLDER) if (checkout.path / FOLDER).exists() else []
    folders = [_load_parked(snapshot, name) for name in names if id_part in name.lower()]
    return [folder for folder in folders if id_part or folder.conflict.reason != _MALFORMED] + all_aborted(checkout)


def still_open(checkout: Checkout) -> list[Conflict]:
    return [folder.conflict for folder in every(checkout) if folder.conflict.is_open]
