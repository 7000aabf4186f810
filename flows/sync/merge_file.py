"""Runs the ladder on one file outside a sync, under this project's rules."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core import text
from core.errors import BadInput
from core.repo import worktree
from core.repo.checkout import BASE_REF
from core.repo.snapshot import Snapshot
from core.workspace import locate, workspace
from flows.sync import llm_tier, rules
from merge import ladder, lines
from merge.ladder import Decision, Step
from merge.versions import Merged, Refused, Versions


def merge(typed_files: Sequence[Path], path: str, kind: str) -> Decision:
    """Merges a base, a remote and a local file as if they were at `path` in a repository of that kind."""
    files = [locate.file(typed) for typed in typed_files]
    contents = (None if str(file) == os.devnull else text.read_bytes(file, lines.LARGEST) for file in files)
    linked = any(file.is_symlink() and not str(file).startswith(("/dev/", "/proc/")) for file in files)
    return decide(Versions(path, *contents), kind, linked)


def repository_path(typed: str) -> str:
    """A path as git spells it, so that `data/../MEMORY.md` gets the rules of MEMORY.md."""
    path = posixpath.normpath(typed)
    if not worktree.is_safe(path):
        raise BadInput(f"{typed!r} is not a path inside a repository.", "Give one such as --path data/limits.json.")
    return path


def decide(versions: Versions, kind: str, linked: bool) -> Decision:
    """Runs the ladder. `linked` says that a version was read through a symbolic link, which no model is shown."""
    if versions.base in (versions.remote, versions.local) or versions.remote == versions.local:
        changed = versions.local if versions.base == versions.remote else versions.remote
        return Decision((Step("clean", Merged(changed)),))
    checkout = workspace.current().checkout(kind)
    remote = Snapshot(checkout, checkout.resolve(BASE_REF) or checkout.head()) if checkout.exists else None
    model = llm_tier.tier()
    if model and linked:
        model = _refuse_link
    return ladder.climb(versions, replace(rules.RULES[kind].policy(remote), model=model))


def _refuse_link(_versions: Versions) -> Refused:
    return Refused("it is a symbolic link")
