"""Decides what of a reading is new, and writes it in one commit for each repository."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from core import ids, wording
from core.errors import BadInput
from core.repo import store
from core.workspace.workspace import Workspace
from flows.imports import links, versions
from flows.imports.reading import Item, Reading, Remark
from teamctx.memories import editor, folding, lookup
from teamctx.memories.model import GONE, SCOPES, Fields, Memory, Version


@dataclass(frozen=True)
class Arrival:
    source: str
    memory: Memory
    new: Sequence[Version]

    @property
    def is_update(self) -> bool:
        return len(self.new) < len(self.memory.versions)


@dataclass(frozen=True)
class Plan:
    arrivals: list[Arrival]
    skipped: list[Remark]
    lost: list[Remark]


@dataclass(frozen=True)
class _Entry:
    """An item with its place in ox."""

    item: Item
    memory: Memory  # still in the source's terms, but with its id
    scope: str
    origin: str
    twin: Memory | None  # what ox already has of it


@dataclass
class _Known:
    """What the repositories hold, with all that was since edited, moved, retired or deleted."""

    by_id: dict[str, dict[str, Memory]] = field(default_factory=dict)
    by_mark: dict[tuple[bool, str], Memory] = field(default_factory=dict)
    foreign: set[str] = field(default_factory=set)  # the team's ids that were only ever another project's

    @classmethod
    def of(cls, here: Workspace) -> "_Known":
        known, ours = cls(), {"", here.key, *here.identities}
        for stored in lookup.every(here):
            memory, kind = stored.memory, stored.checkout.kind
            known.by_id.setdefault(memory.id, {})[kind] = memory
            mine = [each.fields for each in memory.versions if each.fields.project in ours]
            if not mine:
                known.foreign.add(memory.id)
            for fields in mine:
                for mark in filter(None, (fields.origin, _saying(fields), _saying(replace(fields, title="")))):
                    known.by_mark[kind == "personal", mark] = memory
        return known

    def twin(self, identifier: str, scope: str, marks: Sequence[str]) -> Memory | None:
        if kinds := self.by_id.get(identifier):
            return kinds.get("personal" if scope == "personal" else "team") or next(iter(kinds.values()))
        return next(filter(None, (self.by_mark.get((scope == "personal", mark)) for mark in marks)), None)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _saying(fields: Fields) -> str:
    """Equal for equal titles and texts, whatever their case, their spacing and the spelling of their links."""
    said = f"{fields.title and fields.title.strip() + ':'} {fields.text} {fields.rationale} {fields.alternatives}"
    return (
        _digest(" ".join(re.sub(links.LINK, "[[]]", unicodedata.normalize("NFC", said)).casefold().split()))
        if fields.text
        else ""
    )


def choose(reading: Reading, typed: str) -> str:
    """The source's project that goes into the current one. The last part of a name is enough."""
    projects, wanted = reading.projects, typed.strip().casefold()
    if len(projects) <= 1 and not wanted:
        return "".join(projects)
    endings = (f"/{wanted}", f"-{wanted}")
    found = [each for each in projects if each.casefold() == wanted]
    found = found or [each for each in projects if wanted and each.casefold().endswith(endings)]
    if len(found) == 1 or not projects:
        return "".join(found)
    what = f"{typed!r} does not name one of the source's projects" if wanted else "The source has several projects"
    raise BadInput(f"{what}: {wording.some(projects, 100)}.", "Nothing was imported. Choose one with --project NAME.")


def plan(here: Workspace, read: Reading, project: str = "", scope: str = "project") -> Plan:
    """It changes nothing. `scope` is for the source's project memories; private ones are personal whatever it says."""
    if scope not in SCOPES:
        raise BadInput(f"{scope[:40]!r} is no scope of a memory.", f"Choose from {', '.join(SCOPES)}.")
    chosen, known = choose(read, project), _Known.of(here)
    others = [item for item in read.items if item.project not in ("", chosen)]
    elsewhere = {item.source for item in others}
    reading = Reading([], list(read.skipped), [each for each in read.lost if each.source not in elsewhere])
    for name, number in Counter(item.project for item in others).items():
        reading.skipped.append(Remark(name, f"Another project, with {wording.count(number, 'memory', 'memories')}."))
    entries = [_entry(here, known, item, scope) for item in read.items if item.project in ("", chosen)]
    targets: dict[str, _Entry] = {}
    for rank, entry in sorted(((n, e) for e in entries for n in range(len(e.item.names))), key=lambda each: each[0]):
        targets.setdefault(entry.item.names[rank].casefold(), entry)
    targets = {each.item.id or each.memory.id: each for each in entries} | targets
    arrivals: dict[tuple[str, bool], Arrival] = {}
    for entry in entries:
        with reading.skipping(entry.item.source):
            if first := arrivals.get(place := (entry.memory.id, entry.scope == "personal")):
                raise BadInput(f"It repeats {first.source}.")
            arrivals[place] = _arrival(here, reading, entry, targets)
    return Plan(list(arrivals.values()), reading.skipped, list(dict.fromkeys(reading.lost)))


