"""Carries records from a project's local repositories into the ones that it is bound to now.

The source stays as it is, and a ref in it marks how far it has been carried. So a write that lands there at
the same moment goes with the next sync, and carrying again after a crash adds nothing twice.
"""

from dataclasses import dataclass

from core.repo import blockers, hand_edits, history, snapshot, store
from core.repo.checkout import BASE_REF, Checkout
from core.repo.pending import Write
from core.workspace import workspace
from core.workspace.workspace import Workspace
from flows.sync import rules
from teamctx import observations
from teamctx.memories.model import FOLDER as MEMORIES

_CARRIED = "refs/ox/carried"


@dataclass(frozen=True)
class Load:
    source: Checkout
    tip: str
    writes: list[Write]

    @property
    def records(self) -> int:
        """Observations count one by one, and any other file as one."""
        return sum(
            len(observations.parse(write.path, write.data or b"")[0]) if observations.is_observation(write.path) else 1
            for write in self.writes
        )


def waiting(here: Workspace, kind: str, *, commit: bool = True) -> list[Load]:
    """Without `commit` it changes nothing, and leaves out what is not committed yet."""
    sources = (workspace.checkout_of(kind, None, name) for name in here.identities)
    target = here.checkout(kind)
    loads = (_load(here, source, commit) for source in sources if source.exists and source.path != target.path)
    return [load for load in loads if load]


def _load(here: Workspace, source: Checkout, commit: bool) -> Load | None:
    if commit:
        with store.writing(source):
            hand_edits.commit(source, hand_edits.find(source, rules.RULES[source.kind].is_record))
    tip = source.head()

    def content(path: str, entry: history.Entry | None) -> bytes | None:
        data = snapshot.content(source, entry)
        if data and observations.is_observation(path):
            return observations.rekey(data, here.identities, here.key)
        if data and path.startswith(f"{MEMORIES}/"):
            from teamctx.memories import files

            return files.rekey(data, here.identities, here.key)
        return data

    changes = history.difference(source, source.resolve(BASE_REF) or source.resolve(_CARRIED), tip)
    writes = [
        Write(path, content(path, new), replaces=content(path, old))
        for path, (old, new) in changes.items()
        if new and new.is_file and "\n" not in path
    ]
    return Load(source, tip, writes) if tip and writes else None


def over(here: Workspace, kind: str) -> int:
    """Returns how many records went."""
    return sum(_deliver(here, load) for load in waiting(here, kind))


def after_move(here: Workspace, old: Checkout) -> int | None:
    """Brings along what was not pushed to a remote's former URL. None when the new one is another repository."""
    new, base = here.checkout(old.kind), old.resolve(BASE_REF) if old.exists else None
    if base is None or base not in new.repository:
        return None
    load = _load(here, old, commit=True)
    return _deliver(here, load) if load else 0


def _deliver(here: Workspace, load: Load) -> int:
    store.save(here.open(load.source.kind), load.writes, "carry over: records from before `ox init`\n", here.author)
    # No sync runs in the source any more, so nothing else would clear a lock that a killed git left there.
    blockers.remove_stale(load.source, blockers.lock_files(load.source))
    load.source.set_refs({_CARRIED: load.tip})
    return load.records
