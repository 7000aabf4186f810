"""Applies an agent's edits to its files, or takes them back. Every file is worked out before any is written."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from cli.agents.edits import Edit
from core import durable, text
from core.errors import BadInput

MOST_BYTES = 16 << 20  # Claude Code keeps its history beside the user's MCP servers
_TRACE = re.compile(r'ox agent|"ox"|mcp_servers\.ox\b|ox[_:]+memory_')
_MARK = "\ufeff"


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes
    after: bytes


def plan(*, add: Sequence[Edit] = (), remove: Sequence[Edit] = ()) -> list[Change]:
    """The files that would change. Removals come first."""
    changes = (
        _change(path, [edit for edit in add if edit.path == path], [edit for edit in remove if edit.path == path])
        for path in dict.fromkeys(edit.path for edit in (*add, *remove))
    )
    return [change for change in changes if change.before != change.after]


def _edited(source: str, add: Sequence[Edit], remove: Sequence[Edit] = ()) -> str:
    source = reduce(lambda so_far, edit: edit.removed(so_far), reversed(remove), source)
    return reduce(lambda so_far, edit: edit.added(so_far), add, source)


def _change(path: Path, add: Sequence[Edit], remove: Sequence[Edit]) -> Change:
    data = text.read_bytes(path, MOST_BYTES) if path.exists() else b""
    # The encoding, its mark and the line ends stay as they are, which `core.text` would not leave them.
    encoding = json.detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data[0] == 0xFF else "-be"
    try:
        source = data.decode(encoding, "surrogateescape")
        body = source.lstrip(_MARK).removesuffix("\x1a")
        edited = _edited(body, add, remove)
    except ValueError as error:
        if not add and not _TRACE.search(text.leniently(data)):
            return Change(path, data, data)
        by_hand = f"merge this into it by hand:\n{_edited('', add)}" if add else "remove ox's entries by hand."
        raise BadInput(f"{path} was left as it is: {error}.", f"Mend it and try again, or {by_hand}") from None
    if edited == body:
        return Change(path, data, data)
    if edited.strip() in ("", "{}") and not path.is_symlink():
        return Change(path, data, b"")
    return Change(path, data, (_MARK * source.startswith(_MARK) + edited).encode(encoding, "surrogateescape"))


def apply(changes: Sequence[Change], settings: Path, private: bool) -> None:
    """A file that is left empty goes, and so do the folders that this empties, up to `settings`.

    A new file is `private` in the user's settings, where the agent may later keep a key.
    """
    for change in changes:
        if change.before and not os.access(change.path, os.W_OK):
            raise BadInput(f"{change.path} is read-only.", "Make it writable and try again. Nothing was changed.")
    for change in changes:
        if change.after:
            _write(change.path.resolve(), change.after, private)  # through the link, for settings kept with dotfiles
            continue
        change.path.unlink()
        with suppress(OSError):
            for folder in (each for each in change.path.parents if each.is_relative_to(settings)):
                folder.rmdir()


def _write(path: Path, data: bytes, private: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = path.stat().st_mode & 0o777 if path.exists() else 0o600 if private else None
    durable.write(path, data, 0o666 if mode is None else mode)
    if mode is not None:
        path.chmod(mode)  # whatever the umask took away
