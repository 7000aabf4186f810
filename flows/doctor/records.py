"""Records that are malformed or have a newer format, texts that are missing, broken rules, and open conflicts."""

import shlex
from collections.abc import Iterator

from core import formats, wording
from core.repo import lfs_store
from core.repo.snapshot import Snapshot
from core.workspace import house_rules
from flows.doctor.findings import Finding, Needs, Site
from flows.sync import large_files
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


def missing_texts(site: Site) -> Iterator[Finding]:
    checkout = site.checkout
    paths = large_files.all_missing(checkout)
    if not paths:
        return

    def fetch() -> str:
        large_files.fetch(checkout, paths, site.network)
        return "Fetched them."

    failures = lfs_store.last_failures(checkout)
    why = lfs_store.obstacle(checkout) or next((failures[path] for path in paths if path in failures), "")
    what = f"{wording.count(len(paths), 'file')} of the {checkout.kind} repository ({wording.some(paths, 2)})"
    message = f"Git LFS holds {what}, which cannot be read or searched here: {why or 'nothing has asked for them yet'}."
    needs = Needs.PERSON if why else Needs.NOTHING
    yield Finding(
        "lfs", f"{message} `ox doctor --fix` fetches them, with git-lfs.", needs, fetch, subject=checkout.path
    )


def broken_rules(site: Site) -> Iterator[Finding]:
    if site.place.kind == "team":
        yield from (Finding("redact", fault) for fault in house_rules.faults(site.users))
