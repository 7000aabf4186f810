"""A person's side of suggestions: listing, editing, approving and rejecting them, for the commands and a page alike.

The text is not escaped: each caller quotes it for where it goes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from core import ids, wording
from core.errors import BadInput, NeedsPerson
from core.repo import store
from core.repo.snapshot import Snapshot
from core.workspace.workspace import Workspace
from flows.suggestions import storage
from flows.suggestions.storage import DECIDED, WAITING
from flows.suggestions.suggestion import Change, Suggestion, of_draft
from teamctx.memories import drafts, folding, render
from teamctx.memories.drafts import Draft
from teamctx.memories.editor import Editor, Proposal
from teamctx.memories.lookup import Stored
from teamctx.memories.model import Fields, Memory

EDITABLE = ("text", "title", "category", "tags", "rationale")


class OutOfDate(NeedsPerson):
    """A memory has changed since the suggestion was made."""


@dataclass(frozen=True)
class Waiting:
    here: Workspace
    suggestion: Suggestion
    out_of_date: bool

    def data(self) -> dict[str, Any]:
        """JSON values. Each change has the memory as lines, before and after, for a diff."""
        one = self.suggestion
        changes = [
            {
                "memory": each.memory,
                "title": each.after.heading,
                "before": render.comparable(each.before) if each.before else None,
                "after": render.comparable(each.after),
            }
            for each in one.changes
        ]
        return {
            **{name: getattr(one, name) for name in ("id", "source", "action", "origin", "reason", "created_at")},
            **{name: getattr(one.fields, name) for name in EDITABLE},
            "title": one.heading,
            "tags": list(one.fields.tags),
            "citations": [str(each) for each in one.fields.citations],
            "model": one.model or None,
            "project": self.here.key,
            "out_of_date": self.out_of_date,
            "changes": changes,
        }


def waiting(here: Workspace) -> list[Waiting]:
    """Oldest first."""
    team = Snapshot.of(here.checkout("team"))
    own = [Waiting(here, each, _is_out_of_date(each, _memories(team, each))) for each in storage.every(here)]
    drafted = [Waiting(here, of_draft(each), each.is_out_of_date) for each in drafts.waiting(here)]
    return sorted(own + drafted, key=lambda each: each.suggestion.id)


def suggestions(here: Workspace) -> list[Suggestion]:
    """This machine's own, and the drafts of everyone's agents."""
    return sorted([*storage.every(here), *map(of_draft, drafts.waiting(here))], key=lambda each: each.id)


def draft_named(here: Workspace, name: str) -> Draft | None:
    return next((each for each in drafts.waiting(here) if each.id == name), None)


def everywhere() -> list[Waiting]:
    """Those of every project on this machine. Pass each one's own `here` to the functions below."""
    # A draft of a team's memory waits in each of the team's projects.
    return list({each.suggestion.id: each for here in storage.projects() for each in waiting(here)}.values())


def count_everywhere() -> int:
    return len({each.id for here in storage.projects() for each in suggestions(here)})


def find(here: Workspace, typed: str) -> Suggestion:
    """By its id or either end of it, whether it waits or is decided."""
    drafted = {each.id: each for each in drafts.waiting(here)}
    known = {*storage.names(here), *storage.names(here, DECIDED), *drafted}
    try:
        name = ids.pick(known, typed, str, "suggestion", "ox suggestions list")
    except BadInput as error:
        # An agent is told its memory's id. A draft that it has added to since must be looked at first.
        wanted = typed.strip().lower()
        of_memory = [it for it in drafted.values() if wanted in (it.memory.id, ids.short(it.memory.id))]
        if len(of_memory) != 1:
            raise
        name = of_memory[0].id
        if len(of_memory[0].memory.drafts) > 1:
            raise BadInput(
                error.message, f"That memory's draft is {ids.short(name)}: see `ox suggestions list`."
            ) from None
    return of_draft(drafted[name]) if name in drafted else _read(here, name)


def edit(here: Workspace, name: str, edits: Mapping[str, Any]) -> Suggestion:
    """Rewords one, which goes on waiting. `name` is a whole id, and `edits` are of EDITABLE fields.

    A draft gets a new id.
    """
    draft = draft_named(here, name)
    if draft:
        return of_draft(reworded(here, draft, edits))
    with storage.locked(storage.folder(here)):
        one = _read(here, name)
        if one.state != WAITING:
            raise _decided(one)
        edited = _edited(here, one, edits)
        storage.put(here, edited)
    return edited


def approve(here: Workspace, name: str, edits: Mapping[str, Any] | None = None, *, reviewed: bool = True) -> str:
    """Writes all its changes in one commit, and returns the id of the memory. A second time writes nothing."""
    draft = draft_named(here, name)
    if draft:
        if not reviewed:
            raise NeedsPerson("Only a person can approve what an agent wrote.", "Ask your user to review it.")
        approve_draft(here, draft, edits)
        return draft.memory.id
    with storage.locked(storage.folder(here)):
        one = _read(here, name)
        if one.state == "rejected" or (edits and one.state != WAITING):
            raise _decided(one)
        if one.state == WAITING:
            _write(here, _edited(here, one, edits) if edits else one, reviewed)
        storage.decide(here, one, "approved")
    return one.changes[0].memory


