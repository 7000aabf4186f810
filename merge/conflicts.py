"""A conflict left for a person, as a folder of files.

    conflict.json                 the path, who wrote each side, and why each tier refused
    base, remote, local           the three versions; a missing file means that it was not there
    resolution-<id>.json          a person's decision, naming the resolutions that it replaces
    resolution-<id>.version       the parked remote version with their text for each clash
    resolution-<id>.before        the file that it went onto, where that was not the parked remote version
    resolution-<id>.after         that file with the decision alone applied, where this is not the `.version`

Taking a decision back is a resolution that replaces itself too. None stands then, so every release sees it as open.

A parked conflict is committed under `.ox/conflicts/`. One from an aborted sync has the same files under
`.git/ox/aborted/`, on this machine only, and under `.git/ox/applied/` once a sync has applied its decision.
"""

import json
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from core import clock, durable, formats, json_values
from core.repo import git, history, worktree
from core.repo.checkout import Checkout
from core.repo.snapshot import Snapshot
from merge.policy import OWN_FOLDER
from merge.versions import Versions

FOLDER = ".ox/conflicts"
_SCHEMA_VERSION = 1
_RESOLUTION = re.compile(r"resolution-(.+)\.json")
_MODES = (history.FILE, history.EXECUTABLE, history.SYMLINK, history.SUBMODULE)
_MALFORMED = "it has no readable conflict.json"
_NOT_STORED = ("parked", "resolutions", "undos", "applied")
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
    why: str = ""
    texts: list[str] | None = None  # for each slot; None where the file was decided whole, and in the first release
    # The first lines of the local side's other changes: those that it brought in, or that stay in if it is an undo.
    brought: list[int] | None = None
    moved_to: str = ""  # the file's path by then, if that was another
    mode_before: str = ""  # if it changed the file's mode
    copy: str = ""  # the path under which it kept the local version
    written: list[str] | None = None  # what it left in each slot, where a later edit makes that differ from `texts`
    kept_edit: bool = False  # an undo left a decided text in place, because someone had edited it

    @property
    def is_undo(self) -> bool:
        return self.id in self.replaces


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
    undos: list[Resolution] = field(default_factory=list)
    modes: dict[str, str] = field(default_factory=dict)  # git's, by version; empty for ordinary files
    clashes: int = 0  # 0 where the record does not say
    applied: bool = False  # it aborted a sync, and a later sync applied its decision

    def side_name(self, side: str) -> str:
        """A side by its author, as in "Ana's". The side is named too where that would not tell them apart."""
        name = (self.remote if side == "remote" else self.local).name
        if name and self.remote.name != self.local.name:
            return f"{name}'s"
        return f"{name}'s {side}" if name else f"the {side}"

    def described(self, how: str) -> str:
        """A resolution's `how` in words."""
        if how in ("remote", "local"):
            name = (self.remote if how == "remote" else self.local).name
            return f"took {name}'s side ({how})" if name else f"took the {how} side"
        return {"both": "kept both", "today": "kept today's text"}.get(how, how)

    def mode(self, version: str) -> str:
        return self.modes.get(version, history.FILE)

    @property
    def stops_the_sync(self) -> bool:
        """True while its remote version has not been pulled."""
        return not (self.parked or self.applied)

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


def last_writer(checkout: Checkout, tip: str | None, path: str, since: str | None = None) -> Writer:
    """Who last changed the path, up to the commit `tip`."""
    if tip is None:
        return Writer()
    limit = [f"^{since}"] if since else []
    found = git.attempt(checkout.path, "rev-list", "-1", "--format=%an%n%at", tip, *limit, "--", path).stdout
    try:
        _, name, seconds = found.decode(errors="replace").split("\n")[:3]
        return Writer(name, clock.stamp(datetime.fromtimestamp(int(seconds), UTC)))
    except (ValueError, OverflowError, OSError):
        return Writer()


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
    fields = {name: value for name, value in asdict(conflict).items() if name not in _NOT_STORED}
    sides = {"base": versions.base, "remote": versions.remote, "local": versions.local}
    return {"conflict.json": _encode(fields)} | {name: data for name, data in sides.items() if data is not None}


def resolution_files(
    resolution: Resolution, chosen: bytes | None, before: bytes | None = None, after: bytes | None = None
) -> dict[str, bytes]:
    contents = {"version": chosen, "before": before, "after": after, "json": _encode(asdict(resolution))}
    return {f"resolution-{resolution.id}.{ending}": data for ending, data in contents.items() if data is not None}


@dataclass(frozen=True)
class Folder:
    """A conflict, and a function that reads one of its files by name."""

    conflict: Conflict
    read: Callable[[str], bytes | None]

    def versions(self) -> Versions:
        return Versions(self.conflict.path, self.read("base"), self.read("remote"), self.read("local"))

    def chosen(self, resolution: Resolution) -> bytes | None:
        return self.read(f"resolution-{resolution.id}.version")

    def before(self, resolution: Resolution) -> bytes | None:
        """The file that a resolution went onto. The first release did not keep it, so the parked one stands in."""
        kept = self.read(f"resolution-{resolution.id}.before")
        return self.read("remote") if kept is None and resolution.onto else kept

    def after(self, resolution: Resolution) -> bytes | None:
        return self.read(f"resolution-{resolution.id}.after")


