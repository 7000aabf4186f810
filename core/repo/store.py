"""Acknowledged means kept: a write is flushed to the pending folder first, and committed when it can be."""

import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace

from core import locks
from core.errors import BadInput, OxError
from core.globs import parents
from core.repo import blockers, history, pending, stale_files, swap, worktree
from core.repo.checkout import Checkout
from core.repo.history import Blobs, Commit
from core.repo.identity import Author
from core.repo.pending import Batch, Write

# An edit of a version that is no longer current, as a commit on that version, for the next sync's tiers.
OUTDATED_REFS = "refs/ox/outdated/"
_WRITER_WAITS = 3  # seconds
_REPAIR_WAITS = 180
_LARGE_INDEX = 400_000  # bytes, or some 3,000 files; a commit then takes git a tenth of a second

# A server sets this to a list, to answer before a slow commit. It must call `commit_waiting` on each checkout there.
POSTPONED: ContextVar[list[Checkout] | None] = ContextVar("postponed", default=None)


def save(checkout: Checkout, writes: Sequence[Write], message: str, author: Author) -> None:
    """Returns once the writes are safe on disk. They reach the branch together, now or with a later commit."""
    for write in writes:
        if not worktree.is_safe(write.path) or "\n" in write.path:
            raise BadInput(f"{write.path!r} is not a path inside the checkout.", "Nothing was written.")
    if obstacle := _in_the_way(checkout, writes):
        raise BadInput(
            f"{checkout.path / obstacle} is in the way, and ox replaces no file or folder.",
            "Nothing was written. Rename it, run `ox sync`, and try again.",
        )
    pending.add(checkout, Batch(list(writes), message, author, history.now()))
    postponed = POSTPONED.get()
    if postponed is not None and is_large(checkout):
        postponed.append(checkout)
    else:
        commit_waiting(checkout)


def _in_the_way(checkout: Checkout, writes: Sequence[Write]) -> str | None:
    """A committed file where a write needs a folder, or a folder where it needs a file. The swap rescues the rest."""
    tree = worktree.WorkTree(checkout)
    paths = [write.path for write in writes if write.data is not None]
    folders = {folder for path in paths for folder in parents(path)}
    suspects = [folder for folder in folders if stat.S_ISREG(tree.mode(folder))]
    suspects += [path for path in paths if stat.S_ISDIR(tree.mode(path))]
    head = checkout.head() if suspects else None
    deleted = {write.path for write in writes if write.data is None}
    for suspect in sorted(suspects) if head else ():
        committed = history.difference(checkout, None, head, suspect).keys() - deleted
        if suspect in committed if suspect in folders else committed - {suspect}:
            return suspect
    return None


def obstacles(checkout: Checkout) -> list[str]:
    """What keeps acknowledged writes waiting. It arrived between their acknowledgement and their commit."""
    batches = filter(None, (pending.read(checkout, name) for name in pending.names(checkout)))
    return sorted(set(filter(None, (_in_the_way(checkout, batch.writes) for batch in batches))))


def is_large(checkout: Checkout) -> bool:
    try:
        return (checkout.git_dir / "index").stat().st_size > _LARGE_INDEX
    except OSError:
        return False


def commit_waiting(checkout: Checkout) -> None:
    """Never fails, as the writes are safe already: `ox status` shows what waits, and the next sync says why."""
    with suppress(OxError, OSError), writing(checkout, _WRITER_WAITS):
        pass


@contextmanager
def writing(checkout: Checkout, seconds: float = 60) -> Iterator[None]:
    """Holds the write lock, with the last swap finished and all that waited committed."""
    with locks.held(checkout.own / "write.lock", seconds):
        blockers.clear_the_way(checkout)
        swap.settle(checkout)
        _update_stale_files(checkout)
        _commit_pending(checkout)
        yield


@contextmanager
def exclusive(checkout: Checkout) -> Iterator[None]:
    """Keeps syncs and commits out. Writes go on, and wait in the pending folder."""
    with locks.held(checkout.own / "sync.lock", _REPAIR_WAITS), locks.held(checkout.own / "write.lock", _REPAIR_WAITS):
        yield


def _update_stale_files(checkout: Checkout) -> None:
    """One that a person has edited too becomes an edit of its old version, for the tiers."""
    stale = stale_files.find(checkout)
    if not stale:
        return
    from core.repo import hand_edits, snapshot

    tree = worktree.WorkTree(checkout)
    writes = []
    for path, (was, found, _) in stale.items():
        if found and found.id != (was and was.id):
            write = Write(path, tree.read(path), replaces=snapshot.content(checkout, was))
            if hand_edits.objection(tree.read(path), write.replaces):
                tree.rescue(path)
            else:
                writes.append(write)
    if writes:
        edit = _on_its_own_base(checkout, Commit(checkout.author(), "edit: made before a pull\n"), writes)
        checkout.set_refs({f"{OUTDATED_REFS}{edit}": edit})
    swap.put_in_place(checkout, {path: history.Change(each.found, each.wanted) for path, each in stale.items()})


def _commit_pending(checkout: Checkout) -> None:
    names = pending.names(checkout)
    batches = {name: batch for name in names if (batch := pending.read(checkout, name))}
    for name in set(names) - set(batches):
        worktree.keep_copy(checkout, f"pending/{name}", pending.raw(checkout, name))
        pending.clear(checkout, [name])
    batches = {name: batch for name, batch in batches.items() if not _in_the_way(checkout, batch.writes)}
    if not batches:
        return
    paths = list({write.path for batch in batches.values() for write in batch.writes})
    tree = worktree.WorkTree(checkout)
    modes = {path: entry.mode for path in paths if (entry := tree.entry(path)) and entry != worktree.OTHER}
    if modes:
        from core.repo import hand_edits

        hand_edits.commit(checkout, hand_edits.examine(checkout, list(modes)))
    head = checkout.head()
    files: dict[str, bytes | None] = dict(history.contents(checkout, head, paths))
    blobs, series, refs = Blobs(), [], {}
    for name, batch in batches.items():
        commit = Commit(batch.author, batch.message, {}, batch.date)
        outdated = []
        for write in batch.writes:
            before = files.get(write.path)
            after = _appended(before, write.data) if write.append else write.data
            if after == before and not write.mode:
                continue
            if write.append or before in (write.replaces, after):
                files[write.path] = after
                modes[write.path] = write.mode or modes.get(write.path, history.FILE)
                commit.files[write.path] = None if after is None else blobs.add(after, modes[write.path])
            else:
                outdated.append(write)
        if commit.files:
            series.append(commit)
        if outdated:
            refs[OUTDATED_REFS + name.removesuffix(".json")] = _on_its_own_base(checkout, commit, outdated)
    new = history.write(checkout, head, series, blobs)
    swap.swap(checkout, head, new, blobs=blobs, refs=refs, done=list(batches))


def _appended(before: bytes | None, lines: bytes | None) -> bytes:
    return (before or b"") + (b"\n" if before and not before.endswith(b"\n") else b"") + (lines or b"")


def _on_its_own_base(checkout: Checkout, commit: Commit, writes: list[Write]) -> str | None:
    blobs = Blobs()
    base = {write.path: None if write.replaces is None else blobs.add(write.replaces) for write in writes}
    edit = {
        write.path: None if write.data is None else blobs.add(write.data, write.mode or history.FILE)
        for write in writes
    }
    return history.write(checkout, None, [replace(commit, files=base), replace(commit, files=edit)], blobs)
