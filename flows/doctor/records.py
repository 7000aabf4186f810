"""Records that are malformed or have a newer format, and conflicts that wait for a person."""

import shlex
from collections.abc import Iterator

from core import formats
from core.repo.snapshot import Snapshot
from flows.doctor.findings import Finding, Site
from flows.sync.malformed import find as find_malformed
from merge import conflicts
from teamctx.memories import folding
from teamctx.memories.model import CHOICES
from teamctx.memories.model import FOLDER as MEMORIES


def malformed(site: Site) -> Iterator[Finding]:
    snapshot = Snapshot.of(site.checkout)
    for fault in find_malformed(snapshot):
        problem = f"{snapshot.checkout.path}/{fault}."
        if fault.endswith(formats.NEWER):
            yield Finding("newer-format", f"{problem} The record is sound: leave it as it is.")
        else:
            yield Finding("malformed", f"{problem} {_remedy(snapshot, fault)}")


def _remedy(snapshot: Snapshot, fault: str) -> str:
    folder = fault.removeprefix(f"{MEMORIES}/").partition("/")[0]
    memory = folding.read(snapshot, folder) if fault.startswith(f"{MEMORIES}/") else None
    if memory is None:
        return "Mend it there, or remove it with `git rm` and `git commit`."
    verb = "edit" if memory.now.state in CHOICES["state"] else "restore"  # an edit keeps the state
    name = shlex.quote(memory.id)
    return f"Mend it with `ox memory {verb} {name}`, or remove it with `ox memory delete {name}`."


def open_conflicts(site: Site) -> Iterator[Finding]:
    for each in conflicts.still_open(site.checkout):
        yield Finding("conflict", f"A conflict in {each.path} waits: {each.why}. Run `ox conflicts show {each.id}`.")
