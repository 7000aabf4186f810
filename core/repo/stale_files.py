"""Files that stayed behind when another program moved the branch, as an interrupted pull leaves them.

They look like hand edits, and committing them would revert what was pulled. The branch's reflog shows such a move.
"""

import os
import re
from typing import NamedTuple

from core.repo import git, history, worktree
from core.repo.checkout import Checkout
from core.repo.history import Change, Entry

_TAIL_BYTES = 8192
_MOVE = re.compile(rb"(?m)^([0-9a-f]{40}) ([0-9a-f]{40}) [^\t\n]*\t?(.*)$")
_FROM_THE_FILES = (b"ox", b"commit", b"clone")  # moves that leave the branch where the files are
_FILES_FIRST = (b"pull", b"merge", b"rebase", b"cherry-pick", b"revert", b"am")  # git moves the branch last


class Stale(NamedTuple):
    was: Entry | None  # the version that the file on disk is, or was edited from
    found: Entry | None
    wanted: Entry | None


class _Moves(NamedTuple):
    origins: list[str]  # where the branch stood before each, the oldest first
    time: float  # of the last
    moved_files_first: bool


def find(checkout: Checkout) -> dict[str, Stale]:
    """Starts no process unless someone else has moved the branch since ox last did."""
    head = checkout.head()
    moves = _moves(checkout, head) if head else None
    if not moves:
        return {}
    # Only what came in counts. A person who resets the branch backwards means to keep the files.
    pulled = [history.difference(checkout, history.fork_point(checkout, each, [head]), head) for each in moves.origins]
    changes: dict[str, Change] = {path: change for each in reversed(pulled) for path, change in each.items()}
    tree = worktree.WorkTree(checkout)
    behind = {path: tree.entry(path) for path in filter(worktree.is_safe, changes)}
    behind = {path: found for path, found in behind.items() if not _is_same(found, changes[path].new)}
    unstaged = set() if moves.moved_files_first or not behind else _not_in_the_index(checkout, moves.origins[0])
    stale = {}
    for path, found in behind.items():
        if found != worktree.OTHER and (path in unstaged or _changed_at(checkout, path) <= moves.time):
            known = [each[path].old for each in pulled if path in each]
            was = next((each for each in known if _is_same(each, found)), known[0])
            stale[path] = Stale(was, found, changes[path].new)
    return stale


def _is_same(one: Entry | None, other: Entry | None) -> bool:
    return (one and one.id) == (other and other.id)


def _moves(checkout: Checkout, head: str) -> _Moves | None:
    """The moves since the branch and the files last agreed."""
    log = checkout.git_dir / "logs" / checkout.ref
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - _TAIL_BYTES))
            entries = _MOVE.findall(file.read())
        time = log.stat().st_mtime
        if entries and entries[-1][1].decode() != head:  # a program that keeps no reflog
            entries.append((entries[-1][1], head.encode(), b""))
            time = (checkout.git_dir / checkout.ref).stat().st_mtime
    except FileNotFoundError:
        return None
    origins: list[str] = []
    moved_files_first = True
    for old, _, message in reversed(entries):
        if message.startswith(_FROM_THE_FILES) or not int(old, 16):
            break
        origins.insert(0, old.decode())
        moved_files_first = moved_files_first and message.startswith(_FILES_FIRST)
    origins = [each for each in origins if checkout.resolve(f"{each}^{{commit}}")]
    return _Moves(origins, time, moved_files_first) if origins else None


def _not_in_the_index(checkout: Checkout, origin: str) -> set[str]:
    """The paths for which the index has not followed the branch, and still holds what `origin` had."""

    def differing(commit: str) -> set[str]:
        listed = git.run(checkout.path, "diff-index", "--cached", "--name-only", "--no-renames", "-z", commit, "--")
        return set(map(os.fsdecode, listed.split(b"\0")))

    return differing(checkout.ref) - differing(origin)


def _changed_at(checkout: Checkout, path: str) -> float:
    """For a file that is not there, the nearest folder that is tells when it could last have been deleted."""
    place = checkout.path / path
    return next(each for each in (place, *place.parents) if os.path.lexists(each)).lstat().st_ctime
