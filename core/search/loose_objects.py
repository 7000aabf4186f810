"""The last few commits' changes, read without git, whose start would take much of a hook's time.

What was just written lies in loose objects, which are plain zlib files. Anything else is left to git.
"""

import re
import zlib
from collections.abc import Iterator

from core.repo import lfs
from core.search.document import Units

_MOST_BYTES = 2**20
_MOST_OBJECTS = 300
_ENTRY = re.compile(rb"(\d+) ([^\0]+)\0(.{20})", re.DOTALL)
_WHOLE_ENTRIES = re.compile(rb"(?:[^\0]++\0.{20})*+", re.DOTALL)
_FOLDER = b"40000"
_FILE = b"100"


class _LeftToGit(Exception):
    """An object is packed or damaged, or there is too much to read."""


def changed_units(checkout: str, units: Units, old: str | None, new: str | None) -> dict[str, dict[str, bytes]] | None:
    """Each unit that differs between two commits, with its regular files now. None when git has to be asked."""
    objects = _Objects(checkout)
    found: dict[str, dict[str, bytes]] = {}
    try:
        root = objects.root(new)
        for path, blob in objects.changes(objects.root(old), root):
            unit = units.unit_of(path)
            if unit and unit not in found:
                files = objects.below(root, unit) if unit.endswith("/") else [(path, blob)]
                contents = {name: objects.read(each) for name, each in files if each and units.unit_of(name)}
                fetched = {name: lfs.content(checkout, data) for name, data in contents.items()}
                found[unit] = {name: data for name, data in fetched.items() if data is not None}
    except _LeftToGit:
        return None
    return found


class _Objects:
    """An empty id stands for what is not there."""

    def __init__(self, checkout: str) -> None:
        self.checkout = checkout
        self.known = {"": b""}

    def read(self, name: str) -> bytes:
        if name not in self.known:
            stream = zlib.decompressobj()
            try:
                with open(f"{self.checkout}/.git/objects/{name[:2]}/{name[2:]}", "rb") as file:
                    data = stream.decompress(file.read(_MOST_BYTES), _MOST_BYTES)
            except (OSError, zlib.error):
                raise _LeftToGit from None
            if not stream.eof or len(self.known) > _MOST_OBJECTS:
                raise _LeftToGit
            self.known[name] = data.partition(b"\0")[2]
        return self.known[name]

    def root(self, commit: str | None) -> str:
        return self.read(commit or "").removeprefix(b"tree ")[:40].decode()

    def changes(self, old: str, new: str, prefix: str = "") -> Iterator[tuple[str, str]]:
        """Each path that differs between two trees, with its blob if it is now a regular file."""
        before, after = _differing_entries(self.read(old), self.read(new))
        for name in sorted(before | after):
            path = prefix + name.decode(errors="replace")
            old_mode, old_id = before.get(name, (b"", ""))
            new_mode, new_id = after.get(name, (b"", ""))
            if _FOLDER in (old_mode, new_mode):
                old_tree = old_id if old_mode == _FOLDER else ""
                new_tree = new_id if new_mode == _FOLDER else ""
                yield from self.changes(old_tree, new_tree, f"{path}/")
            if {old_mode, new_mode} - {_FOLDER, b""}:
                yield path, new_id if new_mode.startswith(_FILE) else ""

    def below(self, tree: str, folder: str) -> list[tuple[str, str]]:
        for name in folder.encode().split(b"/")[:-1]:
            tree = _subtree(self.read(tree), name)
        return list(self.changes("", tree, folder))


_Entries = dict[bytes, tuple[bytes, str]]  # name: mode and id


def _differing_entries(old: bytes, new: bytes) -> tuple[_Entries, _Entries]:
    # New records sort last, so most of a large tree is a common start, which need not be parsed.
    common = 0
    while common < len(old) and old[common : common + 4096] == new[common : common + 4096]:
        common += 4096
    start = _entry_start(old, common)
    before = set(_ENTRY.findall(old, start))
    after = set(_ENTRY.findall(new, start))
    return _by_name(before - after), _by_name(after - before)


def _by_name(entries: set[tuple[bytes, bytes, bytes]]) -> _Entries:
    return {name: (mode, digest.hex()) for mode, name, digest in entries}


def _entry_start(tree: bytes, position: int) -> int:
    """Where the entry that holds this position starts."""
    whole = _WHOLE_ENTRIES.match(tree, 0, position)
    return whole.end() if whole else 0


def _subtree(tree: bytes, name: bytes) -> str:
    for match in re.finditer(re.escape(b"%b %b\0" % (_FOLDER, name)), tree):
        if _entry_start(tree, match.start()) == match.start():
            return tree[match.end() : match.end() + 20].hex()
    return ""
