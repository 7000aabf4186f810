"""Every change to a curated memory. Each is a new version, so two machines never write one file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from core import clock, ids
from core.errors import BadInput
from core.repo import store
from core.repo.pending import Write
from core.workspace.workspace import Workspace
from teamctx.memories import files, folding, lookup, rules
from teamctx.memories.citations import Code
from teamctx.memories.lookup import Stored
from teamctx.memories.model import GONE, PEOPLE_ONLY, PROSE, Citation, Fields, Memory, Version, path_of, slug_of


def new_id() -> str:
    from uuid6 import uuid7

    return str(uuid7())


def kind_of(fields: Fields) -> str:
    return "personal" if fields.scope == "personal" else "team"


@dataclass(frozen=True)
class Editor:
    """Whoever is writing. Make one for each command or call: it looks at the project's code once."""

    here: Workspace
    agent: str = ""  # recorded with each version; empty for a person
    limited: bool = False  # holds it to what an agent's tools and a suggestion may do

    @cached_property
    def code(self) -> Code:
        return Code(self.here.root, self.here.key)

    def cite(self, typed: Iterable[str], folder: Path | None = None) -> tuple[Citation, ...]:
        return tuple(dict.fromkeys(self.code.cite(each, folder) for each in typed))

    def check(self, fields: Fields, before: Fields | None = None) -> Fields:
        """The fields as they would be saved, or BadInput."""
        project = fields.project or self.here.key
        tidy = rules.checked(replace(fields, project=project), before)
        if self.limited:
            _refuse_overreach(tidy, before or Fields(project=self.here.key), self.here.key)
        return tidy if tidy.slug else replace(tidy, slug=slug_of(tidy.heading))

    def create(self, fields: Fields) -> Stored:
        return self._save(new_id(), (), [self._version(self.check(fields), ())], "remember")

    def change(self, stored: Stored, verb: str = "edit", **changes: Any) -> Stored:
        """`stored` is what the writer saw. If it has moved on since, the two edits are concurrent and both stay.

        An edit settles the clashes in the fields that it gives. While another clash stands, the change goes onto
        each side, so that pinning a memory does not choose between its texts. A change that changes nothing writes
        nothing.
        """
        memory = stored.memory
        if memory.now.unreviewed and "text" in changes and not (self.agent or self.limited):
            changes.setdefault("unreviewed", False)  # a person who saves its text has looked at it
        after = self.check(replace(memory.now, **changes), memory.now)
        if kind_of(after) != stored.checkout.kind and after.scope != memory.now.scope:
            return self._move(stored, after)
        standing = memory.forks.keys() - changes.keys()
        if "text" in changes:  # it settles the details too, but drops no prose, and no person's choice for an agent
            standing &= {*PROSE, *PEOPLE_ONLY, "state"} if self.limited else {*PROSE}
        if after == memory.now and standing == memory.forks.keys():
            return stored
        if not standing:
            versions = [self._version(after, memory.heads)]
        else:
            made = {name: getattr(after, name) for name in (*changes, "project")}
            living = (head for head in memory.heads if head.fields.state not in GONE)
            versions = [self._version(replace(head.fields, **made), [head]) for head in living]
        return self._save(memory.id, memory.versions, versions, verb, stored.checkout.kind)

    def retire(self, stored: Stored, reason: str = "") -> Stored:
        return self.change(stored, "retire", state="retired", reason=reason)

    def restore(self, stored: Stored) -> Stored:
        """Makes a stale, retired or deleted memory current again."""
        if not (last := folding.last_alive(stored.memory)):
            raise BadInput("No version of that memory has a text.", "Write it again with `ox remember`.")
        current: dict[str, Any] = {"state": "active", "reason": "", "successor": ""}
        memory = stored.memory
        if memory.now.state not in GONE:
            return self.change(stored, "restore", **current)
        # Edits that clashed when it was deleted all come back.
        clashing = last.forks.keys() - current.keys()
        living = (head for head in last.heads if clashing and head.fields.state not in GONE)
        sides = [{name: getattr(head.fields, name) for name in clashing} for head in living] or [{}]
        revived = (self.check(replace(last.now, **side, **current), memory.now) for side in sides)
        versions = [self._version(each, memory.heads) for each in revived]
        return self._save(memory.id, memory.versions, versions, "restore", stored.checkout.kind)

    def mark_stale(self, stored: Stored, reason: str = "", successor: Stored | None = None) -> Stored:
        if successor and successor.memory.id == stored.memory.id:
            raise BadInput("A memory cannot be its own successor.", "Name the one that replaces it.")
        return self.change(
            stored, "stale", state="stale", reason=reason, successor=successor.memory.id if successor else ""
        )

    def revert(self, stored: Stored, version: Version) -> Stored:
        """Brings back what that version said. Its scope, state and settings stay as they are now."""
        if version.fields.state in GONE:
            raise BadInput("That version has no text.", f"See `ox memory history {ids.short(stored.memory.id)}`.")
        if version.fields.scope == "personal" and stored.checkout.kind != "personal":
            raise BadInput(
                "That version was personal, and the team sees this memory now. Nothing was changed.",
                f"To publish its words, give them to `ox memory edit {ids.short(stored.memory.id)}`.",
            )
        said = ("text", "title", "category", "tags", "rationale", "alternatives", "citations")
        revived = {"state": "active"} if stored.memory.now.state in GONE else {}
        return self.change(stored, "revert", **{name: getattr(version.fields, name) for name in said}, **revived)

    def delete(self, stored: Stored) -> Stored:
        if self.limited:
            raise BadInput("Only a person can delete a memory.", "Retire it instead.")
        return self._end(stored, "deleted")

    def _end(self, stored: Stored, state: str) -> Stored:
        memory = stored.memory
        ending = Fields(state=state, scope=memory.now.scope, project=memory.now.project, origin=memory.now.origin)
        verb = state.removesuffix("d")
        return self._save(memory.id, memory.versions, [self._version(ending, memory.heads)], verb, stored.checkout.kind)

    def _move(self, stored: Stored, after: Fields) -> Stored:
        """Only today's text crosses over, so that sharing a personal memory does not publish its history."""
        from core.repo.snapshot import Snapshot

        if stored.memory.forks:
            raise BadInput("That memory was edited two ways at once.", "Settle it first, with `ox memory edit`.")
        there = folding.read(Snapshot.of(self.here.checkout(kind_of(after))), stored.memory.id)
        if stored.checkout.kind == "personal":  # the slug spells out its first text
            after = replace(after, slug=slug_of(after.heading))
        # A teammate's edit there, made while it was away, is concurrent and so is not replaced.
        arrival = self._version(after, [each for each in there.heads if each.fields.state in GONE] if there else ())
        moved = self._save(stored.memory.id, there.versions if there else (), [arrival], "move")
        self._end(stored, "moved")
        return moved

    def _version(self, fields: Fields, replaces: Iterable[Version]) -> Version:
        older = tuple(each.id for each in replaces)
        return Version(
            new_id(),
            fields,
            older,
            clock.stamp(),
            self.here.author.name,
            self.agent,
            self.code.branch,
            self.code.commit,
        )

    def _save(self, name: str, known: Sequence[Version], new: Sequence[Version], verb: str, kind: str = "") -> Stored:
        checkout = self.here.open(kind or kind_of(new[0].fields))
        store.save(checkout, writes(name, new), f"{verb}: memory {ids.short(name)}\n", self.here.author)
        memory: Memory | None = folding.fold(name, [*known, *new])
        assert memory
        return Stored(checkout, memory)

    def remember(self, fields: Fields) -> tuple[Stored, str | None]:
        """Creates it, and returns a message too if it nearly repeats another."""
        twin = lookup.near_duplicate(self.here, self.check(fields).text)
        said = f"It nearly repeats {twin.id}, {twin.details['heading']!r}." if twin else None
        return self.create(fields), said


def writes(memory: str, versions: Iterable[Version]) -> list[Write]:
    return [Write(path_of(memory, version.id), files.encode(version)) for version in versions]


def _refuse_overreach(after: Fields, before: Fields, project: str) -> None:
    if (before.scope, before.project) != ("project", project):
        raise BadInput("An agent may change only its own project's memories.", "Ask your user to change this one.")
    if taken := [name for name in PEOPLE_ONLY if getattr(after, name) != getattr(before, name)]:
        raise BadInput(f"Only a person can set a memory's `{taken[0]}`.", "Nothing was saved.")
    if before.state in GONE or after.state in GONE or not before.enabled:
        raise BadInput("That memory is deleted or switched off, which only a person can undo.", "Nothing was saved.")
    if before.pinned and after.state != before.state:
        raise BadInput("That memory is pinned, so only a person can retire it.", "Tell your user why it should go.")
