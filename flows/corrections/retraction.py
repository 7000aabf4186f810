"""Takes back observations, or all that one session wrote, and undoes that.

What a session's retraction writes is marked as a session of its own. So to undo it is to take that one back in turn.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from core import json_values, text
from core.errors import Ambiguous, BadInput
from core.repo.snapshot import Snapshot
from core.search import records, standing
from core.search.standing import Effect
from core.workspace.workspace import Workspace
from flows.corrections import choosing
from ledger.sessions import lookup as sessions
from teamctx import rulings
from teamctx.distill.selection import Fact
from teamctx.documents import rows as documents
from teamctx.memories import drafts, folding, lookup
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored
from teamctx.memories.model import FOLDER, GONE, SESSION, Fields
from teamctx.memories.undo import as_opened
from teamctx.rulings import Ruling

_RETRACTION_OF = "retraction of "


@dataclass
class Plan:
    """What is to be taken back. Nothing is written until `apply`."""

    session: str = ""  # marks what `apply` writes
    facts: list[Fact] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    memories: list[tuple[Stored, dict[str, Any]]] = field(default_factory=list)  # each with the changes to make
    undone: dict[str, list[Effect]] = field(default_factory=dict)  # by the repository's kind
    left: list[Stored] = field(default_factory=list)  # someone has written over what the session did

    @property
    def restored(self) -> list[str]:
        """The ids of the records that a ruling had taken out of use."""
        effects = (each for some in self.undone.values() for each in some if each.how in standing.WITHDRAWALS)
        return sorted({each.id for each in effects}.difference(self.retracted))

    @property
    def retracted(self) -> tuple[str, ...]:
        return (*(each.id for each in self.facts), *self.documents)


def _outlived(here: Workspace, names: Collection[str], withdrawn: Collection[str]) -> set[str]:
    """Those that another record has replaced since. What they had replaced in turn is no more true than before."""
    with lookup.open_index(here) as searcher:
        successors = {it.id: it.other for it in records.effects_on(searcher, names) if it.how == standing.REPLACED}
        for memory in lookup.select(searcher, records.Query("memory", {"id": names, "mark": ["replaced"]})):
            successors[memory.id] = memory.details["superseded_by"]
    outlived = {name for name, successor in successors.items() if successor not in withdrawn}
    while more := {name for name, successor in successors.items() if successor in outlived} - outlived:
        outlived |= more
    return outlived


def of_facts(here: Workspace, facts: Sequence[Fact]) -> Plan:
    """What they had replaced comes back."""
    plan = Plan(facts=list(facts))
    names = set(plan.retracted) - _outlived(here, plan.retracted, plan.retracted)
    for kind in lookup.KINDS:
        with records.opened(here, rulings.SOURCE, kind) as searcher:
            plan.undone[kind] = records.replaced_by(searcher, names)
    with lookup.open_index(here) as searcher:
        retired = lookup.select(searcher, records.Query("memory", {"mark": ["replaced"]}))
    for each in retired:
        stored = lookup.by_id(here, each.id) if each.details["superseded_by"] in names else None
        if stored:
            plan.memories.append((stored, {"state": "active", "reason": "", "successor": ""}))
    return plan


def of_session(here: Workspace, typed: str, *, undo: bool = False) -> Plan:
    """`typed` is a session's id, or a start of it that no other has."""
    snapshots = {kind: Snapshot.of(here.checkout(kind)) for kind in lookup.KINDS}
    written = {kind: list(_memories_by_session(snapshot)) for kind, snapshot in snapshots.items()}
    ruled = {kind: rulings.every(snapshot) for kind, snapshot in snapshots.items()}
    known = {name for some in written.values() for name, _ in some} | choosing.sessions(here)
    known |= {each.session for some in ruled.values() for each in some.values()}
    imported = {
        folder.removeprefix(f"{documents.FOLDER}/"): json_values.string(metadata, "session")
        for folder, metadata in documents.stored(snapshots["team"])
    }
    known |= set(imported.values())
    names, recorded = _names_of(here, typed, {name for name in known if not name.startswith(_RETRACTION_OF)})
    facts = [] if undo else choosing.of_session(here, names, recorded)
    plan = of_facts(here, facts)
    if undo:
        names = {_RETRACTION_OF + name for name in names}
    plan.session = _RETRACTION_OF + min(names)
    plan.documents = _not_retracted(here, [name for name, session in imported.items() if session in names])
    memories = {memory for some in written.values() for session, memory in some if session in names}
    withdrawn = {*plan.retracted, *memories}
    outlived = _outlived(here, withdrawn, withdrawn)
    for kind, snapshot in snapshots.items():
        effects = (
            it for path, each in ruled[kind].items() if each.session in names for it in rulings.effects(path, each)
        )
        reversible = [each for each in effects if each.other not in outlived]
        plan.undone[kind] = _still_counting(here, kind, [*plan.undone[kind], *reversible])
        for name in sorted({memory for session, memory in written[kind] if session in names}):
            plan.memories = [each for each in plan.memories if each[0].memory.id != name]
            stored = _with_drafts_of(snapshot, name, names)
            if stored and stored.memory.now.successor not in outlived:
                _add_memory(plan, stored, names)
    return plan


