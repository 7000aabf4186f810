"""What is being imported, as files by name: a folder, a tar archive or one file.

Readers reach files only through this listing, so no link and no path in a database leads outside the source.
"""

import os
import tarfile
import unicodedata
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from core import text
from core.errors import BadInput

LARGEST, LARGEST_NOTE, MOST_FILES = 512 * 2**20, 2**20, 200_000
_NOTES, _DATABASE = (".md", ".markdown"), ("brain.db", "brain.db-wal")
_SMALLER = "Name the folder that holds the memories, or import it in parts."


@dataclass(frozen=True)
class Source:
    name: str
    files: Mapping[str, Path | bytes | None]  # None for a link or a device, which is never opened
    single: bool = False

    @property
    def notes(self) -> list[str]:
        return sorted(name for name in self.files if name.lower().endswith(_NOTES))

    def data(self, name: str, limit: int = LARGEST) -> bytes:
        file = self.files[name]
        if file is None:
            raise BadInput(f"{name} is a link or a special file, which ox does not follow.", "Import a real copy.")
        if isinstance(file, Path):
            return text.read_bytes(file, limit)
        if len(file) > limit:
            raise BadInput(f"{name} is larger than {limit:,} bytes.", "Split it into smaller parts.")
        return file

    def note(self, name: str) -> str:
        return text.decode(self.data(name, LARGEST_NOTE), name)


def plain(name: str) -> str:
    """One spelling of a relative path, whichever system wrote it."""
    name = name.encode(errors="replace").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")


def at(path: Path) -> Source:
    if path.is_dir():
        return _folder(path)
    return of_bytes(path.name, text.read_bytes(path, LARGEST))


def of_bytes(name: str, data: bytes) -> Source:
    """One file, such as an upload."""
    if data.startswith(b"\x1f\x8b") or data[257:263] in (b"ustar\0", b"ustar "):
        return _archive(name, data)
    if data.startswith(b"SQLite format 3\0"):
        raise BadInput(f"{name} is a database, and the texts are in the files beside it.", "Name its folder.")
    return Source(plain(name), {plain(name): data}, single=True)


def _is_hidden(part: str) -> bool:
    return part.startswith(".") or part == "node_modules"


def _is_wanted(name: str) -> bool:
    return name.lower().endswith(_NOTES) or name.rpartition("/")[2] in _DATABASE


def _folder(root: Path) -> Source:
    files: dict[str, Path | None] = {}
    waiting, seen = [(str(root), "")], 0
    while waiting:
        folder, prefix = waiting.pop()
        try:
            entries = [each for each in os.scandir(folder) if not _is_hidden(each.name)]
        except OSError as error:
            raise BadInput(f"{folder} cannot be read: {error.strerror}.", "Check its mode.") from None
        if (seen := seen + len(entries)) > MOST_FILES:
            raise BadInput(f"{root} holds more than {MOST_FILES:,} files.", _SMALLER)
        for entry in entries:
            name = prefix + plain(entry.name)
            if entry.is_dir(follow_symlinks=False):
                waiting.append((entry.path, name + "/"))
            elif _is_wanted(name) or (entry.is_symlink() and os.path.isdir(entry.path)):
                files[name] = Path(entry.path) if entry.is_file(follow_symlinks=False) else None
    return Source(root.resolve().name, files)


def _archive(name: str, data: bytes) -> Source:
    """Nothing is unpacked to disk, so a member's name is only a name."""
    import gzip
    import io

    files: dict[str, bytes | None] = {}
    try:
        if data.startswith(b"\x1f\x8b"):
            # Counted first and in pieces, so that a small file that unpacks without end costs no memory.
            with gzip.open(io.BytesIO(data)) as stream:
                if stream.seek(LARGEST + 1) > LARGEST:
                    raise BadInput(f"{name} unpacks to more than {LARGEST:,} bytes.", _SMALLER)
        with tarfile.open(fileobj=io.BytesIO(data), mode="r|*") as archive:
            for number, member in enumerate(archive):
                if number >= MOST_FILES:
                    raise BadInput(f"{name} holds more than {MOST_FILES:,} files.", _SMALLER)
                inner = plain(member.name)
                if member.isdir() or not _is_wanted(inner) or _is_hidden(inner.rpartition("/")[2]):
                    continue
                sound = member.isreg() and not member.issparse() and {"", ".."}.isdisjoint(inner.split("/"))
                content = archive.extractfile(member) if sound else None
                files[inner] = content.read() if content else None
    except (tarfile.TarError, OSError, EOFError, ValueError, RecursionError, zlib.error):
        raise BadInput(f"{name} is not a whole tar archive.", "Export it again, or name the unpacked folder.") from None
    return Source(name, files)
