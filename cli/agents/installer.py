"""Applies an agent's edits to its files, or takes them back. Every file is worked out before any is written."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from cli.agents.edits import Edit
from core import durable, text
from core.errors import BadInput

MOST_BYTES = 1 << 20
_MARK = "\ufeff"


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes
    after: bytes


def plan(edits: Sequence[Edit], *, adding: bool) -> list[Change]:
    """The files that would change."""
    paths = dict.fromkeys(edit.path for edit in edits)
    changes = (_change(path, [edit for edit in edits if edit.path == path], adding) for path in paths)
    return [change for change in changes if change.before != change.after]


def _edited(source: str, edits: Sequence[Edit], adding: bool) -> str:
    if adding:
        return reduce(lambda so_far, edit: edit.added(so_far), edits, source)
    return reduce(lambda so_far, edit: edit.removed(so_far), reversed(edits), source)


def _change(path: Path, edits: Sequence[Edit], adding: bool) -> Change:
    data = text.read_bytes(path, MOST_BYTES) if path.exists() else b""
    # The encoding, its mark and the line ends stay as they are, which `core.text` would not leave them.
    encoding = json.detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data[0] == 0xFF else "-be"
    try:
        source = data.decode(encoding, "surrogateescape")
        body = source.lstrip(_MARK).removesuffix("\x1a")
        edited = _edited(body, edits, adding)
    except ValueError as error:
        if not adding and "ox agent" not in text.leniently(data):
            return Change(path, data, data)
        by_hand = (
            f"merge this into it by hand:\n{_edited('', edits, True)}" if adding else "remove ox's entries by hand."
        )
        raise BadInput(f"{path} was left as it is: {error}.", f"Mend it and try again, or {by_hand}") from None
    if edited == body:
        return Change(path, data, data)
    if edited.strip() in ("", "{}") and not path.is_symlink():
        return Change(path, data, b"")
    return Change(path, data, (_MARK * source.startswith(_MARK) + edited).encode(encoding, "surrogateescape"))


def apply(changes: Sequence[Change], settings: Path) -> None:
    """A file that is left empty goes, and so do the folders that this empties, up to `settings`."""
    for change in changes:
        if change.before and not os.access(change.path, os.W_OK):
            raise BadInput(f"{change.path} is read-only.", "Make it writable and try again. Nothing was changed.")
    for change in changes:
        if change.after:
            _write(change.path.resolve(), change.after)  # through the link, where settings are kept with dotfiles
            continue
        change.path.unlink()
        with suppress(OSError):
            for folder in (each for each in change.path.parents if each.is_relative_to(settings)):
                folder.rmdir()


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = path.stat().st_mode & 0o777 if path.exists() else None
    durable.write(path, data, 0o666 if mode is None else mode)
    if mode is not None:
        path.chmod(mode)  # whatever the umask took away
