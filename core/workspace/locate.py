"""Finds what a typed path means. Every command tries it from the current folder, then from the project's root."""

import glob
import os
from pathlib import Path

from core.errors import BadInput
from core.workspace import project


def file(typed: str | Path) -> Path:
    """A file or folder to read. One that is in neither place comes back as typed, for the reader's error to name."""
    path = Path(os.path.expanduser(typed))
    if os.path.lexists(path):
        return path
    from_root = project.find_root() / path
    return from_root if os.path.lexists(from_root) else path


def candidates(typed: str, root: Path, folder: Path | None = None) -> list[str]:
    """What a path may mean, spelled from the project's root, in the order to try. None leads out of the project."""
    if "\0" in typed:
        raise BadInput("A path holds a NUL character.", "Check the path.")
    root = root.resolve()
    found = []
    for start in (folder or Path.cwd(), root):
        path = os.path.relpath(os.path.realpath(start / typed), root)
        if path.split(os.sep)[0] != ".." and path not in found:
            found.append(path)
    return found


def in_project(typed: str, root: Path, folder: Path | None = None) -> str:
    """A file, folder or glob as teammates know it: from the project's root.

    One that matches nothing may be a file to come. It counts from the root, unless it starts with `/`, `./` or `../`.
    """
    paths = candidates(typed, root, folder)
    ending = "/" if typed.endswith("/") else ""
    for path in paths:
        if os.path.lexists(root / path) or any(glob.iglob(path, root_dir=root, recursive=True, include_hidden=True)):
            return path + ending
    if paths and typed.startswith(("/", "./", "../")):
        return paths[0] + ending
    return typed
