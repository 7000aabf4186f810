"""Records that readers skip, and conflicts that wait for a person."""

from collections.abc import Callable, Iterator

from core.repo.snapshot import Snapshot
from flows.doctor.findings import Finding, Site
from ledger.murmurs import murmur
from ledger.plans import lookup
from ledger.sessions import reading
from merge import conflicts
from teamctx import observations, rulings
from teamctx.discussions import lookup as discussions
from teamctx.documents import rows as documents
from teamctx.memories import folding


def _observations(snapshot: Snapshot) -> Iterator[str]:
    for path, data in snapshot.files(observations.FOLDER):
        if observations.is_observation(path) and (faults := observations.parse(path, data)[1]):
            yield faults[0] + (f" (and {len(faults) - 1:,} more)" if faults[1:] else "")


def _conflicts(snapshot: Snapshot) -> Iterator[str]:
    for name in snapshot.names(conflicts.FOLDER):
        folder = f"{conflicts.FOLDER}/{name}"
        if conflicts.parked(snapshot, name) is None:
            yield f"{folder}: it has no readable conflict.json"
        for file in snapshot.names(folder):
            is_resolution = file.startswith("resolution-") and file.endswith(".json")
            if is_resolution and not conflicts.parse_resolution(file, snapshot.read(f"{folder}/{file}")):
                yield f"{folder}/{file}: it is not a resolution"


# One row for each record type. Each names what is malformed as `path: why`.
RECORD_TYPES: tuple[Callable[[Snapshot], Iterator[str]], ...] = (
    _observations,
    _conflicts,
    rulings.malformed,
    folding.malformed,
    murmur.malformed,
    lookup.malformed,
    reading.malformed,
    discussions.malformed,
    documents.malformed,
)


def malformed(site: Site) -> Iterator[Finding]:
    snapshot = Snapshot.of(site.checkout)
    for fault in (fault for faults in RECORD_TYPES for fault in faults(snapshot)):
        remedy = "Readers skip it. Mend it there, or remove it with `git rm` and `git commit`."
        yield Finding("malformed", f"{snapshot.checkout.path}/{fault}. {remedy}")


def open_conflicts(site: Site) -> Iterator[Finding]:
    for each in conflicts.still_open(site.checkout):
        yield Finding("conflict", f"A conflict in {each.path} waits: {each.why}. Run `ox conflicts show {each.id}`.")
