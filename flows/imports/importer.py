"""Decides what of a reading is new, and writes it in one commit for each repository."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from core import ids, secrets, wording
from core.errors import BadInput
from core.workspace.workspace import Workspace
from flows.imports import batches, links, versions
from flows.imports.known import Known, says_the_same
from flows.imports.reading import ALREADY_HERE, Item, Reading, Remark
from teamctx.memories import editor, files, folding
from teamctx.memories.model import GONE, SCOPES, Fields, Memory, Version

_AUDIENCES = {
    "project": "teammates in this project",
    "team": "the whole team, in every project",
    "personal": "only you",
}


@dataclass(frozen=True)
class Arrival:
    """A memory to import, and those of its versions that ox lacks."""

    source: str
    memory: Memory
    new: Sequence[Version]

    @property
    def is_update(self) -> bool:
        return len(self.new) < len(self.memory.versions)


@dataclass(frozen=True)
class ImportPlan:
    arrivals: list[Arrival]
    skipped: list[Remark]
    lost: list[Remark]

    @property
    def members(self) -> batches.Members:
        return [(each.memory, each.new) for each in self.arrivals]


@dataclass(frozen=True)
class _Entry:
    """An item, and where it goes in ox."""

    item: Item
    memory: Memory  # as the source has it, but with its id in ox
    scope: str
    origin: str
    existing: Memory | None  # what ox already has of it
    is_undone: bool = False  # an undo wrote the last version of `existing`
    refusal: str = ""  # how it is here already, if in another form
    may_update: bool = False  # `existing` is this decision record, and nobody has changed it in ox

    @property
    def id_for_links(self) -> str:
        return (self.existing or self.memory).id


def check_scope(scope: str) -> None:
    if scope not in SCOPES:
        raise BadInput(f"{scope[:40]!r} is not a scope.", f"Choose from {', '.join(SCOPES)}.")


def choose_project(reading: Reading, typed: str) -> str:
    """Returns the source's project that goes into the current one. The last part of its name is enough."""
    projects = reading.projects
    wanted = typed.strip().casefold()
    if not projects:
        return ""
    if wanted:
        exact = [each for each in projects if each.casefold() == wanted]
        found = exact or [each for each in projects if each.casefold().endswith((f"/{wanted}", f"-{wanted}"))]
    else:
        found = projects
    if len(found) == 1:
        return found[0]
    what = f"{typed!r} does not name one of the source's projects" if wanted else "The source has several projects"
    raise BadInput(f"{what}: {wording.some(projects, 100)}.", "Nothing was imported. Choose one with --project NAME.")


def plan(here: Workspace, read: Reading, project: str = "", scope: str = "project") -> ImportPlan:
    """Works out what to write, and changes nothing. Private memories become personal, whatever `scope` says."""
    check_scope(scope)
    reading = _only_project(read, choose_project(read, project))
    known = Known(here)
    entries = [_entry(here, known, item, scope) for item in reading.items]
    targets = _link_targets(entries)
    arrivals: dict[tuple[str, bool], Arrival] = {}
    for entry in entries:
        place = (entry.memory.id, entry.scope == "personal")
        with reading.skipping(entry.item.source):
            if place in arrivals:
                raise BadInput(f"It repeats {arrivals[place].source}.")
            arrivals[place] = _arrival(here, reading, entry, targets)
    return ImportPlan(list(arrivals.values()), reading.skipped, list(dict.fromkeys(reading.lost)))


def _only_project(read: Reading, project: str) -> Reading:
    """Returns a copy in which the other projects' items are skipped."""
    ours = [item for item in read.items if item.project in ("", project)]
    others = [item for item in read.items if item.project not in ("", project)]
    their_sources = {item.source for item in others}
    reading = Reading(ours, list(read.skipped), [each for each in read.lost if each.source not in their_sources])
    for name, number in Counter(item.project for item in others).items():
        reading.skip(name, f"Another project, with {wording.count(number, 'memory', 'memories')}.")
    return reading


