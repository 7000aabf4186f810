"""Turns work that was found outside the branch into ordinary pending writes.

Each names the version that it was made from, so it goes through the tiers if its file has changed since.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from core.repo import hand_edits, history, pending, snapshot, worktree
from core.repo.checkout import Checkout
from core.repo.history import Change, Commit
from core.repo.pending import Batch, Write

BY_HAND = "edit: rescued by `ox doctor`\n"


@dataclass(frozen=True)
class Offer:
    write: Write
    source: Commit  # gives the new commit its author, date and message
    doubtful: bool = False  # it may quote what a rewrite dropped, so only a person may publish it


def by_hand(checkout: Checkout) -> Commit:
    return Commit(checkout.author(), BY_HAND)


def queue(checkout: Checkout, offers: Iterable[Offer], *, vetted: bool = False) -> int:
    """Returns how many files go to the branch. The rest are kept on this machine, where `ox status` shows them."""
    accepted = []
    for offer in offers:
        if _may_publish(offer, vetted):
            accepted.append(offer)
        elif offer.write.data is not None:
            worktree.keep_copy(checkout, offer.write.path, offer.write.data)
    for source, group in groupby(accepted, lambda offer: offer.source):
        writes = [offer.write for offer in group]
        pending.add(checkout, Batch(writes, source.message, source.author, source.date or history.now()))
    return len(accepted)


def _may_publish(offer: Offer, vetted: bool) -> bool:
    write = offer.write
    if offer.doubtful or "\n" in write.path or not worktree.is_safe(write.path):
        return False
    if vetted or not write.data:
        return True
    return len(write.data) <= hand_edits.LARGEST_FILE and not hand_edits.objection(write.data, write.replaces)


def of_commit(checkout: Checkout, commit: str) -> Iterator[Offer]:
    """What one commit changed."""
    source = history.commits(checkout, commit, [f"{commit}^"])[-1]
    for path, change in history.difference(checkout, f"{commit}^", commit).items():
        yield of_change(checkout, path, change, source)


def of_change(checkout: Checkout, path: str, change: Change, source: Commit) -> Offer:
    before, after = (snapshot.content(checkout, entry) for entry in change)
    return Offer(Write(path, after, replaces=before), source, doubtful=bool(change.new and not change.new.is_file))
