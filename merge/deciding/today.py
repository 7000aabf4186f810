"""Reads a conflicted file as it is now, wherever it has been moved to."""

import os
from collections.abc import Callable, Iterable

from core.repo import git, hand_edits, snapshot, store, worktree
from core.repo.checkout import Checkout
from core.repo.snapshot import Snapshot
from merge.conflicts import Folder
from merge.deciding.case import Today
from merge.policy import OWN_FOLDER


def commit_edits(checkout: Checkout, paths: Iterable[str], is_record: Callable[[str], bool]) -> None:
    """Commits the waiting records, and the hand edits of these files."""
    with store.writing(checkout):
        edits = hand_edits.examine(checkout, sorted(set(paths)), is_record)
        if any(change.new is None for change in edits.changes.values()):
            edits = hand_edits.find(checkout, is_record)  # it may have been moved, and then its new name is needed too
        hand_edits.commit(checkout, edits)


class Files:
    """The branch's files, with the hand edits that could be committed. Reading commits nothing."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.head = Snapshot.of(checkout)
        self.tree = worktree.WorkTree(checkout)

    def of(self, folder: Folder) -> Today:
        conflict = folder.conflict
        if conflict.stops_the_sync:
            data = folder.read("remote")
            obstacle = conflict.reason if data is None and not conflict.plain_files else ""
            today = Today(conflict.path, data, conflict.mode("remote"), obstacle)
        else:
            today = self.at(conflict.path)
            if today.data is None and self.head.entry(conflict.path) is None and _was_there(folder):
                today = self.at(self._moved_to(conflict.path) or conflict.path)
        if conflict.plain_files or conflict.modes:
            return today
        return Today(today.path, today.data, today.mode, conflict.reason)  # the first release kept no modes

    def read(self, path: str) -> bytes | None:
        """A regular file's bytes."""
        today = self.at(path)
        return today.data if today.is_file else None

    def at(self, path: str) -> Today:
        entry = self.head.entry(path)
        is_edited = worktree.is_safe(path) and self.tree.entry(path) != entry
        edits = hand_edits.examine(self.checkout, [path] if is_edited else [])
        change = edits.changes.get(path)
        if change and change.new:
            return Today(path, edits.blobs[change.new.id], change.new.mode)
        if entry and not change:
            return Today(path, snapshot.content(self.checkout, entry), entry.mode)
        is_blocked = entry is None and is_taken(self.head, path)
        return Today(path, None, obstacle="a folder, a file or a name like it is in the way" if is_blocked else "")

    def _moved_to(self, path: str) -> str | None:
        """Git's own judgement, so a file that was edited as it was moved is found too."""
        folder = self.checkout.path
        deleter = git.text(folder, "rev-list", "-1", self.head.commit or "HEAD", "--", path)
        tops = [name for name in self.head.names("") if f"{name}/" != OWN_FOLDER]  # a conflict holds copies of its file
        flags = ("-r", "-z", "-M", "--diff-filter=R", "--name-status")
        listed = git.attempt(folder, "diff-tree", *flags, f"{deleter}^", self.head.commit or "HEAD", "--", path, *tops)
        fields = os.fsdecode(listed.stdout).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False)).get(path)


def _was_there(folder: Folder) -> bool:
    return folder.read("remote") is not None or any(each.result for each in folder.conflict.resolutions)


def is_taken(head: Snapshot, path: str) -> bool:
    """Whether a new file there would clash with a file or a folder, on a disk that ignores letter case too."""
    parts = path.split("/")
    for depth, name in enumerate(parts):
        parent = "/".join(parts[:depth])
        alike = {each for each in head.names(parent) if each.casefold() == name.casefold()}
        is_last = depth == len(parts) - 1
        if alike and (alike != {name} or is_last or head.entry("/".join([*parts[:depth], name]))):
            return True
    return False
