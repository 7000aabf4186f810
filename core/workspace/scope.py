"""All that one project may recall from: its team context, its ledger and the personal repository."""

import os
from collections.abc import Mapping, Sequence

CODE = "code"  # the kind of the project's own repository, whose docs are searched but which is in no view


class Repo:
    def __init__(self, kind: str, path: str, ref: str, shared: bool = False) -> None:
        self.kind = kind
        self.path = path
        self.ref = ref
        self.shared = shared  # it has a remote

    def head(self) -> str | None:
        return read_ref(os.path.join(self.path, ".git"), self.ref)


def read_ref(git_folder: str, ref: str) -> str | None:
    """From git's files, since starting git would take a good part of a hook's time."""
    for name in (ref, "packed-refs"):
        try:
            with open(os.path.join(git_folder, name), encoding="utf-8", errors="replace") as file:
                rows = [line.split() for line in file]
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            continue
        # A ref's own file has only the id. A row of packed-refs has the id and the ref.
        ids = (row[0] for row in rows if row and row[1:] in ([], [ref]))
        return next((each for each in ids if len(each) in (40, 64)), None)
    return None


class View:
    def __init__(
        self, key: str, root: str, repos: Sequence[Repo], settings: Mapping[str, bool | int | str], author: str = ""
    ) -> None:
        self.key = key
        self.root = root
        self.repos = repos
        self.settings = settings
        self.author = author  # the name of the person who reads, or whose agent does
