"""Which versions each import wrote, so that a whole import can be listed and undone.

This is kept beside the memories, since the first release would carry an unknown key of a version into every later edit.
A file holds nothing of who imported or when, so teammates who import at once write the same one. The commit says that.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from core import clock, ids, json_values
from core.errors import BadInput
from core.repo import git
from core.repo.checkout import Checkout
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.workspace.workspace import Workspace
from flows.imports.versions import derived_id
from teamctx.memories import editor, folding, lookup, undo
from teamctx.memories.lookup import Stored
from teamctx.memories.model import GONE, Fields, Memory, Version

FOLDER = ".ox/imports"
SOURCE_LINE = "Source: "  # in the commit's message
_IMPORTED = "imported"
_UNDONE = "undone"

Members = Sequence[tuple[Memory, Sequence[Version]]]


@dataclass
class Batch:
    id: str
    versions: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # by kind of repository, and memory
    is_undone: bool = False


def id_of(members: Members) -> str:
    """Personal memories count only if there are no others, since a teammate's differ."""
    shared = [each for each in members if editor.kind_of(each[0].now) == "team"]
    names = sorted(f"{memory.id} {version.id}" for memory, versions in shared or members for version in versions)
    return derived_id(" ".join(names).encode()) if names else ""


def _writes(here: Workspace, batch: str, event: str, members: Members, kinds: set[str]) -> dict[str, Write]:
    found = {}
    for kind in kinds:
        ours = sorted((each for each in members if editor.kind_of(each[0].now) == kind), key=lambda each: each[0].id)
        listed = {memory.id: [each.id for each in versions] for memory, versions in ours}
        data = json_values.dump({"schema_version": 1, "project": here.key, event: listed})
        found[kind] = Write(f"{FOLDER}/{batch}/{hashlib.sha256(data).hexdigest()[:16]}.json", data)
    return found


def records(here: Workspace, members: Members) -> dict[str, Write]:
    """The file that records this import, for each repository that it writes to."""
    return _writes(here, id_of(members), _IMPORTED, members, {editor.kind_of(memory.now) for memory, _ in members})


def _stored(here: Workspace) -> Iterator[tuple[str, str, json_values.Record]]:
    """Each readable file's kind of repository, import and content."""
    for kind in lookup.KINDS:
        for path, data in Snapshot.of(here.checkout(kind)).files(FOLDER):
            record = json_values.load(data)
            if record:
                yield kind, path.split("/")[2], record


def imported_memories(here: Workspace) -> set[str]:
    return {memory for _, _, record in _stored(here) for memory in json_values.table(record, _IMPORTED)}


def imported_versions(here: Workspace) -> set[str]:
    return _versions(here, _IMPORTED)


def undoing_versions(here: Workspace) -> set[str]:
    """The versions that undid an import. Unlike a person's deletion, they do not keep the source from coming again."""
    return _versions(here, _UNDONE)


def _versions(here: Workspace, event: str) -> set[str]:
    tables = (json_values.table(record, event) for _, _, record in _stored(here))
    return {version for table in tables for versions in table.values() for version in json_values.strings(versions)}


def _read(here: Workspace) -> list[Batch]:
    found: dict[str, Batch] = {}
    for kind, name, record in _stored(here):
        if json_values.string(record, "project") in (here.key, *here.identities):
            batch = found.setdefault(name, Batch(name))
            batch.is_undone |= _UNDONE in record
            for memory, versions in json_values.table(record, _IMPORTED).items():
                batch.versions[kind, memory] = json_values.strings(versions)
    return list(found.values())


def _commits(checkout: Checkout) -> dict[str, dict[str, str]]:
    """When each import was made, by whom and from what."""
    head = checkout.head() if checkout.exists else None
    if not head:
        return {}
    form = "--format=%x01%aI%x02%an%x02%b%x02"
    log = git.text(checkout.path, "log", form, "--name-only", "--no-renames", "--diff-filter=A", head, "--", FOLDER)
    found = {}
    for commit in log.split("\x01")[1:]:  # the oldest comes last, and wins
        at, author, body, paths = (*commit.split("\x02", 3), "", "", "")[:4]
        moment = clock.parse(at)
        source = body.partition(SOURCE_LINE)[2].partition("\n")[0]
        for path in paths.split():
            name = path.removeprefix(f"{FOLDER}/").partition("/")[0]
            found[name] = {"at": clock.stamp(moment) if moment else "", "author": author, "source": source}
    return found


def listed(here: Workspace) -> list[dict[str, Any]]:
    """This project's imports, oldest first."""
    commits = _commits(here.checkout("personal")) | _commits(here.checkout("team"))
    rows: list[dict[str, Any]] = []
    for batch in _read(here):
        commit = commits.get(batch.id, {"at": "", "author": "", "source": ""})
        memories = [memory for _, memory in batch.versions]
        personal = sum(kind == "personal" for kind, _ in batch.versions)
        rows.append({"id": batch.id, **commit, "memories": memories, "personal": personal, "undone": batch.is_undone})
    return sorted(rows, key=lambda row: (row["at"], row["id"]))


def undo_import(here: Workspace, typed: str, *, dry_run: bool = False) -> dict[str, Any]:
    """Deletes what the import added, and takes back what it updated. A memory that has changed since is kept."""
    batch = ids.pick(_read(here), typed, lambda each: each.id, "import", "ox memory import --list")
    if batch.is_undone:
        raise BadInput(f"The import {ids.short(batch.id)} is undone already.", "Nothing was changed.")
    snapshots = {kind: Snapshot.of(here.checkout(kind)) for kind in lookup.KINDS}
    members: list[tuple[Memory, Sequence[Version]]] = []
    kept = []
    for (kind, name), versions in batch.versions.items():
        memory = folding.read(snapshots[kind], name, here.author.name) if name.replace("-", "").isalnum() else None
        if memory is None or memory.now.state in GONE:
            continue
        version = _undoing(here, Stored(here.checkout(kind), memory), versions)
        if version:
            members.append((memory, [version]))
        else:
            kept.append(memory)
    if not dry_run:
        along = _writes(here, batch.id, _UNDONE, members, {kind for kind, _ in batch.versions})
        editor.Editor(here).add_imported(members, along, verb="undo import")
    undone = [_row(memory) for memory, _ in members]
    return {"import": batch.id, "undone": undone, "kept": [_row(each) for each in kept], "dry_run": dry_run}


def _row(memory: Memory) -> Mapping[str, str]:
    return {"id": memory.id, "title": memory.now.heading, "scope": memory.now.scope}


def _undoing(here: Workspace, stored: Stored, imported: Sequence[str]) -> Version | None:
    """The version that puts a memory back as it was before the import, or None if it has changed since."""
    memory = stored.memory
    after = undo.as_opened(stored, imported)
    if after is None or memory.faults or memory.drafts:
        return None
    if (memory.now, memory.forks) != (after.memory.now, after.memory.forks):
        return None
    earlier = {each.id for each in after.memory.versions} - set(imported)
    before = undo.as_opened(stored, earlier)
    now = memory.now
    fields = Fields(state="deleted", scope=now.scope, project=now.project, origin=now.origin)
    if before and before.memory.now.state not in GONE:
        fields = replace(before.memory.now, scope=now.scope, project=now.project)
    return Version(ids.new(), fields, memory.head_ids, clock.stamp(), here.author.name)
