"""Finds a program by name, such that no repository's content can supply it."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from core import folders


def find(name: str, trusted: Callable[[str], bool] = lambda _path: True) -> str | None:
    """The first match on PATH. Empty and relative entries, which mean the working folder, are skipped."""
    for folder in os.get_exec_path():
        path = os.path.join(folder, name)
        if os.path.isabs(folder) and os.access(path, os.X_OK) and os.path.isfile(path) and trusted(path):
            return path
    return None


def in_checkout(path: str) -> bool:
    """Whether the path leads into a repository that ox syncs, where any teammate can put a file."""
    return _under(path, folders.data().resolve())


def trusted(program: str) -> bool:
    """Whether both a program and its folder lie outside the working folder, the project and ox's checkouts."""
    return _trusted_folder(os.path.dirname(program)) and _trusted_folder(os.path.dirname(os.path.realpath(program)))


def trusted_path() -> str:
    """A PATH for a program that looks up others, as `#!/usr/bin/env node` does."""
    kept = (folder for folder in os.get_exec_path() if os.path.isabs(folder) and _trusted_folder(folder))
    return os.pathsep.join(dict.fromkeys(kept)) or os.defpath


def _trusted_folder(folder: str) -> bool:
    with suppress(FileNotFoundError):  # a working folder that has gone supplies nothing
        here, home = Path.cwd(), Path.home().resolve()
        projects = (above for above in here.parents if any(os.path.exists(above / m) for m in (".git", ".ox.toml")))
        # HOME and / are no project, even under git: timers start there, and ~/.local/bin lies below both.
        roots = (root for root in (here, *projects) if not home.is_relative_to(root))
        if os.path.realpath(folder) == str(here) or any(_under(folder, root) for root in roots):
            return False
    return not in_checkout(folder)


def _under(path: str, root: Path) -> bool:
    # Every step counts, since a link inside `root` may lead out again, to wherever its author likes.
    return any(Path(os.path.realpath(step)).is_relative_to(root) for step in (Path(path), *Path(path).parents))