def _entry(here: Workspace, known: _Known, item: Item, asked: str) -> _Entry:
    memory = folding.fold("", item.versions)
    assert memory
    now = memory.now
    scope = asked if now.scope == "project" or asked == "personal" else now.scope
    origin = now.origin if item.id else "import:" + _digest(item.identity or _saying(now) + " ".join(now.links))
    # One source may go into two projects of a team, and each gets its own copy.
    seed = f"{item.id or origin} {here.key if scope == 'project' else scope}".encode()
    keeps_id = item.id and (scope == "personal" or item.id not in known.foreign)
    identifier = item.id if keeps_id else versions.derived_id(seed)
    twin = known.twin(identifier, scope, () if item.exact else (origin, _saying(now)))
    return _Entry(item, replace(memory, id=identifier), scope, origin, twin)


def _arrival(here: Workspace, reading: Reading, entry: _Entry, targets: dict[str, _Entry]) -> Arrival:
    item, twin, dangling = entry.item, entry.twin, list[Remark]()

    def lead(name: str, label: str) -> tuple[str, str] | None:
        target = targets.get(name.casefold().removesuffix(".md"))
        if target is None:
            dangling.append(Remark(item.source, f"The link [[{name}]] leads to nothing that was imported."))
            return None
        # A private note's name is its owner's too.
        hidden = target.scope == "personal" != entry.scope or re.fullmatch(r"[#D]\d+", name)
        return (target.twin or target.memory).id, label or ("" if hidden else name)

    def renamed(name: str) -> str | None:
        target = targets.get(name)
        return target.memory.id if target and target.memory.id != name else None

    def adapt(fields: Fields) -> Fields:
        scope = fields.scope if item.exact and entry.scope == entry.memory.now.scope else entry.scope
        cited = (
            replace(each, project=here.key) if not item.id or each.project == item.project != "" else each
            for each in fields.citations
        )
        fields = replace(fields, scope=scope, project=here.key if scope == "project" else "", citations=tuple(cited))
        if item.exact:
            successor = renamed(fields.successor) or fields.successor
            relinked = links.rewritten(fields, lambda name, label: (new, label) if (new := renamed(name)) else None)
            return replace(relinked, successor=successor)
        successor = fields.successor and (lead(fields.successor, "") or ("", ""))[0]
        return replace(links.rewritten(fields, lead), origin=entry.origin, successor=successor)

    stored = versions.converted(reading, item, entry.memory, adapt)
    memory = folding.fold(entry.memory.id, stored)
    assert memory
    new = _news(memory, twin) if twin else stored
    reading.lost.extend(dangling)
    return Arrival(item.source, memory, new)


def _news(memory: Memory, twin: Memory) -> list[Version]:
    """The source's later versions, but only while nobody has changed the memory in ox."""
    have = {each.id for each in twin.versions}
    if editor.kind_of(memory.now) != editor.kind_of(twin.now):
        if memory.now.state == "moved":
            return list(memory.versions)
    elif twin.id == memory.id and twin.now.state not in GONE and have < {each.id for each in memory.versions}:
        return [each for each in memory.versions if each.id not in have]
    state = "" if twin.now.state == "active" else f", and is {twin.now.state}"
    seen = _saying(memory.now) in {_saying(each.fields) for each in twin.versions}
    differs = "" if seen else " The source's text differs, and ox's stays."
    raise BadInput(f"It is already here as {ids.short(twin.id)}{state}.{differs}")


def apply(here: Workspace, planned: Plan) -> None:
    for kind in lookup.KINDS:
        arrivals = [each for each in planned.arrivals if editor.kind_of(each.memory.now) == kind]
        writes = [write for each in arrivals for write in editor.writes(each.memory.id, each.new)]
        if writes:
            message = f"import: {wording.count(len(arrivals), 'memory', 'memories')}\n"
            store.save(here.open(kind), writes, message, here.author)


def report(planned: Plan) -> dict[str, Any]:
    """The JSON document. Deleted memories come along in ox's export, so that they stay deleted, but do not count."""
    living = [each for each in planned.arrivals if each.memory.now.state not in GONE]
    new = [each for each in living if not each.is_update]
    return {
        "imported": len(new),
        "updated": len(living) - len(new),
        "personal": sum(each.memory.now.scope == "personal" for each in new),
        "memories": [
            {"source": each.source, "id": each.memory.id, "title": each.memory.now.heading, "versions": len(each.new)}
            | {"scope": each.memory.now.scope, "state": each.memory.now.state}
            for each in living
        ],
        "skipped": [vars(each) for each in planned.skipped],
        "not_carried": [vars(each) for each in planned.lost],
    }
