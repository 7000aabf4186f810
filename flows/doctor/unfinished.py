"""A rebase or merge that a person left halted, a detached HEAD, or unmerged index entries.

The state is saved under a ref, the person's own commits and edits become pending writes, and the checkout returns
to ox's branch. What git itself had merged is dropped: the next sync merges it again, through the tiers.
"""

import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from core import wording
from core.locks import Busy
from core.repo import blockers, git, history, markers, store, swap, worktree
from core.repo.checkout import Checkout
from core.repo.history import Blobs, Change, Entry
from core.repo.snapshot import Snapshot
from flows.doctor import offers
from flows.doctor.findings import Finding, Site
from flows.doctor.offers import Offer
from merge import rewrites

SAVED_REFS = "refs/ox/saved/"
_STASHES = ("rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH")
_LEFTOVERS = ("sequencer", "REBASE_HEAD", "AUTO_MERGE", "MERGE_MSG", "MERGE_MODE", "MERGE_AUTOSTASH", "BISECT_START")
# The stages of an unmerged file in git's index.
_BASE = 1
_INCOMING = 3


def check(site: Site) -> Iterator[Finding]:
    checkout = site.checkout
    work = blockers.unfinished_work(checkout)
    if not work and _unmerged(checkout):
        work = "a git command left files unmerged"
    if work:
        remedy = "Finish it there, or run `ox doctor --fix`, which keeps your work and returns to ox's branch."
        message = f"In {checkout.path}, {work}. {remedy}"
        yield Finding("unfinished", message, mend=partial(_rescue, checkout), subject=checkout.path)


def _unmerged(checkout: Checkout) -> dict[str, dict[int, Entry]]:
    stages: dict[str, dict[int, Entry]] = {}
    for row in git.run(checkout.path, "ls-files", "--unmerged", "-z").split(b"\0")[:-1]:
        heading, _, path = os.fsdecode(row).partition("\t")
        mode, name, stage = heading.split()
        stages.setdefault(path, {})[int(stage)] = Entry(mode, name)
    return stages


def _rescue(checkout: Checkout) -> str:
    with store.exclusive(checkout):
        if blockers.git_is_running(checkout):
            raise Busy(f"git is still running in {checkout.path}.", "Let it end, then try again.")
        blockers.remove_stale(checkout, blockers.lock_files(checkout))
        swap.revive_branch(checkout)
        head = checkout.resolve("HEAD")
        branch = checkout.head()
        saved = _save(checkout, head, branch)
        checkout.set_refs({SAVED_REFS + saved: saved})
        taken = offers.queue(checkout, list(_own_work(checkout, head, branch, saved)))
        # Delete the operation's files last, so that after a crash the next run still finds it unfinished.
        git.run(checkout.path, "read-tree", "--reset", "-u", branch or history.EMPTY_TREE)
        git.run(checkout.path, "symbolic-ref", "HEAD", checkout.ref)
        for path in (checkout.git_dir / name for name in (*_LEFTOVERS, *blockers.OPERATIONS)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    with store.writing(checkout):
        pass  # commits what was queued
    return (
        f"Returned to the branch, with your changes to {wording.count(taken, 'file')}; now run `ox sync`. "
        f"The state before is saved as {SAVED_REFS}{saved}."
    )


def _save(checkout: Checkout, head: str | None, branch: str | None) -> str:
    """A commit on HEAD with each file that returning to the branch would overwrite."""
    listed = git.run(checkout.path, "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames")
    paths = {os.fsdecode(row[3:]) for row in listed.split(b"\0")[:-1]} | set(history.difference(checkout, head, branch))
    tree = worktree.WorkTree(checkout)
    blobs = Blobs()
    entries = {path: tree.entry(path) for path in filter(worktree.is_safe, paths)}
    files: dict[str, Entry | None] = {
        path: blobs.add(tree.read(path), entry.mode)
        for path, entry in entries.items()
        if entry and entry != worktree.OTHER
    }
    saved = history.write(checkout, head, [replace(offers.by_hand(checkout), files=files)], blobs)
    assert saved
    return saved


def _own_work(checkout: Checkout, head: str | None, branch: str | None, saved: str) -> Iterator[Offer]:
    """Yields the changes that the person made, and leaves out those that git's merge or rebase made."""
    upstream = [*rewrites.tips_seen(checkout), *checkout.refs(rewrites.RESCUE_REFS).values()]
    fork = history.fork_point(checkout, head, [branch, *upstream])
    merging = checkout.resolve("MERGE_HEAD")
    # An edit to a file that came from the remote quotes that file, which may have been purged since.
    from_remote = {
        path
        for tip in filter(None, (fork, merging))
        for path in history.difference(checkout, history.fork_point(checkout, tip, [branch]), tip)
    }
    originals = history.commits(checkout, branch, [fork]) if branch else []
    replayed = {(commit.date, commit.message.strip()) for commit in originals}
    known = {version for commit in originals for version in commit.files.items()}
    halted = any((checkout.git_dir / name).exists() for name in blockers.OPERATIONS)
    merged = Snapshot(checkout, (checkout.resolve("AUTO_MERGE") or merging) if halted else None)
    before = Snapshot(checkout, fork)
    now = Snapshot(checkout, branch)
    found: dict[str, Offer] = {}
    bases: dict[str, Entry | None] = {}
    for commit in history.commits(checkout, saved, [fork, *upstream]):
        is_copy = (commit.date, commit.message.strip()) in replayed
        for path, entry in commit.files.items():
            by_git = (is_copy and path in from_remote) or (commit.id == saved and entry and entry == merged.entry(path))
            if (path, entry) in known or entry == now.entry(path):
                bases[path] = entry
            elif not by_git:
                offer = offers.of_change(checkout, path, Change(bases.get(path, before.entry(path)), entry), commit)
                found[path] = replace(offer, doubtful=offer.doubtful or path in from_remote)
    unmerged = {} if halted else _unmerged(checkout)
    for path, stages in unmerged.items():
        # As after `git stash pop`: no commit holds the incoming side, and the index alone has it whole.
        data = found[path].write.data if path in found else None
        if _INCOMING in stages and (data is None or markers.first_new(data, None, lone_divider=False)):
            change = Change(stages.get(_BASE), stages[_INCOMING])
            found[path] = offers.of_change(checkout, path, change, offers.by_hand(checkout))
    yield from found.values()
    for stash in (checkout.git_dir / name for name in _STASHES):
        stashed = stash.read_text().strip() if stash.is_file() else None
        if stashed:
            yield from offers.of_commit(checkout, stashed)
