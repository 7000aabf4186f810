"""The last few commits' changes, read without git, whose start would take much of a hook's time.

What was just written lies in loose objects, which are plain zlib files. Anything else is left to git.
"""

import re
import zlib
from collections.abc import Iterator

from core.repo import lfs
from recall import record_types

_MOST_BYTES, _MOST_OBJECTS = 2**20, 300
_ENTRY = re.compile(rb"(\d+) ([^\0]+)\0(.{20})", re.DOTALL)
_FOLDER, _FILE = b"40000", b"100"


class _LeftToGit(Exception):
    """An object is packed or damaged, or there is too much to read."""


def units(checkout: str, old: str | None, new: str | None) -> dict[str, dict[str, bytes]] | None:
    """Each unit that differs between two commits, with its regular files now. None when git has to be asked."""
    objects = _Objects(checkout)
    try:
        before, after = objects.root(old), objects.root(new)
        found: dict[str, dict[str, bytes]] = {}
        for path, blob in objects.changes(before, after):
            if (unit := record_types.unit_of(path)) and unit not in found:
                files = objects.below(after, unit) if unit.endswith("/") else [(path, blob)]
                read = ((name, objects.read(each)) for name, each in files if each and record_types.unit_of(name))
                found[unit] = {name: data for name, data in read if not lfs.is_pointer(data)}
    except _LeftToGit:
        return None
    return found


class _Objects:
    """An empty id stands for what is not there."""

    def __init__(self, checkout: str) -> None:
        self.checkout, self.left = checkout, _MOST_OBJECTS

    def read(self, name: str) -> bytes:
        stream, self.left = zlib.decompressobj(), self.left - 1
        try:
            with open(f"{self.checkout}/.git/objects/{name[:2]}/{name[2:]}", "rb") as file:
                data = stream.decompress(file.read(_MOST_BYTES), _MOST_BYTES)
        except (OSError, zlib.error):
            raise _LeftToGit from None
        if not stream.eof or self.left < 0:
            raise _LeftToGit
        return data.partition(b"\0")[2]

    def root(self, commit: str | None) -> str:
        return self.read(commit).removeprefix(b"tree ")[:40].decode() if commit else ""

    def entries(self, tree: str) -> set[tuple[bytes, bytes, bytes]]:
        return set(_ENTRY.findall(self.read(tree))) if tree else set()

    def changes(self, old: str, new: str, prefix: str = "") -> Iterator[tuple[str, str]]:
        """Each path that differs, with its blob if it is now a regular file."""
        before, after = self.entries(old), self.entries(new)
        sides = [{name: (mode, id.hex()) for mode, name, id in side} for side in (before - after, after - before)]
        for name in sorted(sides[0] | sides[1]):
            path = prefix + name.decode(errors="replace")
            was, now = (side.get(name, (b"", "")) for side in sides)
            if _FOLDER in (was[0], now[0]):
                earlier, later = (id if mode == _FOLDER else "" for mode, id in (was, now))
                yield from self.changes(earlier, later, f"{path}/")
            if {was[0], now[0]} - {_FOLDER, b""}:
                yield path, now[1] if now[0].startswith(_FILE) else ""

    def below(self, tree: str, folder: str) -> list[tuple[str, str]]:
        for part in folder.encode().split(b"/")[:-1]:
            tree = next((id.hex() for mode, name, id in self.entries(tree) if (mode, name) == (_FOLDER, part)), "")
        return list(self.changes("", tree, folder))
