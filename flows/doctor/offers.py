"""Work found outside the branch, on its way back in as ordinary pending writes.

Each names the version that it was made from, so one whose file has moved on goes through the tiers.
"""

import time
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
    source: Commit  # lends its author, date and message
    doubtful: bool = False  # it may quote what a rewrite dropped, so only a person may publish it


def by_hand(checkout: Checkout) -> Commit:
    return Commit(checkout.author(), BY_HAND)


def take(checkout: Checkout, offers: Iterable[Offer], *, vetted: bool = False) -> int:
    """Returns how many files go to the branch. The rest are kept on this machine, where `ox status` shows them."""
    fit = []
    for offer in offers:
        path, data = offer.write.path, offer.write.data
        unfit = offer.doubtful or "\n" in path or not worktree.is_safe(path)
        if data and not vetted:
            too_large = len(data) > hand_edits.LARGEST_FILE
            unfit = unfit or too_large or bool(hand_edits.objection(data, offer.write.replaces))
        if not unfit:
            fit.append(offer)
        elif data is not None:
            worktree.keep_copy(checkout, path, data)
    now = f"{int(time.time())} {time.strftime('%z')}"
    for source, group in groupby(fit, lambda offer: offer.source):
        pending.add(checkout, Batch([each.write for each in group], source.message, source.author, source.date or now))
    return len(fit)


def of_commit(checkout: Checkout, commit: str) -> Iterator[Offer]:
    """What one commit changed."""
    source = history.commits(checkout, commit, [f"{commit}^"])[-1]
    for path, change in history.difference(checkout, f"{commit}^", commit).items():
        yield of_change(checkout, path, change, source)


def of_change(checkout: Checkout, path: str, change: Change, source: Commit) -> Offer:
    before, after = (snapshot.content(checkout, entry) for entry in change)
    return Offer(Write(path, after, replaces=before), source, doubtful=bool(change.new and not change.new.is_file))
