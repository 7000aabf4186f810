"""Carries records from a project's local repositories into the ones that it is bound to now.

The source stays as it is, and a ref in it marks how far it has been carried. So a write that lands there at
the same moment goes with the next sync, and carrying again after a crash adds nothing twice.
"""

from dataclasses import dataclass

from core import hand_edits, history, snapshot, store
from core.checkout import Checkout
from core.pending import Write
from flows import kinds, workspace
from flows.workspace import Workspace
from teamctx import observations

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


def waiting(here: Workspace, kind: str) -> list[Load]:
    sources = (workspace.checkout_of(kind, None, name) for name in here.identities)
    target = here.checkout(kind)
    loads = (_load(here, source) for source in sources if source.exists and source.path != target.path)
    return [load for load in loads if load]


def _load(here: Workspace, source: Checkout) -> Load | None:
    with store.writing(source):
        hand_edits.commit(source, hand_edits.find(source, kinds.RULES[source.kind].is_record))
        tip = source.head()

    def content(path: str, entry: history.Entry | None) -> bytes | None:
        data = snapshot.content(source, entry)
        if data and observations.is_observation(path):
            return observations.rekey(data, here.identities, here.key)
        return data

    changes = history.difference(source, source.resolve(_CARRIED), tip)
    writes = [
        Write(path, content(path, new), replaces=content(path, old))
        for path, (old, new) in changes.items()
        if new and new.is_file and "\n" not in path
    ]
    return Load(source, tip, writes) if tip and writes else None


def over(here: Workspace, kind: str) -> int:
    """Returns how many records went."""
    loads = waiting(here, kind)
    for load in loads:
        store.save(here.open(kind), load.writes, "carry over: records from before `ox init`\n", here.author)
        load.source.set_refs({_CARRIED: load.tip})
    return sum(load.records for load in loads)
