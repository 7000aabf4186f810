"""A suggestion: the versions that approving it would write, and where it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from core import clock, ids
from teamctx.memories import files
from teamctx.memories.drafts import Draft
from teamctx.memories.model import PROSE, Fields, Memory, Version

AGENT = "agent"


@dataclass(frozen=True)
class Change:
    memory: str
    after: Fields
    before: Fields | None = None  # None for a new memory
    heads: tuple[str, ...] = ()  # the versions that `before` was read from
    version: str = field(default_factory=ids.new)  # chosen now, so that a second approval finds the first


@dataclass(frozen=True)
class Suggestion:
    source: str  # session, docs or clean-up; or agent, for a draft that waits for review
    action: str  # add, edit, merge, retire or delete
    changes: tuple[Change, ...]  # a merge has the memory that stays first
    reason: str = ""
    origin: str = ""  # the session or the files, in words
    model: str = ""  # empty when none was asked
    state: str = "waiting"  # or approved, or rejected
    first_text: str = ""  # as it was suggested, once a person has reworded it
    id: str = field(default_factory=ids.new)
    created_at: str = field(default_factory=clock.stamp)

    @property
    def fields(self) -> Fields:
        return self.changes[0].after

    @property
    def heading(self) -> str:
        """A deletion has none of its own."""
        before = self.changes[0].before
        return self.fields.heading or (before.heading if before else "")

    @property
    def texts(self) -> list[str]:
        return [each for each in (self.fields.text, self.first_text) if each]

    @property
    def targets(self) -> frozenset[str]:
        """The existing memories that it would change."""
        return frozenset(each.memory for each in self.changes if each.before)


def change_of(memory: Memory, **changes: Any) -> Change:
    return Change(memory.id, replace(memory.now, **changes), memory.now, memory.head_ids)


def of_draft(draft: Draft) -> Suggestion:
    memory = draft.as_drafted if draft.is_overruled_deletion else draft.memory
    before = None if draft.is_new else draft.before
    action = "edit" if before else "add"
    if before and before.state != memory.now.state:
        action = {"retired": "retire", "deleted": "delete", "moved": "delete"}.get(memory.now.state, action)
    first = memory.drafts[0]
    origin = f"{draft.author}'s session {first.session}" if first.session else draft.author
    # Approving publishes every one of concurrent wordings, so all are shown.
    wordings: dict[str, Any] = {name: memory.said(name) for name in PROSE}
    change = Change(memory.id, replace(memory.now, **wordings), before, version=draft.id)
    replaced = (Change(each.memory.id, each.memory.now, each.before, version=each.id) for each in draft.replaced)
    return Suggestion(
        AGENT, action, (change, *replaced), origin=origin, model=first.agent, id=draft.id, created_at=first.at
    )


def as_data(suggestion: Suggestion) -> dict[str, Any]:
    def as_json(fields: Fields | None) -> dict[str, Any] | None:
        return files.as_data(Version("", fields)) if fields else None

    changes = [vars(it) | {"after": as_json(it.after), "before": as_json(it.before)} for it in suggestion.changes]
    return {"schema_version": 1, **vars(suggestion), "changes": changes}


def from_data(data: Mapping[str, Any]) -> Suggestion | None:
    """None when it is damaged."""

    def change(row: Mapping[str, Any]) -> Change:
        after, before = (row[side] and files.from_data("", row[side]).fields for side in ("after", "before"))
        return Change(row["memory"] + "", replace(after), before or None, tuple(row["heads"]), row["version"] + "")

    try:
        data = {"first_text": "", **data}
        words = {name: data[name] + "" for name in Suggestion.__annotations__ if name != "changes"}
        return Suggestion(changes=tuple(map(change, data["changes"])), **words) if data["changes"] else None
    except (KeyError, TypeError, ValueError, AttributeError):
        return None
