"""Files that stayed behind when another program moved the branch, as an interrupted pull leaves them.

They look like hand edits, and committing them would revert what was pulled. The branch's reflog shows such a move.
"""

import os
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from core.repo import git, history, worktree
from core.repo.checkout import Checkout
from core.repo.history import Entry

_TAIL_BYTES = 8192
_MOVE = re.compile(rb"(?m)^([0-9a-f]{40}) ([0-9a-f]{40}) [^\t\n]* (\d+) [-+]\d+\t?(.*)$")
_FILES_FIRST = (b"pull", b"merge", b"rebase", b"cherry-pick", b"revert", b"am")  # git moves the branch last


class Stale(NamedTuple):
    was: Entry | None  # the version that the file on disk is, or was edited from
    found: Entry | None
    wanted: Entry | None


class _Move(NamedTuple):
    old: str
    new: str
    time: float
    message: bytes


def find(checkout: Checkout) -> dict[str, Stale]:
    """Starts no process unless someone else has moved the branch since ox last did."""
    moves = _moves(checkout)
    pulls = [move for move in moves if not move.message.startswith(b"commit")]
    if not pulls:
        return {}
    versions = _pulled_versions(checkout, moves)
    tree = worktree.WorkTree(checkout)
    on_disk = {path: tree.entry(path) for path in filter(worktree.is_safe, versions)}
    behind = {}
    for path, found in on_disk.items():
        *older, wanted = versions[path]
        if found != worktree.OTHER and not _is_same(found, wanted):
            behind[path] = Stale(next((each for each in older if _is_same(each, found)), older[0]), found, wanted)
    untouched = {path for path in behind if _changed_at(checkout, path) <= pulls[-1].time}
    # With no file untouched since, the files may have followed and been edited then, as after `git reset --hard`.
    has_followed = len(behind) < len(on_disk) or all(move.message.startswith(_FILES_FIRST) for move in pulls)
    if has_followed and not untouched:
        return {}
    return {path: each for path, each in behind.items() if path in untouched or _is_nearer_the_old(tree, path, each)}


def _moves(checkout: Checkout) -> list[_Move]:
    """Those since ox's last, the oldest first."""
    log = checkout.git_dir / "logs" / checkout.ref
    head = checkout.head()
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - _TAIL_BYTES))
            logged = [
                _Move(old.decode(), new.decode(), int(at), why) for old, new, at, why in _MOVE.findall(file.read())
            ]
        if not (logged and head):
            return []
        logged[-1] = logged[-1]._replace(time=log.stat().st_mtime)  # finer than the entry's whole seconds
        if logged[-1].new != head:  # a program that keeps no reflog
            logged.append(_Move(logged[-1].new, head, (checkout.git_dir / checkout.ref).stat().st_mtime, b""))
    except FileNotFoundError:
        return []
    moves: list[_Move] = []
    for move in reversed(logged):
        if move.message == b"ox" or not all(checkout.resolve(f"{each}^{{commit}}") for each in move[:2]):
            break
        moves.insert(0, move)
    return moves


def _pulled_versions(checkout: Checkout, moves: list[_Move]) -> dict[str, list[Entry | None]]:
    """For each path that came in: the versions that it went through, with the branch's last."""
    versions: dict[str, list[Entry | None]] = defaultdict(list)
    for move in moves:
        fork = history.fork_point(checkout, move.old, [move.new])
        # What a person has committed since, or has reset backwards to keep in the files, is theirs to decide.
        own_tip = move.new if move.message.startswith(b"commit") else move.old
        for path in history.difference(checkout, fork, own_tip):
            versions.pop(path, None)
        if own_tip == move.old:
            for path, change in history.difference(checkout, fork, move.new).items():
                versions[path] += change
    return versions


def _is_same(one: Entry | None, other: Entry | None) -> bool:
    return (one and one.id) == (other and other.id)


def _changed_at(checkout: Checkout, path: str) -> float:
    """For a file that is not there, the nearest folder that is tells when it could last have been deleted."""
    place = checkout.path / path
    return next(each for each in (place, *place.parents) if os.path.lexists(each)).lstat().st_ctime


def _is_nearer_the_old(tree: worktree.WorkTree, path: str, file: Stale) -> bool:
    if file.found is None:
        return file.was is None
    now = Counter(tree.read(path).splitlines())

    def distance(entry: Entry | None) -> int:
        data = git.run(tree.checkout.path, "cat-file", "blob", entry.id) if entry and entry.is_file else b""
        then = Counter(data.splitlines())
        return (now - then).total() + (then - now).total()

    return distance(file.was) < distance(file.wanted)
