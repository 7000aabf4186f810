"""Fetches what a command is about to show, where the repository holds only an LFS pointer. No hook comes here."""

import os
from collections.abc import Iterable

from core.repo import git, lfs_store
from core.repo.checkout import Checkout
from core.repo.git import Network
from core.repo.snapshot import Snapshot
from core.search import refresh
from recall.record_types import SOURCES

_TEXT_ENDINGS = (".md", ".json", ".jsonl", ".vtt", ".txt")


def fetch(checkout: Checkout, paths: Iterable[str], network: Network) -> list[str]:
    """What comes can be searched from then on. Returns a sentence for each file that is still missing."""
    pointers = lfs_store.missing(Snapshot.of(checkout), paths)
    failures = lfs_store.fetch(checkout, pointers, network)
    if len(failures) < len(pointers):
        refresh.read_again(checkout, SOURCES, pointers.keys() - failures.keys())
    return [f"{path} is kept in Git LFS, and is missing here: {why}." for path, why in failures.items()]


def fetch_folder(checkout: Checkout, folder: str, network: Network, leave_out: Iterable[str] = ()) -> list[str]:
    """The texts of one record. Its recordings and other binary files stay where they are."""
    names = set(Snapshot.of(checkout).names(folder)).difference(leave_out)
    return fetch(checkout, sorted(f"{folder}/{name}" for name in names if name.endswith(_TEXT_ENDINGS)), network)


def all_missing(checkout: Checkout) -> list[str]:
    """Every text of the repository that is missing here."""
    snapshot = Snapshot.of(checkout)
    if snapshot.commit is None:
        return []
    listed = git.attempt(checkout.path, "grep", "-lzI", "^oid sha256:", snapshot.commit, "--").stdout
    paths = (os.fsdecode(each).partition(":")[2] for each in listed.split(b"\0")[:-1])
    return list(lfs_store.missing(snapshot, (path for path in paths if path.endswith(_TEXT_ENDINGS))))
