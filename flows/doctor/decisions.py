"""What only a person may decide: republish or discard what was dropped or deleted, and set a refused file aside."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from core import durable, ids, locks, wording
from core.errors import OxError
from core.repo import git, history, snapshot, store, swap, worktree
from core.repo.checkout import Checkout
from core.repo.history import Entry
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.search import refresh
from core.workspace import locate
from flows.doctor import offers, unfinished
from flows.doctor.findings import Finding, Needs, Site
from flows.doctor.offers import Offer
from merge import deletions, plan, push_checks, rewrites
from merge.replay import replay
from teamctx.distill import cache


def restore(site: Site) -> Iterator[Finding]:
    site.sync(must_push=False)  # a teammate may have discarded it
    checkout = site.checkout
    with store.exclusive(checkout):
        waiting = rewrites.waiting(checkout)
        taken = offers.queue(checkout, _dropped(checkout, waiting), vetted=True)
        checkout.set_refs(dict.fromkeys(waiting))
        deleted = deletions.waiting(checkout)
        undeleted = offers.queue(checkout, _deleted(checkout, deleted), vetted=True)
    if waiting:
        yield Finding("rewritten", f"Restored {wording.count(taken, 'file')} that a rewrite had dropped.", fixed=True)
    if deleted:
        yield Finding("deleted", f"Restored {wording.count(undeleted, 'record')} that had been deleted.", fixed=True)
    if waiting or deleted:
        site.sync()


def _deleted(checkout: Checkout, deleted: list[deletions.Deletion]) -> Iterator[Offer]:
    source = history.Commit(checkout.author(), "restore: records that were deleted\n")
    for each in deleted:
        yield offers.of_change(checkout, each.path, history.Change(None, each.entry), source)


def _dropped(checkout: Checkout, waiting: dict[str, rewrites.Dropped]) -> Iterator[Offer]:
    """Each file goes back under the author, date and message of the last commit that wrote it."""
    purged = rewrites.purged(Snapshot.of(checkout))
    for ref, lost in waiting.items():
        commits = history.commits(checkout, ref, [checkout.head()])
        writers = {path: each for each in commits for path in each.files}
        # A later version of a purged file most likely still holds what it was purged for.
        tainted = {path for each in commits for path, entry in each.files.items() if entry and entry.id in purged}
        for path, change in lost.files.items():
            offer = offers.of_change(checkout, path, change, writers.get(path) or offers.by_hand(checkout))
            yield replace(offer, doubtful=True) if path in tainted else offer


def discard(site: Site) -> Iterator[Finding]:
    site.sync(must_push=False)
    checkout = site.checkout
    deleted = deletions.waiting(checkout)
    if deleted:
        store.save(checkout, [deletions.acceptance(deleted)], "accept: deleted records\n", site.users[0].author)
        records = wording.count(len(deleted), "record")
        yield Finding("deleted", f"Accepted the deletion of {records}, which git's history still holds.", fixed=True)
        site.sync()
    waiting = rewrites.waiting(checkout)
    blobs = sorted({blob for lost in waiting.values() for blob in lost.blobs})
    if blobs:
        listed = Write(f"{rewrites.PURGED_FOLDER}/{ids.new()}", "".join(f"{blob}\n" for blob in blobs).encode())
        store.save(checkout, [listed], "purge: discard what a rewrite dropped\n", site.users[0].author)
    with store.exclusive(checkout):
        checkout.set_refs(dict.fromkeys(waiting))
        _delete_copies(checkout, {*blobs, *rewrites.purged(Snapshot.of(checkout))})
    refresh.delete_index(checkout)
    cache.delete(checkout)
    if waiting:
        versions = wording.count(len(blobs), "file version")
        yield Finding("rewritten", f"Discarded {versions}, which no clone will publish again.", fixed=True)
        site.sync()


def _delete_copies(checkout: Checkout, purged: set[str]) -> None:
    """Deletes this clone's copies now, since git's own garbage collection would take days."""
    for path in worktree.rescued(checkout):
        if not path.is_symlink() and history.blob_id(path.read_bytes()) in purged:
            path.unlink()
    for ref in checkout.refs(unfinished.SAVED_REFS):
        if purged & set(git.text(checkout.path, "rev-list", "--objects", "--no-object-names", ref).split()):
            checkout.set_refs({ref: None})
    for ref in ("HEAD", checkout.ref):
        git.attempt(checkout.path, "reflog", "expire", "--expire=never", "--expire-unreachable=now", ref)
    git.run(checkout.path, "repack", "-a", "-d", "-q")
    git.run(checkout.path, "prune", "--expire=now")


def set_aside(site: Site, typed: str) -> Iterator[Finding]:
    """`typed` is a file or a folder, by its path in the checkout or on disk."""
    checkout = site.checkout
    name = os.path.normpath(typed)
    with suppress(ValueError):
        name = str(locate.file(typed).resolve().relative_to(checkout.path.resolve()))
    with locks.held(checkout.own / "sync.lock", 180), store.writing(checkout):
        head = checkout.head()
        pushed = rewrites.tips_seen(checkout)
        outgoing = history.commits(checkout, head, pushed) if head else []
        versions = (each for commit in outgoing for each in commit.files.items())
        refused = {path: entry for path, entry in versions if entry and f"{path}/".startswith(f"{name}/")}
        if not refused:
            return
        fork = history.fork_point(checkout, head, pushed)
        span = plan.Span(checkout, fork, fork, head)
        unfit = push_checks.objections(span)  # now, since replayed commits look like ox's own and go unchecked
        filtered = plan.make(span, None, lambda path, entry: path in refused or (path, entry) in unfit)
        copies = [_keep_copy(checkout, path, entry) for path, entry in refused.items()]
        for path in filtered.held.keys() - refused.keys():
            worktree.keep_copy(checkout, path, snapshot.content(checkout, filtered.held[path]) or b"")
        swap.swap(checkout, head, replay(span, filtered))
    for path, copy in zip(refused, copies, strict=True):
        yield Finding("set-aside", f"Took {path} out of the unpushed commits. A copy is at {copy}.", fixed=True)
    with suppress(OxError):  # the checks that follow report a push that is still refused
        site.sync()


def _keep_copy(checkout: Checkout, path: str, entry: Entry) -> Path:
    copy = checkout.own / "set-aside" / entry.id[:12] / (path if worktree.is_safe(path) else "file")
    durable.write(copy, snapshot.content(checkout, entry) or b"")
    return copy


def set_aside_copies(site: Site) -> Iterator[Finding]:
    for path in sorted((site.checkout.own / "set-aside").rglob("*")):
        if path.is_file():
            yield Finding("backup", f"{path} was set aside, and is on this machine only.", Needs.NOTHING)
