"""Applies an agent's edits to its files, or takes them back. Every change is planned before any is written."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cli.agents.edits import Edit
from core import durable, text
from core.errors import BadInput

MOST_BYTES = 16 << 20  # Claude Code keeps its history beside the user's MCP servers
_MENTIONS_OX = re.compile(r'ox agent|"ox"|mcp_servers\.ox\b|ox[_:]+memory_')
_BYTE_ORDER_MARK = "\ufeff"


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
    for edit in reversed(remove):
        source = edit.removed(source)
    for edit in add:
        source = edit.added(source)
    return source


def _change(path: Path, add: Sequence[Edit], remove: Sequence[Edit]) -> Change:
    data = text.read_bytes(path, MOST_BYTES) if path.exists() else b""
    # `core.text` would not keep the file's encoding, byte order mark and line ends.
    encoding = json.detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data[0] == 0xFF else "-be"
    try:
        source = data.decode(encoding, "surrogateescape")
        body = source.lstrip(_BYTE_ORDER_MARK).removesuffix("\x1a")  # the end-of-file mark of old Windows tools
        edited = _edited(body, add, remove)
    except ValueError as error:
        if not add and not _MENTIONS_OX.search(text.leniently(data)):
            return Change(path, data, data)
        by_hand = f"merge this into it by hand:\n{_edited('', add)}" if add else "remove ox's entries by hand."
        raise BadInput(f"{path} was left as it is: {error}.", f"Mend it and try again, or {by_hand}") from None
    if edited == body:
        return Change(path, data, data)
    if edited.strip() in ("", "{}") and not path.is_symlink():
        return Change(path, data, b"")
    mark = _BYTE_ORDER_MARK if source.startswith(_BYTE_ORDER_MARK) else ""
    return Change(path, data, (mark + edited).encode(encoding, "surrogateescape"))


def apply(changes: Sequence[Change], settings: Path, private: bool) -> None:
    """Writes the changes. Deletes each file that is left empty, and the folders that this empties, up to `settings`.

    With `private`, only the user can read a new file, since the agent may later keep a key in it.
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
    if path.exists():
        mode = path.stat().st_mode & 0o777
        durable.write(path, data, mode)
        path.chmod(mode)  # restores what the umask took away
    else:
        durable.write(path, data, 0o600 if private else 0o666)
