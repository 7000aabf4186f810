"""Where a file lies in a project that may be checked out several times. The hooks load this module."""

import os


def relative(path: str, root: str) -> str:
    """The path from `root`, or from the worktree of the same repository that holds it. It may start with `..`."""
    path = os.path.realpath(path)
    top = os.path.dirname(path)
    while top not in (root, "/") and not os.path.exists(f"{top}/.git"):
        top = os.path.dirname(top)
    if top in (root, "/") or not _share_a_repository(top, root):
        top = root
    return os.path.relpath(path, top)


def _share_a_repository(one: str, other: str) -> bool:
    if os.path.isdir(f"{one}/.git") and os.path.isdir(f"{other}/.git"):
        return False
    from pathlib import Path

    from core.workspace.project import git_folder

    return git_folder(Path(one)) == git_folder(Path(other))
