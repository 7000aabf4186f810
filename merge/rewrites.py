"""A remote whose history was rewritten. It may be an accident or a purged secret, and ox cannot tell which.

So it follows the rewrite, publishes nothing that was dropped, and keeps all of that under a rescue ref until
a person restores or discards it.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from core.repo import git, history, snapshot
from core.repo.checkout import BASE_REF, Checkout
from core.repo.checkout import RESCUE_REFS as RESCUE_REFS
from core.repo.history import Change, Entry
from core.repo.snapshot import Snapshot
from merge import audit, conflicts
from merge.plan import Barrier, Span

PURGED_FOLDER = ".ox/purged"
_EMPTY_BLOB = history.blob_id(b"")


def _reflog(checkout: Checkout) -> Path:
    return checkout.git_dir / "logs" / checkout.tracking_ref


def tips_seen(checkout: Checkout) -> set[str]:
    """Where the remote's branch has stood since ox last caught up, a person's own fetch and push included."""
    log = _reflog(checkout)
    entries = re.findall(rb"(?m)^([0-9a-f]{40}) ([0-9a-f]{40}) ", log.read_bytes()) if log.exists() else []
    tips = {tip.decode() for entry in entries for tip in entry} - {"0" * 40}
    base = checkout.resolve(BASE_REF)
    return tips | {base} if base else tips


def forget_tips(checkout: Checkout) -> None:
    """For once the base ref and the rescue refs stand for all of them."""
    _reflog(checkout).unlink(missing_ok=True)


def gone(checkout: Checkout, tip: str | None) -> tuple[str, ...]:
    """The commits that the remote's branch once stood at, and no longer reaches."""
    others = sorted(tips_seen(checkout) - {tip})
    if not others:
        return ()
    asked = "\n".join(others).encode()
    rows = git.text(checkout.path, "cat-file", "--batch-check", stdin=asked).splitlines()
    present = [row.split()[0] for row in rows if row.split()[1] == "commit"]
    newest = git.text(checkout.path, "merge-base", "--independent", *present, *filter(None, [tip])) if present else ""
    return tuple(each for each in newest.split() if each != tip)


def purged(commit: Snapshot) -> set[str]:
    """The blobs that a person has discarded, on any clone."""
    there = commit.commit and git.run(commit.checkout.path, "ls-tree", commit.commit, "--", PURGED_FOLDER)
    lists = commit.files(PURGED_FOLDER) if there else ()
    return {each.decode() for _, data in lists for each in re.findall(rb"(?m)^[0-9a-f]{40}\b", data)}


@dataclass(frozen=True)
class Dropped:
    files: dict[str, Change]  # from what the two histories share to the old tip
    blobs: set[str]  # every version that only the old history holds


def _blobs(checkout: Checkout, tip: str | None, without: str | None) -> set[str]:
    found = history.commits(checkout, tip, [without]) if tip else []
    return {entry.id for commit in found for entry in commit.files.values() if entry}


def dropped(checkout: Checkout, old: str, new: str | None) -> Dropped:
    """What the old history holds and the new one does not. Squashing or rewording drops no file."""
    shared = history.fork_point(checkout, old, [new])
    changes = history.difference(checkout, shared, old)
    kept = _blobs(checkout, new, old) | {change.old.id for change in changes.values() if change.old}
    blobs = _blobs(checkout, old, new) - kept - {_EMPTY_BLOB}
    if blobs and new:
        blobs -= {entry.id for _, entry in Snapshot(checkout, new).walk()}
    return Dropped({path: change for path, change in changes.items() if change.new and change.new.id in blobs}, blobs)


def _lines(checkout: Checkout, entry: Entry | None) -> set[bytes]:
    return {line.strip() for line in (snapshot.content(checkout, entry) or b"").splitlines()} - {b""}


def _revives(span: Span, path: str, entry: Entry, rewrite: Change) -> bool:
    """Whether the local side adds a line that the rewrite took out, as a person's own rebase or merge makes it."""
    checkout = span.checkout
    added = _lines(checkout, entry) - _lines(checkout, Snapshot(checkout, span.fork).entry(path))
    return bool(added & (_lines(checkout, rewrite.old) - _lines(checkout, rewrite.new)))


def barrier(span: Span) -> Barrier | None:
    """Says which local files must not be published. None when the unpushed commits hold no such file."""
    checkout = span.checkout
    tip = span.upstream
    local = span.local
    blobs = purged(Snapshot(checkout, tip))
    rewritten = dict[str, list[Change]]()
    for old in span.pushed:
        blobs |= dropped(checkout, old, tip).blobs
        for path, change in history.difference(checkout, old, tip).items():
            rewritten.setdefault(path, []).append(change)
    if not blobs and not rewritten:
        return None

    def barred(path: str, entry: Entry) -> bool:
        if entry.id in blobs or any(_revives(span, path, entry, each) for each in rewritten.get(path, ())):
            return True
        # A record that an earlier replay made about a rewritten file quotes the old text.
        if rewritten and path.startswith(f"{conflicts.FOLDER}/"):
            folder = conflicts.parked(Snapshot(checkout, local), path.split("/")[2])
            return folder is not None and folder.conflict.path in rewritten
        return bool(rewritten) and path.startswith(audit.LOST_FOLDER)

    outgoing = history.commits(checkout, local, [tip, *span.pushed]) if local else []
    return barred if any(barred(*version) for version in span.versions(outgoing)) else None


def waiting(checkout: Checkout) -> dict[str, Dropped]:
    """By rescue ref, what is neither back on the branch nor discarded. Empty for a ref that is settled."""
    refs = checkout.refs(RESCUE_REFS)
    if not refs:
        return {}
    head = checkout.head()
    let_go, found = purged(Snapshot(checkout, head)), {}
    for ref, old in refs.items():
        lost = dropped(checkout, old, head)
        files = {path: change for path, change in lost.files.items() if change.new and change.new.id not in let_go}
        found[ref] = Dropped(files, lost.blobs - let_go)
    return found


def release_settled(checkout: Checkout) -> None:
    if settled := [ref for ref, lost in waiting(checkout).items() if not lost.files]:
        checkout.set_refs(dict.fromkeys(settled))
