"""Repairs that need no decision, so that a sync makes them too: the index, and objects that a power cut emptied.

An object's name is the hash of its content, so whatever is rebuilt or fetched under that name is the right thing.
"""

import os
from pathlib import Path

from core.repo import blockers, create, git, history, identity, store, transport, worktree
from core.repo.checkout import Checkout
from core.repo.git import Network


def mend(checkout: Checkout, settings: identity.GitSettings, network: Network) -> bool:
    """Returns whether there was anything to mend."""
    # An empty file moves here until it has been looked for everywhere, since the remote may be down today.
    emptied = checkout.own / "emptied"
    if not (_empty_objects(checkout) or any(emptied.glob("*")) or _index_is_broken(checkout)):
        return False
    with store.exclusive(checkout):
        for path in _empty_objects(checkout):
            emptied.mkdir(exist_ok=True)
            path.replace(emptied / (path.parent.name + path.name))
        names = {path.name for path in emptied.glob("*")}
        if names:
            _rebuild(checkout, names)
    missing = names - _present(checkout, names) if checkout.remote else None
    if missing:
        _fetch_again(checkout, missing, settings, network)
    with store.exclusive(checkout):
        for name in names:
            (emptied / name).unlink(missing_ok=True)
        if _index_is_broken(checkout) and not blockers.unfinished_work(checkout):
            _rebuild_index(checkout)
    return True


def _empty_objects(checkout: Checkout) -> list[Path]:
    return [path for path in checkout.git_dir.glob("objects/??/" + "?" * 38) if _is_empty(path)]


def _is_empty(path: Path) -> bool:
    try:
        return path.stat().st_size == 0
    except FileNotFoundError:  # packed a moment ago
        return False


def _index_is_broken(checkout: Checkout) -> bool:
    return git.attempt(checkout.path, "ls-files", "--unmerged").returncode != 0


def _rebuild_index(checkout: Checkout) -> None:
    files = history.difference(checkout, None, checkout.head())
    (checkout.git_dir / "index").replace(checkout.own / "index.damaged")
    worktree.WorkTree(checkout).stage({path: each.new for path, each in files.items() if worktree.is_safe(path)})


def _present(checkout: Checkout, names: set[str]) -> set[str]:
    rows = git.text(checkout.path, "cat-file", "--batch-check", stdin="\n".join(names).encode()).splitlines()
    return {row.split()[0] for row in rows if not row.endswith(" missing")}


def _rebuild(checkout: Checkout, names: set[str]) -> None:
    """Blobs come from the work tree, and the newest trees from the index."""
    tree = worktree.WorkTree(checkout)
    for row in git.attempt(checkout.path, "ls-files", "--stage", "-z").stdout.split(b"\0")[:-1]:
        heading, _, path = os.fsdecode(row).partition("\t")
        name = heading.split()[1]
        entry = tree.entry(path) if name in names else None
        if entry and entry.id == name:
            git.run(checkout.path, "hash-object", "-w", "--stdin", stdin=tree.read(path))
    git.attempt(checkout.path, "write-tree")


def _fetch_again(checkout: Checkout, names: set[str], settings: identity.GitSettings, network: Network) -> None:
    # A fetch in place would be sent nothing: the refs say that these objects are here.
    draft = create.draft(checkout, settings)
    try:
        draft.follow(checkout.branch)
        transport.fetch(draft, network)
        found = _present(draft, names)
        if found:
            pack = git.run(draft.path, "pack-objects", "--quiet", "--stdout", stdin="\n".join([*found, ""]).encode())
            git.run(checkout.path, "unpack-objects", "-q", stdin=pack)
    finally:
        create.discard(draft)
