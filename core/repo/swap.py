"""Moves the branch, the index and the work tree from one commit to another, as if in one step.

The journal comes first and goes last, and every writer settles a leftover one before anything else. Without
it, a half-updated work tree would be taken for hand edits, and would revert the teammates' work for everyone.
All of this runs under the write lock.
"""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from core import durable
from core.errors import OxError
from core.repo import git, history, pending, snapshot, worktree
from core.repo.checkout import BASE_REF, Checkout
from core.repo.history import Change

_FLUSHED_SINGLY = 64  # beyond this many files, one flush of everything is quicker
_STAGED_AT_ONCE = 25_000  # bounds the memory that a first clone takes


def _journal(checkout: Checkout) -> Path:
    return checkout.own / "journal.json"


def interrupted(checkout: Checkout) -> bool:
    return _journal(checkout).exists()


def swap(
    checkout: Checkout,
    old: str | None,
    new: str | None,
    *,
    changes: Mapping[str, Change] | None = None,
    blobs: Mapping[str, bytes] | None = None,
    refs: Mapping[str, str | None] | None = None,
    done: Sequence[str] = (),
) -> None:
    """`refs` move with the branch, and the pending writes named in `done` are cleared with it.

    `changes` and `blobs` only save work, where the caller has them already.
    """
    journal = {"old": old, "new": new, "refs": dict(refs or {}), "done": list(done)}
    durable.write_json(_journal(checkout), journal)
    put_in_place(checkout, history.difference(checkout, old, new) if changes is None else changes, blobs)
    checkout.set_refs({**(refs or {}), checkout.ref: new})
    pending.clear(checkout, done)
    _close(checkout)


def _close(checkout: Checkout) -> None:
    _journal(checkout).unlink()
    durable.flush(checkout.own)


def read_journal(checkout: Checkout) -> dict[str, Any] | None:
    """Raises where it cannot be carried out: nothing else tells a half-updated work tree from hand edits."""
    try:
        stored = json.loads(_journal(checkout).read_bytes())
        journal = {name: stored[name] for name in ("old", "new", "refs", "done")}
        for commit in filter(None, (journal["old"], journal["new"], *journal["refs"].values())):
            git.run(checkout.path, "cat-file", "-e", f"{commit}^{{tree}}")
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError, git.GitFailed):
        message = f"{checkout.path} is damaged: an interrupted update cannot be finished."
        raise OxError(message, "Run `ox doctor --fix`.") from None
    return journal


def revive_branch(checkout: Checkout) -> None:
    """Puts back a branch that has vanished. Starting anew would pass every file off as this person's edit."""
    if (checkout.git_dir / checkout.ref).exists() or interrupted(checkout) or checkout.head():
        return
    log = checkout.git_dir / "logs" / checkout.ref
    tips = re.findall(r"(?m)^[0-9a-f]{40} (?!0{40})([0-9a-f]{40}) ", log.read_text("latin-1")) if log.exists() else []
    if tip := tips[-1] if tips else checkout.resolve(BASE_REF):
        checkout.set_refs({checkout.ref: tip})


def settle(checkout: Checkout) -> None:
    """Finishes a swap that was interrupted."""
    journal = read_journal(checkout)
    if journal is None:
        revive_branch(checkout)
        return
    old = journal["old"]
    new = journal["new"]
    head = checkout.head()
    if head in (old, new):
        swap(checkout, old, new, refs=journal["refs"], done=journal["done"])
        return
    # A person committed since. Their branch stands, so what the swap had written is taken back.
    now = snapshot.Snapshot(checkout, head)
    tree = worktree.WorkTree(checkout)
    back = {
        path: Change(change.new, now.entry(path))
        for path, change in history.difference(checkout, old, new).items()
        if worktree.is_safe(path) and tree.holds(path, change.new)
    }
    put_in_place(checkout, back)
    _close(checkout)


def put_in_place(checkout: Checkout, changes: Mapping[str, Change], blobs: Mapping[str, bytes] | None = None) -> None:
    """Makes the files and the index hold each change's new side. It is harmless to repeat."""
    tree = worktree.WorkTree(checkout)
    wanted = {path: change.new for path, change in changes.items() if worktree.is_safe(path)}
    singly = len(wanted) <= _FLUSHED_SINGLY
    for path in sorted(wanted, key=lambda path: wanted[path] is not None):
        old, new = changes[path]
        found = tree.entry(path)
        if found == new:
            continue
        if found == worktree.OTHER and not new:
            continue  # a folder has taken the file's place already
        if found and not any(entry and entry.id == found.id for entry in (old, new)):
            tree.rescue(path)
        if new is None:
            tree.remove(path)
        elif new.mode == history.SUBMODULE:
            tree.remove(path)
            tree.make_folder(path)
        else:
            data = blobs[new.id] if blobs and new.id in blobs else snapshot.blob(checkout, new.id)
            tree.write(path, data, new.mode, flush=singly)
    if not singly:
        _flush_all(checkout.path)
    paths = sorted(wanted, key=lambda path: wanted[path] is not None)
    for start in range(0, len(paths), _STAGED_AT_ONCE):
        tree.stage({path: wanted[path] for path in paths[start : start + _STAGED_AT_ONCE]})
    _restore_case_twins(checkout, [path for path, entry in wanted.items() if entry is None])
    if not singly:
        git.attempt(checkout.path, "write-tree")  # lets `git status` skip the folders that match the commit


def _restore_case_twins(checkout: Checkout, removed: list[str]) -> None:
    """Where the disk ignores letter case, removing one of two such names takes both. That must not pass for an edit."""
    if not (removed and (checkout.path / ".GIT").exists()):
        return
    gone = set(map(worktree.folded, removed))
    missing = git.run(checkout.path, "ls-files", "-z", "--deleted").split(b"\0")[:-1]
    twins = b"".join(path + b"\0" for path in missing if worktree.folded(os.fsdecode(path)) in gone)
    git.run(checkout.path, "checkout-index", "-z", "--stdin", stdin=twins)


def _flush_all(folder: Path) -> None:
    import ctypes

    syncfs = getattr(ctypes.CDLL(None), "syncfs", None)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        if syncfs is None or syncfs(descriptor) != 0:
            os.sync()
            durable.force(descriptor)
    finally:
        os.close(descriptor)