def _link_targets(entries: list[_Entry]) -> dict[str, _Entry]:
    """Maps each id or name that a link may use to its entry. A more specific name wins over a less specific one."""
    names = [(rank, name.casefold(), entry) for entry in entries for rank, name in enumerate(entry.item.names)]
    by_name: dict[str, _Entry] = {}
    for _, name, entry in sorted(names, key=lambda each: each[0]):
        by_name.setdefault(name, entry)
    return {entry.item.id or entry.memory.id: entry for entry in entries} | by_name


def _entry(here: Workspace, known: Known, item: Item, asked_scope: str) -> _Entry:
    memory = folding.fold("", item.versions)
    assert memory
    now = memory.now
    scope = asked_scope if now.scope == "project" or asked_scope == "personal" else now.scope
    origin = now.origin if item.id else known.origin_for(now, item.identity)
    if item.id and (scope == "personal" or item.id not in known.foreign):
        identifier = item.id
    else:
        # One source may go into two projects of a team, and each gets its own copy.
        owner = here.key if scope == "project" else scope
        identifier = versions.derived_id(f"{item.id or origin} {owner}".encode())
    kind = "personal" if scope == "personal" else "team"
    existing = known.by_id(identifier, kind)
    if item.is_decision_record and not existing:
        existing = known.with_other_status(item, kind)
        if existing:
            identifier, origin = existing.id, existing.now.origin
    memory = replace(memory, id=identifier)
    is_undone = bool(existing and known.is_undone(existing))
    if existing and is_undone and editor.kind_of(existing.now) != kind:
        existing = None
    if existing or item.exact:
        may_update = bool(existing and item.is_decision_record and known.is_as_imported(existing))
        return _Entry(item, memory, scope, origin, existing, is_undone, may_update=may_update)
    existing = known.by_content(now, origin, kind)
    parts = [] if existing else known.in_other_form(item, kind)
    if parts:
        names = wording.some([ids.short(each.id) for each in parts])
        return _Entry(item, memory, scope, origin, parts[0], refusal=f"{ALREADY_HERE}, cut differently, as {names}.")
    shared = known.in_other_form(item, "team") if now.scope == "personal" and not existing else []
    names = wording.some([ids.short(each.id) for each in shared if each.now.state not in GONE])
    refusal = f"It is private, but an earlier import shared it as {names}. Delete that, and import it again."
    return _Entry(item, memory, scope, origin, existing, refusal=refusal if names else "")


def _arrival(here: Workspace, reading: Reading, entry: _Entry, targets: dict[str, _Entry]) -> Arrival:
    if entry.refusal:
        raise BadInput(entry.refusal)
    item = entry.item
    dead_links: list[Remark] = []

    def link_by_name(name: str, label: str) -> tuple[str, str] | None:
        target = targets.get(name.casefold().removesuffix(".md"))
        if target is None:
            dead_links.append(Remark(item.source, f"The link [[{name}]] leads to nothing that was imported."))
            return None
        # The name makes no label if it is a row number, or if it would show the team what a private note is called.
        is_private = target.scope == "personal" and entry.scope != "personal"
        default_label = "" if is_private or re.fullmatch(r"[#D]\d+", name) else name
        return target.id_for_links, label or default_label

    def link_by_id(name: str, label: str) -> tuple[str, str] | None:
        """A link in ox's own export changes only if its target gets a new id."""
        target = targets.get(name)
        return (target.memory.id, label) if target and target.memory.id != name else None

    def adapt(fields: Fields) -> Fields:
        relink = link_by_id if item.exact else link_by_name
        successor = relink(fields.successor, "") if fields.successor else None
        if successor:
            fields = replace(fields, successor=successor[0])
        elif not item.exact:
            fields = replace(fields, successor="")
        return links.rewritten(_in_project(fields, entry, here.key), relink, targets)

    converted = versions.converted(reading, item, entry.memory, adapt)
    memory = folding.fold(entry.memory.id, converted)
    assert memory
    if entry.existing and entry.is_undone and memory.now.state not in GONE and memory.now != entry.existing.now:
        reading.lost.extend(dead_links)
        return _on_top(item.source, memory, entry.existing)
    if entry.existing and entry.may_update and _has_later_status(memory.now, entry.existing):
        reading.lost.extend(dead_links)
        return _on_top(item.source, memory, entry.existing)
    new = _new_versions(memory, entry.existing) if entry.existing else converted
    reading.lost.extend(dead_links)
    return Arrival(item.source, memory, new)