def _not_retracted(here: Workspace, names: list[str]) -> list[str]:
    with records.opened(here, rulings.SOURCE, "team") as searcher:
        retracted = {each.id for each in records.effects_on(searcher, names) if each.how == standing.RETRACTED}
    return [name for name in names if name not in retracted]


def _memories_by_session(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    for path, _ in snapshot.walk(FOLDER):
        if path.endswith(SESSION):
            yield text.leniently(snapshot.read(path) or b"").strip(), path.split("/")[2]


def _names_of(here: Workspace, typed: str, known: set[str]) -> tuple[set[str], sessions.Found | None]:
    """A recorded session has three names: its id, its folder's and its agent's own."""
    wanted = typed.strip()
    fitting = {wanted} & known
    if not fitting and len(wanted) >= records.SHORTEST_ID:
        fitting = {name for name in known if name.lower().startswith(wanted.lower())}
    recorded = {each.id for name, each in sessions.by_name(here, fitting).items() if name in fitting}
    try:
        found = sessions.find(here, recorded.pop() if len(recorded) == 1 else wanted)
    except BadInput as error:
        if not fitting and isinstance(error, Ambiguous):
            raise
        found = None
    names = {found.session.id, found.session.name, found.session.native} - {""} if found else set()
    if wanted in known and wanted not in names:
        return {wanted}, None
    if len(fitting - names) + bool(found) > 1:
        raise BadInput(f"{typed!r} fits more than one session.", "Nothing was changed. Give more of the id.")
    return names or fitting or {wanted}, found


def _still_counting(here: Workspace, kind: str, effects: Sequence[Effect]) -> list[Effect]:
    with records.opened(here, rulings.SOURCE, kind) as searcher:
        every = records.effects_on(searcher, {each.id for each in effects}, holding=False)
    undone = standing.undone(every)
    return [each for each in effects if (each.id, each.ruling) not in undone]


def _with_drafts_of(snapshot: Snapshot, name: str, names: set[str]) -> Stored | None:
    """The memory as the session's own agent reads it."""
    theirs = (it.memory for it in drafts.of_memory(snapshot, name) if any(v.session in names for v in it.memory.drafts))
    memory = next(theirs, None) or folding.read(snapshot, name)
    return Stored(snapshot.checkout, memory) if memory else None


def _add_memory(plan: Plan, stored: Stored, names: set[str]) -> None:
    if stored.memory.newer_format:
        return
    now = stored.memory.now
    before, is_overwritten = _without(stored, names)
    if now.state in GONE and before.state in GONE:
        return
    if before != now:
        plan.memories.append((stored, {name: getattr(before, name) for name in before.differences(now)}))
    elif is_overwritten and now.state == "active":
        plan.left.append(stored)


def _without(stored: Stored, names: set[str]) -> tuple[Fields, bool]:
    """Its fields without the session's changes, and whether someone else has changed one of those again."""
    memory = stored.memory
    fields = memory.now
    is_overwritten = False
    for version in reversed([each for each in memory.versions if each.session in names]):
        opened = as_opened(stored, version.replaces)  # with concurrent edits read as one, as its writer saw them
        older = opened.memory.now if opened else None
        if older is None or older.state in GONE:
            if fields.text != version.fields.text:
                is_overwritten = True
            elif fields.state != "retired":
                fields = replace(fields, state="retired", reason="its session was retracted")
            continue
        changed = older.differences(version.fields)
        kept = [name for name in changed if getattr(fields, name) == getattr(version.fields, name)]
        is_overwritten |= any(getattr(fields, name) != getattr(older, name) for name in set(changed) - set(kept))
        fields = replace(fields, **{name: getattr(older, name) for name in kept})
    return fields, is_overwritten


def apply(editor: Editor, plan: Plan, reason: str = "") -> None:
    writer = replace(editor, session=plan.session or editor.session)
    here = editor.here
    for kind, effects in plan.undone.items():
        retracts = plan.retracted if kind == "team" else ()
        if retracts or effects:
            ruling = Ruling(retracts, reason=reason, undoes=rulings.undoing(effects), session=writer.session)
            rulings.record(here.open(kind), ruling, here.author, "" if retracts else "restore: records")
    for stored, changes in plan.memories:
        writer.change(stored, "retract", **changes)