def parse_resolution(name: str, data: bytes | None) -> Resolution | None:
    """None when the record is malformed or has a newer format."""
    found = _RESOLUTION.fullmatch(name)
    if not found or _is_newer(data):
        return None
    fields = _decode(data)
    try:
        by, at, how = (str(fields[key]) for key in ("by", "at", "how"))
        chosen, onto, result = (str(fields[key]) if fields[key] else None for key in ("chosen", "onto", "result"))
        replaces = [str(each) for each in fields["replaces"]]
    except _PARSE_ERRORS:
        return None
    why, moved_to, mode, copy = (json_values.string(fields, key) for key in ("why", "moved_to", "mode_before", "copy"))
    moved_to, copy = (path if _is_usable(path) else "" for path in (moved_to, copy))
    return Resolution(
        *(found[1], by, at, how, chosen, onto, result, replaces),
        why=why,
        texts=_list_of(str, fields.get("texts")),
        brought=_list_of(int, fields.get("brought")),
        moved_to=moved_to,
        mode_before=mode if mode in _MODES else "",
        copy=copy,
        written=_list_of(str, fields.get("written")),
        kept_edit=fields.get("kept_edit") is True,
    )


def _list_of(kind: type, value: object) -> list[Any] | None:
    return value if isinstance(value, list) and all(isinstance(each, kind) for each in value) else None


def _is_usable(path: str) -> bool:
    try:
        return worktree.is_safe(path) and not path.startswith(OWN_FOLDER)
    except UnicodeError:
        return False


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
    modes, clashes = fields.get("modes"), fields.get("clashes")
    return Conflict(
        *(name, path, reason, since, refusals, remote, local, plain_files, parked, standing),
        undos=[each for each in resolutions if each.is_undo],
        modes={side: mode for side, mode in modes.items() if mode in _MODES} if isinstance(modes, dict) else {},
        clashes=clashes if isinstance(clashes, int) else 0,
    )


def _load_parked(snapshot: Snapshot, name: str, joined_with: Snapshot | None = None) -> Folder:
    def read(file: str) -> bytes | None:
        data = snapshot.read(f"{FOLDER}/{name}/{file}")
        return joined_with.read(f"{FOLDER}/{name}/{file}") if data is None and joined_with else data

    names = {file for each in (snapshot, joined_with) if each for file in each.names(f"{FOLDER}/{name}")}
    return Folder(_parse(name, names, read, parked=True), read)


def parked(snapshot: Snapshot, name: str, joined_with: Snapshot | None = None) -> Folder | None:
    """None when the record is malformed. `joined_with` is a second commit, whose resolutions count too."""
    folder = _load_parked(snapshot, name, joined_with)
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
    return _load_local(_aborted_root(checkout) / name)


def _applied_root(checkout: Checkout) -> Path:
    return checkout.own / "applied"


def _load_local(root: Path) -> Folder | None:
    def read(file: str) -> bytes | None:
        return (root / file).read_bytes() if (root / file).is_file() else None

    conflict = _parse(root.name, (path.name for path in root.glob("*")), read, parked=False)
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


def keep_applied(checkout: Checkout, paths: Collection[str]) -> None:
    """Keeps the decisions that a sync has applied at these paths, so that they can still be taken back."""
    for folder in all_aborted(checkout) if paths else ():
        if folder.conflict.path in paths and not folder.conflict.is_open:
            drop_applied(checkout, folder.conflict.id)
            _applied_root(checkout).mkdir(exist_ok=True)
            (_aborted_root(checkout) / folder.conflict.id).rename(_applied_root(checkout) / folder.conflict.id)


def applied_files(checkout: Checkout, name: str) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in (_applied_root(checkout) / name).glob("[!.]*")}


def drop_applied(checkout: Checkout, name: str) -> None:
    shutil.rmtree(_applied_root(checkout) / name, ignore_errors=True)


def _all_applied(checkout: Checkout) -> list[Folder]:
    folders = filter(None, map(_load_local, sorted(_applied_root(checkout).glob("*"))))
    return [replace(each, conflict=replace(each.conflict, applied=True)) for each in folders]


def every(checkout: Checkout, id_part: str = "") -> list[Folder]:
    """The open and the resolved conflicts, oldest first.

    With `id_part`, it reads only the parked ones whose id holds that, and returns malformed ones too.
    """
    snapshot = Snapshot.of(checkout)
    names = snapshot.names(FOLDER) if (checkout.path / FOLDER).exists() else []
    folders = [_load_parked(snapshot, name) for name in names if id_part in name.lower()]
    found = [folder for folder in folders if id_part or folder.conflict.reason != _MALFORMED] + all_aborted(checkout)
    known = {folder.conflict.id for folder in found}
    return found + [folder for folder in _all_applied(checkout) if folder.conflict.id not in known]


def still_open(checkout: Checkout) -> list[Conflict]:
    return [folder.conflict for folder in every(checkout) if folder.conflict.is_open]