def approve_draft(here: Workspace, draft: Draft, edits: Mapping[str, Any] | None) -> drafts.Decision:
    if draft.is_out_of_date:
        raise _out_of_date(of_draft(draft))
    return drafts.approve(here, reworded(here, draft, edits) if edits else draft)


def reject(here: Workspace, name: str) -> None:
    draft = draft_named(here, name)
    if draft:
        drafts.reject(here, draft)
        return
    with storage.locked(storage.folder(here)):
        one = _read(here, name)
        if one.state == WAITING and _is_written(one, _memories(Snapshot.of(here.checkout("team")), one)):
            one = replace(one, state="approved")
            storage.decide(here, one, "approved")
        if one.state == "approved":
            raise _decided(one)
        storage.decide(here, one, "rejected")


def reopen(here: Workspace, name: str) -> None:
    """Takes back the rejection of one of this machine's own suggestions."""
    with storage.locked(storage.folder(here)):
        one = _read(here, name)
        if one.state == "approved":
            raise _decided(one)
        storage.put(here, replace(one, state=WAITING))
        storage.drop(here, name, DECIDED)


def _read(here: Workspace, name: str) -> Suggestion:
    if name.replace("-", "").isalnum():
        one = storage.read(here, DECIDED, name) or storage.read(here, WAITING, name)
        if one:
            return one
    raise BadInput(f"There is no suggestion {name!r} that can be read.", "`ox suggestions list` shows them.")


def _decided(one: Suggestion) -> BadInput:
    hint = "`ox memory` changes what was saved." if one.state == "approved" else "`ox remember` writes a memory."
    return BadInput(f"The suggestion {ids.short(one.id)} was {one.state} already.", hint)


def _out_of_date(one: Suggestion) -> OutOfDate:
    return OutOfDate(
        f"The suggestion “{wording.shortened(one.heading, 60)}” is out of date: its memory has changed since.",
        "Nothing was written. Reject it, or make the change yourself with `ox memory edit`.",
    )


def _memories(team: Snapshot, one: Suggestion) -> list[Memory | None]:
    return [folding.read(team, each.memory) for each in one.changes]


def _is_written(one: Suggestion, memories: list[Memory | None]) -> bool:
    """Whether its version is saved already, as after an approval that was killed half-way."""
    return bool(memories[0] and any(each.id == one.changes[0].version for each in memories[0].versions))


def _is_out_of_date(one: Suggestion, memories: list[Memory | None]) -> bool:
    moved = ((it.head_ids if it else ()) != each.heads for each, it in zip(one.changes, memories, strict=True))
    return any(moved) and not _is_written(one, memories)


def _as_changes(edits: Mapping[str, Any]) -> dict[str, Any]:
    if others := edits.keys() - set(EDITABLE):
        raise BadInput(f"A suggestion's `{min(others)}` cannot be edited.", f"Choose from {', '.join(EDITABLE)}.")
    return {name: tuple(value) if name == "tags" else value for name, value in edits.items()}


def _kept_if_corrected(before: Fields | None, after: Fields, changes: dict[str, Any]) -> dict[str, Any]:
    """Whoever corrects a memory that was to be retired means to keep it. Returns the fields that see to that."""
    is_corrected = any(getattr(after, name) != value for name, value in changes.items())
    if before and is_corrected and after.state == "retired":
        return {name: getattr(before, name) for name in ("state", "reason", "successor")}
    return {}


def reworded(here: Workspace, draft: Draft, edits: Mapping[str, Any]) -> Draft:
    changes = _as_changes(edits)
    changes |= _kept_if_corrected(draft.before, draft.memory.now, changes)
    stored = Editor(here).change(Stored(here.checkout("team"), draft.memory), **changes)
    return replace(draft, memory=stored.memory)


def _edited(here: Workspace, one: Suggestion, edits: Mapping[str, Any]) -> Suggestion:
    first = one.changes[0]
    changes = _as_changes(edits)
    kept = _kept_if_corrected(first.before, first.after, changes)
    after = Editor(here).check(replace(first.after, **changes, **kept, slug=first.before.slug if first.before else ""))
    edited = (replace(first, after=after), *one.changes[1:])
    return replace(one, action="edit" if kept else one.action, changes=edited, first_text=one.texts[-1])


def _rebased(change: Change, now: Fields | None, key: str) -> Fields:
    """The change, on the memory as it is stored. `ox init` may have given the project another key meanwhile."""
    after, before = change.after, change.before
    cited = (replace(each, project=key) if each.project == after.project else each for each in after.citations)
    after = replace(after, project=key, citations=tuple(cited))
    if not (before and now):
        return after
    return replace(now, **{name: getattr(after, name) for name in before.differences(after)})


def _write(here: Workspace, one: Suggestion, reviewed: bool) -> None:
    team = here.open("team")
    with store.writing(team):  # commits what waits, so that the checks see it
        memories = _memories(Snapshot.of(team), one)
    if _is_written(one, memories):
        return
    if _is_out_of_date(one, memories):
        raise _out_of_date(one)
    proposals = []
    for change, memory in zip(one.changes, memories, strict=True):
        fields = _rebased(change, memory.now if memory else None, here.key)
        proposals.append(Proposal(change.memory, change.version, fields, memory))
    message = f"{one.action}: memory {ids.short(one.changes[0].memory)}, as suggested\n"
    Editor(here, one.model or "ox", limited=True).apply(proposals, message, reviewed=reviewed)
