"""The files of one commit. Readers use this and not the work tree, so no link can lead them outside."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from core.errors import OxError
from core.repo import lfs
from core.repo.checkout import Checkout
from core.repo.history import Entry

if TYPE_CHECKING:
    import pygit2

_KEPT_FOLDERS = 16


def blob(checkout: Checkout, identifier: str) -> bytes:
    import pygit2

    try:
        return checkout.repository[identifier].read_raw()
    except (KeyError, OSError, pygit2.GitError):
        raise OxError(f"An object is missing or damaged in {checkout.path}.", "Run `ox doctor --fix`.") from None


def content(checkout: Checkout, entry: Entry | None) -> bytes | None:
    """An entry's bytes: a link's target, or the commit id of a submodule."""
    if entry is None:
        return None
    return entry.id.encode() + b"\n" if entry.mode == "160000" else blob(checkout, entry.id)


class Snapshot:
    def __init__(self, checkout: Checkout, commit: str | None) -> None:
        self.checkout = checkout
        self.commit = commit
        self._folders: dict[str, pygit2.Object | None] = {}

    @classmethod
    def of(cls, checkout: Checkout) -> "Snapshot":
        """The branch as it stands. A checkout that does not exist yet is empty."""
        return cls(checkout, checkout.head() if checkout.exists else None)

    def _find(self, path: str) -> "pygit2.Object | None":
        if self.commit is None:
            return None
        import pygit2

        if not path:
            return self.checkout.repository[self.commit].peel(pygit2.Tree)
        folder, _, name = path.rstrip("/").rpartition("/")
        # libgit2 would parse a large folder again for each file in it, so the last few are kept.
        parent = self._folders.pop(folder) if folder in self._folders else self._find(folder)
        self._folders[folder] = parent
        if len(self._folders) > _KEPT_FOLDERS:
            del self._folders[next(iter(self._folders))]
        try:
            return parent[name] if isinstance(parent, pygit2.Tree) else None
        except (KeyError, ValueError):
            return None

    def entry(self, path: str) -> Entry | None:
        found = self._find(path)
        return None if found is None or found.type_str == "tree" else _entry(found)

    def read(self, path: str) -> bytes | None:
        """A regular file's bytes, or None when there is no such file."""
        entry = self.entry(path)
        return blob(self.checkout, entry.id) if entry and entry.is_file else None

    def shown(self, path: str) -> bytes | None:
        """As `read`, but an LFS pointer gives the content that was fetched for it, or None. Not for editing."""
        return lfs.content(str(self.checkout.path), self.read(path))

    def _children(self, folder: str) -> "list[pygit2.Object]":
        import pygit2

        found = self._find(folder)
        return list(found) if isinstance(found, pygit2.Tree) else []

    def names(self, folder: str) -> list[str]:
        """What a folder holds directly, files and folders alike."""
        return [str(child.name) for child in self._children(folder)] if self.commit else []

    def walk(self, folder: str = "") -> Iterator[tuple[str, Entry]]:
        """Every regular file at or below a folder, in git's order."""
        for child in self._children(folder) if self.commit else ():
            path = f"{folder}/{child.name}".lstrip("/")
            if child.type_str == "tree":
                yield from self.walk(path)
            elif (entry := _entry(child)).is_file:
                yield path, entry

    def files(self, folder: str = "") -> Iterator[tuple[str, bytes]]:
        return ((path, blob(self.checkout, entry.id)) for path, entry in self.walk(folder))


def _entry(found: "pygit2.Object") -> Entry:
    return Entry(f"{found.filemode or 0:06o}", str(found.id))
