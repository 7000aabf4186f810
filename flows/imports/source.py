"""What is being imported, as files by name: a folder, a tar archive or one file.

Readers reach files only through this listing, so no link and no path in a database leads outside the source.
"""

import gzip
import io
import os
import re
import tarfile
import unicodedata
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from core import strings, text
from core.errors import BadInput

LARGEST = 512 * 2**20
LARGEST_NOTE = 2**20
MOST_FILES = 200_000
DATABASE_FILES = ("brain.db", "brain.db-wal")  # wadachi's
_NOTE_ENDINGS = (".md", ".markdown", ".mdc")
_MULCH_FILE = re.compile(r"(?:\A|/)(?:expertise|archive)/[^/]+\.jsonl\Z")
_AGENT_FOLDERS = (".cursor", ".claude", ".github")
_TOO_LARGE_HINT = "Name the folder that holds the memories, or import it in parts."


@dataclass(frozen=True)
class Source:
    name: str
    files: Mapping[str, Path | bytes | None]  # None for a link or a device, which is never opened
    single: bool = False
    folder: str = ""  # where its files lie, from the root of their repository, so the same in every clone
    folder_name: str = ""  # the last part of that folder's path on disk

    @property
    def notes(self) -> list[str]:
        return sorted(name for name in self.files if name.lower().endswith(_NOTE_ENDINGS))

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


def normalise_path(name: str) -> str:
    """Spells a relative path the same way, whichever system wrote it."""
    name = strings.encodable(name)
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")


def of_path(path: Path) -> Source:
    if path.is_dir():
        return _placed(_of_folder(path), path.resolve())
    source = of_bytes(path.name, text.read_bytes(path, LARGEST))
    return _placed(source, path.parent.resolve()) if source.single else source


def _placed(source: Source, folder: Path) -> Source:
    """Outside a repository, the root is the folder that holds an agent's own, such as `.cursor`."""
    above = (folder, *folder.parents)
    roots = [each for each in above if os.path.lexists(each / ".git")]
    roots += [each.parent for each in above if each.name in _AGENT_FOLDERS]
    parts = folder.relative_to(roots[0]).parts if roots else ()
    return replace(source, folder=normalise_path("/".join(parts)), folder_name=folder.name)


def of_bytes(name: str, data: bytes) -> Source:
    """One file, such as an upload."""
    if data.startswith(b"\x1f\x8b") or data[257:263] in (b"ustar\0", b"ustar "):
        return _of_archive(name, data)
    if data.startswith(b"SQLite format 3\0"):
        raise BadInput(f"{name} is a database, and the texts are in the files beside it.", "Name its folder.")
    return Source(normalise_path(name), {normalise_path(name): data}, single=True)


def _is_hidden(part: str) -> bool:
    return part.startswith(".") or part == "node_modules"


def _is_wanted(name: str) -> bool:
    is_database = name.rpartition("/")[2] in DATABASE_FILES
    return name.lower().endswith(_NOTE_ENDINGS) or is_database or bool(_MULCH_FILE.search(name))


def _of_folder(root: Path) -> Source:
    files: dict[str, Path | None] = {}
    waiting = [(str(root), "")]
    root_name = root.resolve().name
    seen = 0
    while waiting:
        folder, prefix = waiting.pop()
        try:
            entries = [each for each in os.scandir(folder) if not _is_hidden(each.name)]
        except OSError as error:
            raise BadInput(f"{folder} cannot be read: {error.strerror}.", "Check its permissions.") from None
        seen += len(entries)
        if seen > MOST_FILES:
            raise BadInput(f"{root} holds more than {MOST_FILES:,} files.", _TOO_LARGE_HINT)
        for entry in entries:
            name = prefix + normalise_path(entry.name)
            if entry.is_dir(follow_symlinks=False):
                waiting.append((entry.path, name + "/"))
            elif _is_wanted(f"{root_name}/{name}") or (entry.is_symlink() and os.path.isdir(entry.path)):
                files[name] = Path(entry.path) if entry.is_file(follow_symlinks=False) else None
    return Source(root_name, files)


def _of_archive(name: str, data: bytes) -> Source:
    """Reads the archive in memory. Nothing is unpacked, so no member's path can lead anywhere on disk."""
    files: dict[str, bytes | None] = {}
    try:
        if data.startswith(b"\x1f\x8b"):
            # Measure it as a stream first, so that a small file that unpacks without end costs no memory.
            with gzip.open(io.BytesIO(data)) as stream:
                if stream.seek(LARGEST + 1) > LARGEST:
                    raise BadInput(f"{name} unpacks to more than {LARGEST:,} bytes.", _TOO_LARGE_HINT)
        with tarfile.open(fileobj=io.BytesIO(data), mode="r|*") as archive:
            for number, member in enumerate(archive):
                if number >= MOST_FILES:
                    raise BadInput(f"{name} holds more than {MOST_FILES:,} files.", _TOO_LARGE_HINT)
                inner = normalise_path(member.name)
                if member.isdir() or not _is_wanted(inner) or _is_hidden(inner.rpartition("/")[2]):
                    continue
                is_safe = member.isreg() and not member.issparse() and {"", ".."}.isdisjoint(inner.split("/"))
                content = archive.extractfile(member) if is_safe else None
                files[inner] = content.read() if content else None
    except (tarfile.TarError, OSError, EOFError, ValueError, RecursionError, zlib.error):
        raise BadInput(f"{name} is not a whole tar archive.", "Export it again, or name the unpacked folder.") from None
    return Source(name, files)
