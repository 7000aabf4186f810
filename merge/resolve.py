"""Resolves a conflict that was left for a person."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from core import clock, ids
from core.errors import BadInput, NeedsPerson
from core.repo import hand_edits, history, store
from core.repo.checkout import Checkout
from core.repo.identity import Author
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.repo.worktree import WorkTree
from merge import checks, choices, conflicts, lines
from merge.conflicts import Conflict, Folder, Resolution
from merge.versions import Refused, Versions

Take = Literal["local", "remote", "both"]


def settled(checkout: Checkout, path: str) -> bytes | None:
    """Commits the waiting records and any hand edit of the file, and then reads it."""
    with store.writing(checkout):
        hand_edits.commit(checkout, hand_edits.examine(checkout, [path]))
        return Snapshot.of(checkout).read(path)


def peek(checkout: Checkout, path: str) -> bytes | None:
    """Reads a file with its hand edit, if that could be committed. It commits nothing."""
    change = hand_edits.examine(checkout, [path]).changes.get(path)
    if change:
        return WorkTree(checkout).read(path) if change.new else None
    return Snapshot.of(checkout).read(path)


def current(
    checkout: Checkout, folder: Folder, read: Callable[[Checkout, str], bytes | None] = settled
) -> bytes | None:
    """The file that a resolution goes onto, a hand edit that waits included."""
    return read(checkout, folder.conflict.path) if folder.conflict.parked else folder.read("remote")


def as_it_stands(folder: Folder, now: bytes | None) -> Versions:
    """The conflict against the file as it is now."""
    return replace(folder.versions(), remote=now)


def draft(versions: Versions) -> bytes:
    """The text that an editor starts from."""
    return lines.marked(versions) or versions.remote or versions.local or b""


def require_readable(conflict: Conflict) -> None:
    if not conflict.is_readable:
        raise BadInput(f"The conflict in {conflict.path} cannot be resolved: {conflict.reason}.", "Run `ox doctor`.")


def by_side(
    checkout: Checkout, folder: Folder, take: Take, author: Author, to: str | None = None, seen: Versions | None = None
) -> None:
    """Resolves the conflict by taking one side, or both.

    `to` keeps the local version under another name, and leaves the remote one where it is.
    `seen` is the conflict as the person saw it, where that was not as it was parked.
    """
    conflict = folder.conflict
    require_readable(conflict)
    versions = seen or folder.versions()
    if to is not None:
        if take == "remote" or versions.local is None:
            raise BadInput("--to saves the local version, so it goes with --take local or --take both.")
        if is_taken(Snapshot.of(checkout), to):
            raise BadInput(f"{to} is already taken.", "Choose another path.")
        beside = [Write(to, versions.local)]
        _resolve(checkout, folder, versions.remote, f"local saved as {to}", author, beside)
        return
    if not conflict.plain_files and take != "remote":
        raise BadInput(
            f"The local version cannot go to {conflict.path}: {conflict.reason}.",
            "Add `--to PATH` to keep it under another name, or use `--take remote`.",
        )
    verdict = choices.take_both(versions) if take == "both" else choices.take(versions, take)
    if isinstance(verdict, Refused):
        raise BadInput(
            f"Taking {take} does not work for {conflict.path}: {verdict.reason}.",
            f"Nothing was changed. Write the result yourself: ox conflicts resolve {conflict.id} --edit",
        )
    _resolve(checkout, folder, verdict.content, take, author, seen=[versions.remote])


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


def by_earlier(checkout: Checkout, folder: Folder, resolution: Resolution, author: Author) -> None:
    """Settles a reopened conflict as one of its resolutions did."""
    _resolve(checkout, folder, folder.chosen(resolution), f"as {resolution.by} did", author)


def by_content(checkout: Checkout, folder: Folder, content: bytes, author: Author, seen: bytes | None) -> None:
    """Resolves the conflict with a whole file. `seen` is the version that the person started from."""
    check(folder, content, seen)
    _resolve(checkout, folder, content, "edited", author, seen=[seen])


def check(folder: Folder, content: bytes, seen: bytes | None) -> None:
    """Raises BadInput unless the content may be saved as the resolution."""
    require_readable(folder.conflict)
    versions = folder.versions()
    if not folder.conflict.plain_files:
        raise BadInput(
            f"{versions.path} cannot be resolved by editing: {folder.conflict.reason}.",
            "Use `--take remote`, or `--take local --to PATH`.",
        )
    if not content.strip() and all(side and side.strip() for side in (versions.remote, versions.local)):
        raise BadInput(
            f"Not saved: the text is empty, and would wipe {versions.path}.", "Give the whole resolved file."
        )
    sides = b"\n".join(side or b"" for side in (versions.remote, versions.local, seen))
    why = checks.failure(versions, content) or hand_edits.objection(content, sides)
    if why:
        raise BadInput(f"{versions.path} was not saved: {why}.", "Nothing was changed. Correct it and try again.")


def _resolve(
    checkout: Checkout,
    folder: Folder,
    chosen: bytes | None,
    how: str,
    author: Author,
    beside: list[Write] | None = None,
    seen: list[bytes | None] | None = None,
) -> None:
    """Carries the chosen version onto today's file, and saves it with a resolution record and the writes `beside`."""
    conflict = folder.conflict
    now = current(checkout, folder)
    earlier: list[bytes | None] = []
    # Read again, since a resolution that a crash left waiting has been committed only now.
    latest = conflicts.parked(Snapshot.of(checkout), conflict.id) if conflict.parked else None
    if latest:
        require_readable(latest.conflict)
        earlier = [latest.chosen(each) for each in latest.conflict.resolutions]
        if set(earlier) == {chosen} and latest.conflict != conflict and not beside:
            return
    # After earlier resolutions, the file descends from whichever of them reached it.
    ancestors = (seen or [folder.read("remote")]) + earlier
    was = min(ancestors, key=lambda each: choices.distance(each, now))
    verdict = choices.carry(conflict.path, was, now, chosen) if conflict.plain_files else None
    if isinstance(verdict, Refused):
        raise NeedsPerson(
            f"That resolution does not fit {conflict.path} as it is now: {verdict.reason}.",
            f"Nothing was changed. Start from {checkout.path / conflict.path}, with "
            f"`ox conflicts resolve {conflict.id} --edit`, or `--file F --from-current`.",
        )
    result = verdict.content if verdict else now
    chosen_id, onto_id, result_id = (None if each is None else history.blob_id(each) for each in (chosen, now, result))
    replaces = [each.id for each in conflict.resolutions]
    resolution = Resolution(ids.new(), author.name, clock.stamp(), how, chosen_id, onto_id, result_id, replaces)
    record = conflicts.resolution_files(resolution, chosen)
    writes = beside or []
    if conflict.parked:
        writes += [Write(f"{conflicts.FOLDER}/{conflict.id}/{name}", data) for name, data in record.items()]
        if result != now:
            writes.append(Write(conflict.path, result, replaces=now))
    if writes:
        store.save(checkout, writes, f"resolve: {ascii(conflict.path)[1:-1]} ({how})\n", author)
    if not conflict.parked:
        conflicts.store_aborted(checkout, conflict.id, record)
