"""Carries what was never pushed from a damaged checkout into the one that replaced it.

The damaged folder is only read, through a scratch repository that borrows its objects and the new checkout's.
A file that the remote lacks may be unpushed, or purged. What tells them apart is where the remote stood when the
old checkout last saw it. If the remote has left that commit and it cannot be read, such files wait for a person.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from core import durable, wording
from core.errors import OxError
from core.repo import create, git, history, pending, snapshot, store, worktree
from core.repo.checkout import BASE_REF, DAMAGED, Checkout
from core.repo.history import Commit, Entry
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from flows.doctor import offers
from flows.doctor.findings import Finding, Needs, Site
from flows.doctor.offers import Offer
from flows.sync import health, rules
from merge import rewrites
from merge.policy import OWN_FOLDER

_SALVAGED = ".salvaged-"
_ID = re.compile(r"\b(?!0{40})[0-9a-f]{40}\b")


def check(site: Site) -> Iterator[Finding]:
    checkout = site.checkout
    for path, problem in zip(checkout.siblings(DAMAGED), health.unsalvaged(checkout), strict=False):
        yield Finding(problem.kind, problem.message, mend=partial(_salvage, site, path), subject=path)
    for path in checkout.siblings(_SALVAGED):
        yield Finding("backup", f"{path} is a checkout that was salvaged. Delete it when you like.", Needs.NOTHING)


def _salvage(site: Site, folder: Path) -> str:
    site.sync(must_push=False)  # only the remote as it is today can say what was purged
    checkout = site.checkout
    old = replace(checkout, path=folder)
    reader = create.draft(checkout, site.users[0].git)
    try:
        object_folders = [each.git_dir / "objects" for each in (checkout, old) if (each.git_dir / "objects").is_dir()]
        durable.write(reader.git_dir / "objects/info/alternates", b"\n".join(map(os.fsencode, object_folders)))
        found = list(_offers(checkout, old, reader))
    finally:
        create.discard(reader)
    with store.writing(checkout):
        rest = [offer for offer in found if not _restore_as_hand_edit(checkout, offer)]
    taken = len(found) - len(rest) + offers.queue(checkout, rest)
    for name in ("rescued", "set-aside"):
        if (old.own / name).is_dir():
            shutil.copytree(old.own / name, checkout.own / name, symlinks=True, dirs_exist_ok=True)
    kept = folder.rename(folder.with_name(folder.name.replace(DAMAGED, _SALVAGED)))
    old.base_note.unlink(missing_ok=True)
    with store.writing(checkout):
        pass  # commits what was queued
    return f"Carried over {wording.count(taken, 'file')} for the next sync to push. The old folder is now {kept}."


def _restore_as_hand_edit(checkout: Checkout, offer: Offer) -> bool:
    """A file that no commit is known to hold stays a hand edit, so that litter and ignored files stay unpublished."""
    write = offer.write
    tree = worktree.WorkTree(checkout)
    is_hand_edit = offer.source.message == offers.BY_HAND and not rules.RULES[checkout.kind].is_record(write.path)
    if not is_hand_edit or offer.doubtful or write.data is None or write.replaces is not None or tree.mode(write.path):
        return False
    tree.write(write.path, write.data, history.FILE, flush=True)
    return True


def _commit_ids(path: Path) -> list[str]:
    return _ID.findall(path.read_text("latin-1")) if path.is_file() else []


def _read_refs(old: Checkout, prefix: str) -> list[str]:
    """Returns the commits of the refs under `prefix`. It reads the files, as git may refuse to open the repository."""
    loose = old.git_dir / prefix
    found = [each for path in (loose, *sorted(loose.glob("*"))) for each in _commit_ids(path)]
    packed = old.git_dir / "packed-refs"
    if packed.is_file() and not loose.is_file():
        found += re.findall(rf"(?m)^([0-9a-f]{{40}}) {re.escape(prefix)}", packed.read_text("latin-1"))
    return found


def _is_ancestor(checkout: Checkout, commit: str, heads: list[str]) -> bool:
    try:
        return history.fork_point(checkout, commit, heads) == commit
    except OxError:
        return False


def _rescue_history(checkout: Checkout, reader: Checkout, tip: str) -> bool:
    """Puts a history that the remote has dropped under a rescue ref, if all of it can be read."""
    head = checkout.head()
    wanted = f"{tip}\n^{head}\n" if head else f"{tip}\n"
    try:
        pack = git.run(reader.path, "pack-objects", "--quiet", "--revs", "--stdout", stdin=wanted.encode())
        git.run(checkout.path, "index-pack", "--stdin", stdin=pack)
    except OxError:
        return False
    checkout.set_refs({rewrites.RESCUE_REFS + tip: tip})
    return True


def _offers(checkout: Checkout, old: Checkout, reader: Checkout) -> Iterator[Offer]:
    now = Snapshot.of(checkout)
    heads = [now.commit] if now.commit else []
    base = _read_refs(old, BASE_REF) or _commit_ids(old.base_note)
    seen = {*base, *_read_refs(old, old.tracking_ref), *_commit_ids(old.git_dir / "logs" / old.tracking_ref)}
    dropped = [tip for tip in seen if not _is_ancestor(checkout, tip, heads)]
    to_rescue = {*dropped, *_read_refs(old, rewrites.RESCUE_REFS)}
    rescued = [tip for tip in to_rescue if _rescue_history(checkout, reader, tip)]
    unreadable = not set(dropped) <= set(rescued)
    rewritten = {path for tip in dropped if not unreadable for path in history.difference(checkout, tip, now.commit)}
    purged = rewrites.purged(now)

    def is_doubtful(write: Write) -> bool:
        return unreadable or write.path in rewritten or (bool(dropped) and write.path.startswith(OWN_FOLDER))

    fork, commits = (None, []) if unreadable else _unpushed(old, reader, [*seen, *heads], base)
    # A version that the remote has had since the fork point is no edit: an interrupted sync may have put it there.
    since_fork = history.commits(checkout, now.commit, [fork]) if now.commit else []
    pushed = {(path, entry.id) for commit in since_fork for path, entry in commit.files.items() if entry}
    for offer in (*_changed(Snapshot(checkout, fork), old, reader, commits), *_outdated(old, reader)):
        write = offer.write
        blob = history.blob_id(write.data or b"")
        if write.data != now.read(write.path) and blob not in purged and (write.path, blob) not in pushed:
            yield replace(offer, doubtful=is_doubtful(write))
    for batch in filter(None, (pending.read(old, name) for name in pending.names(old))):
        source = Commit(batch.author, batch.message, {}, batch.date)
        yield from (Offer(write, source, write.replaces is not None and is_doubtful(write)) for write in batch.writes)


def _unpushed(old: Checkout, reader: Checkout, pushed: list[str], base: list[str]) -> tuple[str | None, list[Commit]]:
    """The fork point, and the commits on it up to the newest whose history can be read."""
    for tip in dict.fromkeys([*_read_refs(old, old.ref), *reversed(_commit_ids(old.git_dir / "logs" / old.ref))]):
        if tip in base:
            break
        with suppress(OxError):
            return history.fork_point(reader, tip, pushed), history.commits(reader, tip, pushed)
    return next(iter(base), None), []


def _read_blob(reader: Checkout, entry: Entry) -> bytes | None:
    try:
        return snapshot.blob(reader, entry.id) if entry.is_file else None
    except (OxError, ValueError):
        return None


def _changed(fork: Snapshot, old: Checkout, reader: Checkout, commits: list[Commit]) -> Iterator[Offer]:
    """The last version of each file: from the commits, and then from the work tree."""
    last: dict[str, tuple[bytes | None, Commit]] = {}
    for commit in commits:
        for path, entry in commit.files.items():
            data = _read_blob(reader, entry) if entry else None
            if entry is None or data is not None:  # a deletion, or a version that can still be read
                last[path] = data, commit
    tree = worktree.WorkTree(old)
    by_hand = offers.by_hand(fork.checkout)
    published = dict(fork.walk())
    for path in _files(old):
        entry = tree.entry(path)
        if entry in (None, worktree.OTHER) or (path not in last and entry == published.get(path)):
            continue
        data = tree.read(path)
        committed = last[path][0] if path in last else fork.read(path)
        # A power cut leaves files short or full of NULs, and neither is an edit.
        cut_short = rules.RULES[old.kind].is_record(path) and (committed or b"").startswith(data.rstrip(b"\0"))
        if data != committed and data.strip(b"\0") and not cut_short:
            last[path] = data, by_hand
    for path, (data, commit) in last.items():
        before = fork.read(path)
        if data != before:
            yield Offer(Write(path, data, replaces=before), commit)


def _files(old: Checkout) -> Iterator[str]:
    for folder, folders, names in os.walk(old.path):
        folders[:] = sorted(set(folders) - {".git"})
        yield from filter(worktree.is_safe, (os.path.relpath(f"{folder}/{name}", old.path) for name in names))


def _outdated(old: Checkout, reader: Checkout) -> Iterator[Offer]:
    for tip in _read_refs(old, store.OUTDATED_REFS):
        with suppress(OxError):
            yield from offers.of_commit(reader, tip)
