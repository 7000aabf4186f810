"""Conflicts and automatic resolutions, across a project's repositories."""

from collections.abc import Sequence
from dataclasses import dataclass

from core import clock, ids
from core.errors import BadInput
from core.repo.checkout import Checkout
from core.repo.identity import Author
from core.workspace.workspace import Workspace
from flows.sync.rules import RULES
from merge import audit, conflicts, losses, resolve
from merge.conflicts import Folder
from merge.losses import Loss

Repositories = Sequence[tuple[Checkout, Sequence[Workspace]]]


@dataclass(frozen=True)
class Found:
    checkout: Checkout
    folder: Folder
    author: Author  # who a resolution from this machine would be by


@dataclass(frozen=True)
class Logged:
    checkout: Checkout
    resolved: audit.Resolved
    author: Author  # who would bring back what lost


def of_project(here: Workspace) -> Repositories:
    return [(each, [here]) for each in (*here.checkouts(), here.checkout("personal")) if each.exists]


def every(repositories: Repositories, id_part: str = "") -> list[Found]:
    """The open and the resolved conflicts, oldest first."""
    found = []
    for checkout, users in repositories:
        found += [Found(checkout, folder, users[0].author) for folder in conflicts.every(checkout, id_part)]
    return sorted(found, key=lambda each: each.folder.conflict.since)


def still_open(repositories: Repositories) -> list[Found]:
    return [each for each in every(repositories) if each.folder.conflict.is_open]


def by_id(repositories: Repositories, typed: str) -> Found:
    found = every(repositories, id_part=typed.strip().lower())
    return ids.pick(found, typed, lambda each: each.folder.conflict.id, "conflict", "ox conflicts list")


def require_open(found: Found) -> None:
    conflict = found.folder.conflict
    resolve.require_readable(conflict)
    if not conflict.is_open:
        first = conflict.resolutions[0]
        hint = f"To take that back, run `ox conflicts reopen {ids.short(conflict.id)}`."
        raise BadInput(f"{first.by} resolved this conflict {clock.ago(first.at)} ({first.how}).", hint)


def resolutions(repositories: Repositories) -> list[Logged]:
    """The automatic resolutions, newest first."""
    found = [Logged(repo, each, users[0].author) for repo, users in repositories for each in audit.log(repo)]
    return sorted(found, key=lambda each: clock.parse(each.resolved.time) or clock.now(), reverse=True)


def resolution(repositories: Repositories, typed: str) -> Logged:
    return ids.pick(resolutions(repositories), typed, lambda each: each.resolved.id, "resolution", "ox conflicts log")


def with_losses(entries: Sequence[Logged]) -> list[Loss]:
    """What lost in each entry, in the same order. Each repository's history is read once."""
    checkouts = {each.checkout.path: each.checkout for each in entries}
    found = {}
    for path, checkout in checkouts.items():
        own = [each.resolved for each in entries if each.checkout.path == path]
        found[path] = iter(losses.read(checkout, own, RULES[checkout.kind].is_record))
    return [next(found[each.checkout.path]) for each in entries]
