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
        yield Finding(problem.kind, problem.message, mend=partial(_salvage, site, path))
    for path in checkout.siblings(_SALVAGED):
        yield Finding("backup", f"{path} is a checkout that was salvaged. Delete it when you like.", Needs.NOTHING)


def _salvage(site: Site, folder: Path) -> str:
    site.sync(must_push=False)  # only the remote as it is today can say what was purged
    checkout, old = site.checkout, replace(site.checkout, path=folder)
    reader = create.draft(checkout, site.users[0].git)
    try:
        lenders = [each.git_dir / "objects" for each in (checkout, old) if (each.git_dir / "objects").is_dir()]
        durable.write(reader.git_dir / "objects/info/alternates", b"\n".join(map(os.fsencode, lenders)))
        found = list(_offers(checkout, old, reader))
    finally:
        create.discard(reader)
    with store.writing(checkout):
        rest = [offer for offer in found if not _lay_out(checkout, offer)]
    taken = len(found) - len(rest) + offers.take(checkout, rest)
    for name in ("rescued", "set-aside"):
        if (old.own / name).is_dir():
            shutil.copytree(old.own / name, checkout.own / name, symlinks=True, dirs_exist_ok=True)
    kept = folder.rename(folder.with_name(folder.name.replace(DAMAGED, _SALVAGED)))
    old.base_note.unlink(missing_ok=True)
    with store.writing(checkout):
        pass
    return f"Carried over {wording.count(taken, 'file')} for the next sync to push. The old folder is now {kept}."


def _lay_out(checkout: Checkout, offer: Offer) -> bool:
    """A file that no commit is known to hold stays a hand edit, so that litter and ignored files stay unpublished."""
    write, tree = offer.write, worktree.WorkTree(checkout)
    loose = offer.source.message == offers.BY_HAND and not rules.RULES[checkout.kind].is_record(write.path)
    if not loose or offer.doubtful or write.data is None or write.replaces is not None or tree.mode(write.path):
        return False
    tree.write(write.path, write.data, history.FILE, flush=True)
    return True


def _ids(path: Path) -> list[str]:
    return _ID.findall(path.read_text("latin-1")) if path.is_file() else []


def _refs(old: Checkout, prefix: str) -> list[str]:
    """Read from the files, as git may refuse to open the repository."""
    loose = old.git_dir / prefix
    found = [each for path in (loose, *sorted(loose.glob("*"))) for each in _ids(path)]
    packed = old.git_dir / "packed-refs"
    if packed.is_file() and not loose.is_file():
        found += re.findall(rf"(?m)^([0-9a-f]{{40}}) {re.escape(prefix)}", packed.read_text("latin-1"))
    return found


def _shared(reader: Checkout, tip: str, others: list[str]) -> str | None:
    try:
        return history.fork_point(reader, tip, others)
    except OxError:
        return None


def _bring(checkout: Checkout, reader: Checkout, tip: str) -> bool:
    """Puts a history that the remote has dropped under a rescue ref, if all of it can be read."""
    wanted = "".join(f"{each}\n" for each in (tip, *(f"^{head}" for head in [checkout.head()] if head)))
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
    base = _refs(old, BASE_REF) or _ids(old.base_note)
    seen = {*base, *_refs(old, old.tracking_ref), *_ids(old.git_dir / "logs" / old.tracking_ref)}
    gone = [tip for tip in seen if _shared(checkout, tip, heads) != tip]
    brought = [tip for tip in {*gone, *_refs(old, rewrites.RESCUE_REFS)} if _bring(checkout, reader, tip)]
    blind = not set(gone) <= set(brought)
    rewritten = {path for tip in gone if not blind for path in history.difference(checkout, tip, now.commit)}
    purged = rewrites.purged(now)

    def doubted(write: Write) -> bool:
        return blind or write.path in rewritten or (bool(gone) and write.path.startswith(OWN_FOLDER))

    fork, commits = (None, []) if blind else _unpushed(old, reader, [*seen, *heads], base)
    # A version that the remote has had since the fork point is no edit: an interrupted sync may have put it there.
    ever = history.commits(checkout, now.commit, [fork]) if now.commit else []
    pushed = {(path, entry.id) for commit in ever for path, entry in commit.files.items() if entry}
    for offer in (*_changed(Snapshot(checkout, fork), old, reader, commits), *_outdated(old, reader)):
        write, name = offer.write, history.blob_id(offer.write.data or b"")
        if write.data != now.read(write.path) and name not in purged and (write.path, name) not in pushed:
            yield replace(offer, doubtful=doubted(write))
    for batch in filter(None, (pending.read(old, name) for name in pending.names(old))):
        source = Commit(batch.author, batch.message, {}, batch.date)
        yield from (Offer(write, source, write.replaces is not None and doubted(write)) for write in batch.writes)


def _unpushed(old: Checkout, reader: Checkout, pushed: list[str], base: list[str]) -> tuple[str | None, list[Commit]]:
    """The fork point, and the commits on it up to the newest whose history can be read."""
    for tip in dict.fromkeys([*_refs(old, old.ref), *reversed(_ids(old.git_dir / "logs" / old.ref))]):
        if tip in base:
            break
        with suppress(OxError):
            return history.fork_point(reader, tip, pushed), history.commits(reader, tip, pushed)
    return next(iter(base), None), []


def _read(reader: Checkout, entry: Entry) -> bytes | None:
    try:
        return snapshot.blob(reader, entry.id) if entry.is_file else None
    except (OxError, ValueError):
        return None


def _changed(fork: Snapshot, old: Checkout, reader: Checkout, commits: list[Commit]) -> Iterator[Offer]:
    """The last version of each file: from the commits, and then from the work tree."""
    last: dict[str, tuple[bytes | None, Commit]] = {}
    for commit in commits:
        for path, entry in commit.files.items():
            if (data := entry and _read(reader, entry)) is not None or entry is None:
                last[path] = data, commit
    tree, by_hand = worktree.WorkTree(old), offers.by_hand(fork.checkout)
    is_record, published = rules.RULES[old.kind].is_record, dict(fork.walk())
    for path in _files(old):
        entry = tree.entry(path)
        if entry in (None, worktree.OTHER) or (path not in last and entry == published.get(path)):
            continue
        data, committed = tree.read(path), last[path][0] if path in last else fork.read(path)
        # A power cut leaves files short or full of NULs, and neither is an edit.
        spoilt = not data.strip(b"\0") or (is_record(path) and (committed or b"").startswith(data.rstrip(b"\0")))
        if data != committed and not spoilt:
            last[path] = data, by_hand
    for path, (data, commit) in last.items():
        if data != (before := fork.read(path)):
            yield Offer(Write(path, data, replaces=before), commit)


def _files(old: Checkout) -> Iterator[str]:
    for folder, folders, names in os.walk(old.path):
        folders[:] = sorted(set(folders) - {".git"})
        yield from filter(worktree.is_safe, (os.path.relpath(f"{folder}/{name}", old.path) for name in names))


def _outdated(old: Checkout, reader: Checkout) -> Iterator[Offer]:
    for tip in _refs(old, store.OUTDATED_REFS):
        with suppress(OxError):
            yield from offers.of_commit(reader, tip)
