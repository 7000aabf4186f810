"""Finds a program by name, such that no repository's content can supply it."""

import os
from collections.abc import Callable


def find(name: str, trusted: Callable[[str], bool] = lambda _folder: True) -> str | None:
    """The first match on PATH. Empty and relative entries, which mean the working folder, are skipped."""
    for folder in os.get_exec_path():
        path = os.path.join(folder, name)
        if os.path.isabs(folder) and os.access(path, os.X_OK) and os.path.isfile(path) and trusted(folder):
            return path
    return None
