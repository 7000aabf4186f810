"""A conflict left for a person, as a folder of files.

    conflict.json                 the path, who wrote each side, and why each tier refused
    base, remote, local           the three versions; a missing file means that it was not there
    resolution-<id>.json          a person's decision, naming the resolutions that it replaces
    resolution-<id>.version       the version that they chose

A parked conflict is committed under `.ox/conflicts/`. One from an aborted sync has the same files under
`.git/ox/aborted/`, on this machine only.
"""

import json
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from core import durable
from core.repo.checkout import Checkout
from core.repo.snapshot import Snapshot
from merge.versions import Versions

FOLDER = ".ox/conflicts"
_RESOLUTION = re.compile(r"resolution-(.+)\.json")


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
        return len({resolution.chosen for resolution in self.resolutions}) != 1

    @property
    def why(self) -> str:
        if self.resolutions and self.is_open:
            return f"resolved in different ways by {' and '.join(each.by for each in self.resolutions)}"
        return self.reason


def _encoded(fields: dict[str, Any]) -> bytes:
    return json.dumps({"schema_version": 1, **fields}, indent=2).encode() + b"\n"


def files(conflict: Conflict, versions: Versions) -> dict[str, bytes]:
    fields = {k: v for k, v in asdict(conflict).items() if k not in ("parked", "resolutions")}
    sides = {"base": versions.base, "remote": versions.remote, "local": versions.local}
    return {"conflict.json": _encoded(fields)} | {name: data for name, data in sides.items() if data is not None}


def resolution_files(resolution: Resolution, chosen: bytes | None) -> dict[str, bytes]:
    version = {} if chosen is None else {f"resolution-{resolution.id}.version": chosen}
    return version | {f"resolution-{resolution.id}.json": _encoded(asdict(resolution))}


@dataclass(frozen=True)
class Folder:
    """A conflict, and the way to its files."""

    conflict: Conflict
    read: Callable[[str], bytes | None]

    def versions(self) -> Versions:
        return Versions(self.conflict.path, self.read("base"), self.read("remote"), self.read("local"))

    def chosen(self, resolution: Resolution) -> bytes | None:
        return self.read(f"resolution-{resolution.id}.version")


_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


def parse_resolution(name: str, data: bytes | None) -> Resolution | None:
    try:
        found, fields = _RESOLUTION.fullmatch(name), json.loads(data or b"")
        by, at, how = (str(fields[key]) for key in ("by", "at", "how"))
        chosen, onto, result = (str(fields[key]) if fields[key] else None for key in ("chosen", "onto", "result"))
        replaces = [str(each) for each in fields["replaces"]]
        return Resolution(found[1], by, at, how, chosen, onto, result, replaces) if found else None
    except _MALFORMED:
        return None


def _load(name: str, names: Iterable[str], read: Callable[[str], bytes | None], parked: bool) -> Folder | None:
    every = [r for each in sorted(names) if _RESOLUTION.fullmatch(each) and (r := parse_resolution(each, read(each)))]
    replaced = {older for resolution in every for older in resolution.replaces}
    try:
        fields = json.loads(read("conflict.json") or b"")
        remote, local = (Writer(str(fields[s]["name"]), str(fields[s]["time"])) for s in ("remote", "local"))
        conflict = Conflict(
            id=name,
            path=str(fields["path"]),
            reason=str(fields["reason"]),
            since=str(fields["since"]),
            refusals={str(tier): str(reason) for tier, reason in fields["refusals"].items()},
            remote=remote,
            local=local,
            plain_files=bool(fields.get("plain_files", True)),
            parked=parked,
            resolutions=[each for each in every if each.id not in replaced],
        )
    except _MALFORMED:
        return None
    return Folder(conflict, read)


def parked(snapshot: Snapshot, name: str) -> Folder | None:
    """None when the record is malformed."""
    folder = f"{FOLDER}/{name}"
    return _load(name, snapshot.names(folder), lambda file: snapshot.read(f"{folder}/{file}"), parked=True)


def _aborted_root(checkout: Checkout) -> Path:
    return checkout.own / "aborted"


def aborted(checkout: Checkout, name: str) -> Folder | None:
    folder = _aborted_root(checkout) / name

    def read(file: str) -> bytes | None:
        return (folder / file).read_bytes() if (folder / file).is_file() else None

    return _load(name, (path.name for path in folder.glob("*")), read, parked=False)


def all_aborted(checkout: Checkout) -> list[Folder]:
    names = sorted(path.name for path in _aborted_root(checkout).glob("*"))
    return [folder for name in names if (folder := aborted(checkout, name))]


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


def every(checkout: Checkout) -> list[Folder]:
    """Open and resolved ones alike, oldest first."""
    snapshot = Snapshot.of(checkout)
    there = snapshot.commit and (checkout.path / FOLDER).exists()
    names = snapshot.names(FOLDER) if there else []
    return [folder for name in names if (folder := parked(snapshot, name))] + all_aborted(checkout)


def still_open(checkout: Checkout) -> list[Conflict]:
    return [folder.conflict for folder in every(checkout) if folder.conflict.is_open]
