"""Conflicts and automatic resolutions, across a project's repositories."""

from dataclasses import dataclass

from core import clock, ids
from core.checkout import Checkout
from core.identity import Author
from flows import workspace
from merge import audit, conflicts
from merge.conflicts import Folder


@dataclass(frozen=True)
class Found:
    checkout: Checkout
    folder: Folder
    author: Author  # who a resolution from this machine would be by


def every(everything: bool) -> list[Found]:
    """Open and resolved ones, oldest first."""
    found = [
        Found(checkout, folder, users[0].author)
        for checkout, users in workspace.repositories(everything)
        for folder in conflicts.every(checkout)
    ]
    return sorted(found, key=lambda each: each.folder.conflict.since)


def find(typed: str) -> Found:
    """By id in any project, or by path where this project has one open conflict there."""
    at_path = [each for each in every(False) if each.folder.conflict.is_open and each.folder.conflict.path == typed]
    if len(at_path) == 1:
        return at_path[0]
    return ids.pick(every(True), typed, lambda each: each.folder.conflict.id, "conflict", "ox conflicts list")


def resolutions(everything: bool) -> list[tuple[Checkout, audit.Resolved]]:
    """Newest first."""
    found = [(checkout, each) for checkout, _ in workspace.repositories(everything) for each in audit.log(checkout)]
    return sorted(found, key=lambda each: clock.parse(each[1].time) or clock.now(), reverse=True)
