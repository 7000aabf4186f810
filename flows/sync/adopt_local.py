"""Carries records from a project's local repositories into the ones that it is bound to now.

The source stays as it is, and a ref in it marks how far it has been carried. So a write that lands there at
the same moment goes with the next sync, and carrying again after a crash adds nothing twice.
"""

import re
from dataclasses import dataclass, replace

from core.repo import blockers, git, hand_edits, history, snapshot, store
from core.repo.checkout import BASE_REF, Checkout
from core.repo.pending import Write
from core.workspace import workspace
from core.workspace.workspace import Workspace
from flows.sync import rules
from teamctx import observations, rulings
from teamctx.memories.model import FOLDER as MEMORIES
from teamctx.memories.model import SESSION

CARRIED_REF = "refs/ox/carried"


@dataclass(frozen=True)
class Transfer:
    """The writes that bring one source's records, up to the commit `tip`."""

    source: Checkout
    tip: str
    writes: list[Write]

    @property
    def records(self) -> int:
        return sum(map(_count_records, self.writes))


def _count_records(write: Write) -> int:
    if not observations.is_observation(write.path):
        return not write.path.endswith(SESSION)  # that only names the session of the version beside it
    records, _ = observations.parse(write.path, write.data or b"")
    return len(records)


def waiting(here: Workspace, kind: str, *, commit: bool = True) -> list[Transfer]:
    """Returns what is still to carry over. Without `commit` it changes nothing, and skips uncommitted work."""
    sources = (workspace.checkout_of(kind, None, name) for name in here.identities)
    target = here.checkout(kind)
    found = (
        _prepare(here, source, commit, source.resolve(CARRIED_REF))
        for source in sources
        if source.exists and source.path != target.path
    )
    return [transfer for transfer in found if transfer]


def _prepare(here: Workspace, source: Checkout, commit: bool, since: str | None) -> Transfer | None:
    if commit:
        with store.writing(source):
            hand_edits.commit(source, hand_edits.find(source, rules.RULES[source.kind].is_record))
    tip = source.head()

    def content(path: str, entry: history.Entry | None) -> bytes | None:
        data = snapshot.content(source, entry)
        if data and observations.is_observation(path):
            return observations.rekey(data, here.identities, here.key)
        if data and path.startswith(f"{rulings.FOLDER}/"):
            return rulings.rekey(data, here.identities, here.key)
        if data and path.startswith(f"{MEMORIES}/"):
            from teamctx.memories import files

            return files.rekey(data, here.identities, here.key)
        return data

    changes = history.difference(source, since, tip)
    writes = [
        Write(path, content(path, new), replaces=content(path, old))
        for path, (old, new) in changes.items()
        if "\n" not in path and (new.is_file if new else not rules.RULES[source.kind].is_record(path))
    ]
    return Transfer(source, tip, writes) if tip and writes else None


def carry_over(here: Workspace, kind: str) -> int:
    """Returns how many records were carried over."""
    return sum(_deliver(here, transfer) for transfer in waiting(here, kind))


def after_move(here: Workspace, old: Checkout, *, is_same_store: bool = False, moved_at: str = "") -> int | None:
    """Carries over what the new place lacks. Returns None if it is another repository, unless `is_same_store`.

    `moved_at` is the commit that was moved. What the new place has removed or purged since then stays away.
    """
    if not old.exists:
        return None
    new = here.checkout(old.kind)
    pushed = old.resolve(BASE_REF)
    newest_first = git.text(old.path, "rev-list", "--topo-order", pushed, "--").split() if pushed else []
    shared = next((commit for commit in newest_first if commit in new.repository), None)
    if shared is None and not is_same_store:
        return None
    since = shared
    if is_same_store and moved_at and pushed:
        # A clone that lacks the moved commit had not fetched that far, so all that it had pushed was moved.
        moved = moved_at if moved_at in newest_first else pushed
        since = next(commit for commit in newest_first if commit in (moved, shared))
    transfer = _prepare(here, old, commit=True, since=since)
    if not transfer:
        return 0
    carried = _versions_since(new, since)
    writes = [
        each for each in transfer.writes if each.data is None or (each.path, history.blob_id(each.data)) not in carried
    ]
    return _deliver(here, replace(transfer, writes=writes)) if writes else 0


def _versions_since(checkout: Checkout, commit: str | None) -> set[tuple[str, str]]:
    """Each path and blob that later commits wrote. A teammate who followed the move earlier has carried those."""
    head = checkout.head()
    span = ("--ignore-missing", head, *([f"^{commit}"] if commit else ())) if head else ()
    flags = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-show-signature", "--format=")
    listed = git.text(checkout.path, "log", *flags, *span, "--") if span else ""
    return {(path, blob) for blob, path in re.findall(r":\d+ \d+ \w+ (\w+) \w\0([^\0]+)", listed)}


def _deliver(here: Workspace, transfer: Transfer) -> int:
    store.save(
        here.open(transfer.source.kind), transfer.writes, "carry over: records from before `ox init`\n", here.author
    )
    # No sync runs in the source any more, so nothing else would clear a lock that a killed git left there.
    blockers.remove_stale(transfer.source, blockers.lock_files(transfer.source))
    transfer.source.set_refs({CARRIED_REF: transfer.tip})
    return transfer.records
