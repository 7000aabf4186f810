"""Packs the loose objects that small commits leave. It runs after a sync, outside the write lock."""

from core.repo import git
from core.repo.checkout import Checkout

_LOOSE_OBJECTS = 2000  # each takes a disk block, so git's own 6,700 would be most of a checkout's size
_SETTINGS = (
    f"gc.auto={_LOOSE_OBJECTS}",
    "gc.autoPackLimit=20",
    "gc.autoDetach=false",
    "gc.packRefs=false",  # would take the branch's lock file from under a writer
    "gc.cruftPacks=true",
    "gc.reflogExpire=14.days",
    "gc.reflogExpireUnreachable=3.days",
    "gc.refs/remotes/*.reflogExpireUnreachable=never",  # the evidence of a rewritten remote
    "gc.refs/remotes/*.reflogExpire=never",
    "gc.pruneExpire=3.days",
    "pack.threads=1",
    "pack.deltaCacheSize=16m",
    "core.deltaBaseCacheLimit=16m",
)


def run(checkout: Checkout) -> None:
    """Does nothing until there is enough to pack. A failure is left for the next run."""
    git.attempt(checkout.path, *(word for each in _SETTINGS for word in ("-c", each)), "gc", "--auto", "--quiet")
