"""What becomes of a branch's facts: they are released to everyone once it is merged, or wait for a person.

Each clone can see a merge for itself. The release tells those that cannot, and lets the facts be distilled.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from core import wording
from core.errors import OxError
from core.repo.checkout import Checkout
from core.search import records, standing
from core.search.standing import Effect
from core.workspace import branch_work, branches, merged_work
from core.workspace.branch_work import Work
from core.workspace.workspace import Workspace
from teamctx import rulings
from teamctx.rulings import Ruling


class Waiting(NamedTuple):
    hold: Effect
    work: Work


def _waiting(here: Workspace, checkout: Checkout) -> list[Waiting]:
    if not ((checkout.path / rulings.FOLDER).is_dir() and here.root.is_dir()):
        return []
    with records.opened(here, rulings.SOURCE, checkout.kind) as searcher:
        holds = [each for each in records.holds(searcher) if not rulings.is_for_review(each)]
        effects = records.effects_on(searcher, {each.id for each in holds})
    withdrawn = {each.id for each in effects if each.how in standing.WITHDRAWALS}
    found = (Waiting(each, branch_work.parse(each.other)) for each in holds if each.id not in withdrawn)
    return [each for each in found if each.work.project == here.key]


def release_merged(here: Workspace, checkout: Checkout) -> None:
    """A merge that only this machine's copy of the default branch has counts on this machine alone."""
    with suppress(OxError, OSError, sqlite3.Error):  # the next sync tries again
        root = str(here.root)
        waiting = _waiting(here, checkout)
        merged, _ = merged_work.among(root, [each.hold.other for each in waiting])
        pushed = branches.pushed_tip(root, branches.default(root)) if merged else ""
        released = [
            each.hold
            for each in waiting
            if each.hold.other in merged and (not pushed or branch_work.is_merged(root, each.work, [pushed]))
        ]
        if released:
            subject = f"merged: {wording.count(len(released), 'fact')} of a branch"
            rulings.record(checkout, Ruling(undoes=rulings.undoing(released)), here.author, subject)


def abandoned(here: Workspace) -> Iterator[Waiting]:
    root = str(here.root)
    for kind in ("team", "personal"):
        waiting = _waiting(here, here.checkout(kind))
        works = {each.hold.other: each.work for each in waiting}
        merged, _ = merged_work.among(root, list(works))
        given_up = {name for name, work in works.items() if name not in merged and branch_work.is_abandoned(root, work)}
        yield from (each for each in waiting if each.hold.other in given_up)
