"""Runs the ladder on one file outside a sync, under this project's rules."""

import posixpath
from dataclasses import replace

from core.errors import BadInput
from core.repo import worktree
from core.repo.checkout import BASE_REF
from core.repo.snapshot import Snapshot
from core.workspace import workspace
from flows.sync import llm_tier, rules
from merge import ladder
from merge.ladder import Decision, Step
from merge.versions import Merged, Refused, Versions


def inside(typed: str) -> str:
    """A path as git spells it, so that `data/../MEMORY.md` gets the rules of MEMORY.md."""
    path = posixpath.normpath(typed)
    if not worktree.is_safe(path):
        raise BadInput(f"{typed!r} is not a path inside a repository.", "Give one such as --path data/limits.json.")
    return path


def decide(versions: Versions, kind: str, linked: bool) -> Decision:
    """`linked` says that a version was read through a symbolic link, which no model is shown."""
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
