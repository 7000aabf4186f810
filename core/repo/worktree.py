"""A checkout's files on disk. Nothing here follows a link, and nothing unexpected is overwritten."""

import os
import re
import stat
import unicodedata
from contextlib import suppress
from pathlib import Path

from core import durable
from core.repo import git, history
from core.repo.checkout import Checkout
from core.repo.history import Entry

# `.git` under each spelling that some file system accepts for it.
_GIT_FOLDER = re.compile(r"(?i)(^|[/\\])(\.git|git~1)[. ]*([/\\:]|$)")
_IGNORED_BY_MACOS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
OTHER = Entry("other", "")  # a folder, a link or a device where a file belongs


def is_safe(path: str) -> bool:
    """Whether a path from a tree or a record may be written. One that may not stays in git alone."""
    parts = os.fsencode(path).split(b"/")
    return (
        all(0 < len(part) < 256 and part not in (b".", b"..") for part in parts)
        and sum(map(len, parts)) + len(parts) < 800
        and "\0" not in path
        and not _GIT_FOLDER.search(_IGNORED_BY_MACOS.sub("", path))
    )


def folded(name: str) -> str:
    """Names that a Mac's disk takes for one fold alike."""
    return unicodedata.normalize("NFD", name).casefold()


class WorkTree:
    """One pass over the files, under the lock. It remembers which folders it found to be real."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.root = str(checkout.path)
        self._folders = {""}

    def _mode(self, path: str) -> int:
        try:
            return os.lstat(f"{self.root}/{path}").st_mode
        except (FileNotFoundError, NotADirectoryError):
            return 0

    def _is_folder(self, path: str) -> bool:
        if path not in self._folders:
            if not (self._is_folder(os.path.dirname(path)) and stat.S_ISDIR(self._mode(path))):
                return False
            self._folders.add(path)
        return True

    def mode(self, path: str) -> int:
        """`st_mode`, or 0 when nothing is there that can be reached without following a link."""
        return self._mode(path) if self._is_folder(os.path.dirname(path)) else 0

    def read(self, path: str) -> bytes:
        with open(os.open(f"{self.root}/{path}", os.O_RDONLY | os.O_NOFOLLOW), "rb") as file:
            return file.read()

    def entry(self, path: str) -> Entry | None:
        mode = self.mode(path)
        if not stat.S_ISREG(mode):
            return OTHER if mode else None
        kind = history.EXECUTABLE if mode & stat.S_IXUSR else history.FILE
        return Entry(kind, history.blob_id(self.read(path)))

    def holds(self, path: str, *entries: Entry | None) -> bool:
        """Whether the disk has one of these contents, or nothing at all."""
        found = self.entry(path)
        return found is None or any(entry and entry.id == found.id for entry in entries)

    def write(self, path: str, data: bytes, mode: str, flush: bool) -> None:
        """A link is written as a plain file that holds its target, as `core.symlinks = false` does."""
        self.make_folder(os.path.dirname(path))
        draft = f"{self.root}/.git/ox/incoming"
        with suppress(FileNotFoundError):
            os.unlink(draft)
        permissions = 0o777 if mode == history.EXECUTABLE else 0o666
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, permissions), "wb") as file:
            file.write(data)
            if flush:
                file.flush()
                durable.force(file.fileno())
        os.replace(draft, f"{self.root}/{path}")
        if flush:
            durable.flush(os.path.dirname(f"{self.root}/{path}"))

    def make_folder(self, path: str) -> None:
        if not self._is_folder(path):
            self.make_folder(os.path.dirname(path))
            if self._mode(path):
                self.rescue(path)
            os.mkdir(f"{self.root}/{path}")

    def remove(self, path: str) -> None:
        if mode := self.mode(path):
            (os.rmdir if stat.S_ISDIR(mode) else os.unlink)(f"{self.root}/{path}")
        with suppress(OSError):
            while (path := os.path.dirname(path)) and self._is_folder(path):
                os.rmdir(f"{self.root}/{path}")
                self._folders.discard(path)

    def rescue(self, path: str) -> None:
        """Moves whatever is at `path` out of the way, to where `ox status` reports it."""
        self._folders = {""}
        source = Path(self.root, path)
        if stat.S_ISDIR(self._mode(path)) and not any(source.iterdir()):
            source.rmdir()
            return
        target = _rescued(self.checkout) / os.urandom(6).hex() / path
        target.parent.mkdir(parents=True)
        source.rename(target)

    def stage(self, entries: dict[str, Entry | None]) -> None:
        gone = Entry("0", "0" * 40)
        ordered = sorted(entries.items(), key=lambda item: item[1] is not None)
        lines = b"".join(os.fsencode(f"{' '.join(entry or gone)}\t{path}\0") for path, entry in ordered)
        if lines:
            git.run(self.checkout.path, "update-index", "--add", "--replace", "-z", "--index-info", stdin=lines)


def _rescued(checkout: Checkout) -> Path:
    return checkout.own / "rescued"


def keep_copy(checkout: Checkout, path: str, data: bytes) -> Path:
    """Holds a version on this machine only. Holding it twice makes one copy."""
    target = _rescued(checkout) / history.blob_id(data)[:12] / (path if is_safe(path) else "file")
    durable.write(target, data)
    return target


def rescued(checkout: Checkout) -> list[Path]:
    """Every rescued file that still waits for a person."""
    found = []
    for folder, folders, files in os.walk(_rescued(checkout)):
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        found += [Path(folder, name) for name in files + links]
    return sorted(found)