def _has_later_status(record: Fields, existing: Memory) -> bool:
    """An older checkout brings back no earlier status, and revives no decision that has ended."""
    now = existing.now
    if now.state in GONE or record.scope != now.scope:
        return False
    if record.state == "active" and now.state != "active":
        return False
    if existing.forks:  # teammates imported it at once, with different statuses
        return record.state != "active"
    for version in existing.versions:
        earlier = version.fields
        has_same_text = says_the_same(record, replace(earlier, title=record.title))
        if has_same_text and record.state == earlier.state and record.successor in ("", earlier.successor):
            return False
    return True


def _on_top(source: str, memory: Memory, existing: Memory) -> Arrival:
    """Writes the source's current versions above what ox has, such as an undo or an earlier status."""
    new = []
    for head in memory.heads:
        version = replace(head, replaces=existing.head_ids)
        new.append(replace(version, id=versions.derived_id(memory.id.encode() + files.encode(version), version.at)))
    earlier = () if existing.now.state in GONE else existing.versions
    return Arrival(source, replace(memory, versions=(*earlier, *new)), new)


def _in_project(fields: Fields, entry: _Entry, key: str) -> Fields:
    """Gives one version its scope and origin, and moves it and its citations to the project with this key."""
    item = entry.item
    keeps_scope = item.exact and entry.scope == entry.memory.now.scope
    scope = fields.scope if keeps_scope else entry.scope
    citations = []
    for citation in fields.citations:
        is_of_source = not item.id or (item.project and citation.project == item.project)
        citations.append(replace(citation, project=key) if is_of_source else citation)
    project = key if scope == "project" else ""
    origin = fields.origin if item.exact else entry.origin
    return replace(fields, scope=scope, project=project, origin=origin, citations=tuple(citations))


def _new_versions(memory: Memory, existing: Memory) -> list[Version]:
    """Returns the source's later versions if nobody has changed the memory in ox, and otherwise raises BadInput."""
    have = {each.id for each in existing.versions}
    source_is_ahead = existing.id == memory.id and have < {each.id for each in memory.versions}
    if editor.kind_of(memory.now) != editor.kind_of(existing.now):
        if memory.now.state == "moved":
            return list(memory.versions)
    elif source_is_ahead and existing.now.state not in GONE:
        return [each for each in memory.versions if each.id not in have]
    state = "" if existing.now.state == "active" else f", and is {existing.now.state}"
    message = f"{ALREADY_HERE} as {ids.short(existing.id)}{state}."
    if not any(says_the_same(memory.now, each.fields) for each in existing.versions):
        message += " The source's text differs, and ox's stays."
    raise BadInput(message)


def apply(here: Workspace, planned: ImportPlan, agent: str = "", source_name: str = "") -> None:
    """`source_name` goes into the commit, for the list of imports."""
    name = wording.shortened(secrets.redact(source_name), 100)
    note = batches.SOURCE_LINE + name if name else ""
    along = batches.records(here, planned.members)
    editor.Editor(here, agent).add_imported(planned.members, along, note=note)


def report(planned: ImportPlan) -> dict[str, Any]:
    """Returns the JSON report. Deleted memories are imported so that they stay deleted, but are not counted."""
    living = [each for each in planned.arrivals if each.memory.now.state not in GONE]
    new = [each for each in living if not each.is_update]
    return {
        "import": batches.id_of(planned.members) or None,
        "imported": len(new),
        "updated": len(living) - len(new),
        "personal": sum(each.memory.now.scope == "personal" for each in new),
        "memories": [
            {"source": each.source, "id": each.memory.id, "title": each.memory.now.heading, "versions": len(each.new)}
            | {"scope": each.memory.now.scope, "state": each.memory.now.state}
            | {"seen_by": _AUDIENCES.get(each.memory.now.scope, "")}
            for each in living
        ],
        "skipped": [vars(each) for each in planned.skipped],
        "not_carried": [vars(each) for each in planned.lost],
    }
