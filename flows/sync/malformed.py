"""The records that cannot be read."""

from collections.abc import Callable, Iterator

from core.repo.snapshot import Snapshot
from ledger.murmurs import murmur
from ledger.plans import lookup as plans
from ledger.sessions import reading as sessions
from merge import conflicts
from teamctx import observations, rulings
from teamctx.discussions import lookup as discussions
from teamctx.documents import rows as documents
from teamctx.memories import folding

# One row for each record type. Each yields its faults as `path: why`.
RECORD_TYPES: tuple[Callable[[Snapshot], Iterator[str]], ...] = (
    observations.malformed,
    conflicts.malformed,
    rulings.malformed,
    folding.malformed,
    murmur.malformed,
    plans.malformed,
    sessions.malformed,
    discussions.malformed,
    documents.malformed,
)


def find(snapshot: Snapshot) -> Iterator[str]:
    for find_faults in RECORD_TYPES:
        yield from find_faults(snapshot)
