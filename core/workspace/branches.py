"""The branches of a project's code. The hooks load this module, so it reads git's plain files where it can."""

import os

from core.workspace import scope

_REMOTE = "refs/remotes/origin/"


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read()).strip()
    except OSError:
        return ""


def git_folders(root: str) -> tuple[str, str]:
    """A worktree's own git folder, and the one that all worktrees share."""
    own = os.path.join(root, ".git")
    if os.path.isfile(own):
        own = os.path.join(root, _read(own).removeprefix("gitdir:").strip())
    return own, os.path.join(own, _read(os.path.join(own, "commondir")))


def _ask_git(root: str, *arguments: str) -> str:
    """For a repository that keeps its refs in a reftable."""
    from core.repo import git

    return os.fsdecode(git.in_project(root, *arguments) or b"").strip()


def _target(root: str, name: str) -> str:
    """The ref that a symbolic one leads to."""
    own, shared = git_folders(root)
    if os.path.isdir(os.path.join(shared, "reftable")):
        return _ask_git(root, "symbolic-ref", "--quiet", name)
    return _read(os.path.join(own if name == "HEAD" else shared, name)).partition("ref: ")[2]


def _commit(root: str, ref: str) -> str:
    _, shared = git_folders(root)
    if os.path.isdir(os.path.join(shared, "reftable")):
        return _ask_git(root, "rev-parse", "--verify", "--quiet", ref)
    return scope.read_ref(shared, ref) or ""


def current(root: str) -> str:
    """Empty outside git, and on a detached HEAD. During a rebase, it is the branch that is being rebased."""
    ref = _target(root, "HEAD") or _read(os.path.join(git_folders(root)[0], "rebase-merge/head-name"))
    return ref.partition("refs/heads/")[2]


def head(root: str) -> str:
    """The checked-out commit. Empty outside git, and before the first commit."""
    own, shared = git_folders(root)
    if os.path.isdir(os.path.join(shared, "reftable")):
        return _commit(root, "HEAD")
    stated = _read(os.path.join(own, "HEAD"))
    if stated.startswith("ref: "):
        return scope.read_ref(shared, stated.removeprefix("ref: ")) or ""
    return stated if stated.isalnum() else ""


def local_tip(root: str, branch: str) -> str:
    return _commit(root, f"refs/heads/{branch}")


def pushed_tip(root: str, branch: str) -> str:
    return _commit(root, _REMOTE + branch)


def tips(root: str, branch: str) -> list[str]:
    """The commits of origin's copy and of the local one, as far as they exist."""
    return list(dict.fromkeys(filter(None, (pushed_tip(root, branch), local_tip(root, branch)))))


def default(root: str) -> str:
    """Origin's HEAD, else `main` or `master`. Empty if there is none of them."""
    names = (_target(root, f"{_REMOTE}HEAD").removeprefix(_REMOTE), "main", "master")
    return next((name for name in names if name and tips(root, name)), "")
