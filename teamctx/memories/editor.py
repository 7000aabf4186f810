"""Every change to a curated memory. Each is a new version, so two machines never write one file.

Commands, tools and pages call `Editor` and check nothing themselves. Approving a suggestion calls `Editor.apply`, and
an import `Editor.add_imported`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from core import clock, ids, wording
from core.errors import BadInput, NeedsPerson
from core.repo import store
from core.repo.pending import Along, Write
from core.repo.snapshot import Snapshot
from core.workspace import team_settings
from core.workspace.workspace import Workspace
from teamctx.memories import code_changes, files, folding, lookup, rules
from teamctx.memories.citations import ProjectTree
from teamctx.memories.lookup import Stored
from teamctx.memories.model import (
    DRAFT,
    GONE,
    PEOPLE_ONLY,
    PROSE,
    SESSION,
    Citation,
    Fields,
    Memory,
    Version,
    path_of,
    slug_of,
)

REPLACED = "replaced"
_CONTENT = ("text", "title", "category", "tags", "rationale", "alternatives", "citations")


def kind_of(fields: Fields) -> str:
    """The repository that holds a memory with these fields."""
    return "personal" if fields.scope == "personal" else "team"


def writes(memory: str, versions: Iterable[Version]) -> list[Write]:
    found = []
    for version in versions:
        found.append(Write(path_of(memory, version.id, DRAFT if version.is_draft else ".md"), files.encode(version)))
        if version.session:
            found.append(Write(path_of(memory, version.id, SESSION), f"{version.session}\n".encode()))
    return found


@dataclass(frozen=True)
class Proposal:
    """One memory's part in a suggestion. Its ids were chosen beforehand, so that a second approval finds the first."""

    memory_id: str
    version_id: str
    fields: Fields  # what the memory is to become
    current: Memory | None  # None for a new memory


@dataclass(frozen=True)
class Editor:
    """Whoever is writing. Make one for each command or call: it looks at the project's code once."""

    here: Workspace
    agent: str = ""  # recorded with each version; empty for a person
    limited: bool = False  # holds it to what an agent's tools and a suggestion may do
    session: str = ""  # the agent's

    @cached_property
    def needs_review(self) -> bool:
        """Whether what it writes in the team context waits for a person."""
        return bool(self.agent and team_settings.read(self.here, "review.required").value)

    @cached_property
    def code(self) -> ProjectTree:
        return ProjectTree(self.here.root, self.here.key)

    def cite(self, typed: Iterable[str], folder: Path | None = None) -> tuple[Citation, ...]:
        return tuple(dict.fromkeys(self.code.cite(each, folder) for each in typed))

    def check(self, fields: Fields, before: Fields | None = None) -> Fields:
        """The fields as they would be saved, or BadInput."""
        tidy = rules.checked(replace(fields, project=fields.project or self.here.key), before)
        if self.limited:
            rules.check_agent_may_change(tidy, before or Fields(project=self.here.key), self.here.key)
        return tidy if tidy.slug else replace(tidy, slug=slug_of(tidy.heading))

    def create(self, fields: Fields, along: Along | None = None) -> Stored:
        fields = self.check(fields)
        return self._save(ids.new(), (), [self._version(fields, ())], "remember", kind_of(fields), along)

    def remember(self, fields: Fields) -> tuple[Stored, str | None]:
        """Released, and no longer called by ox: see `flows.corrections.writing.remember`."""
        fields = self.check(fields)
        twin = lookup.near_duplicate(self.here, fields.text)
        return self.create(fields), f"It nearly repeats {twin.id}, {twin.details['heading']!r}." if twin else None

    def change(self, stored: Stored, verb: str = "edit", **changes: Any) -> Stored:
        """`stored` is what the writer saw. If it has moved on since, the two edits are concurrent and both stay.

        An edit settles the clashes in the fields that it gives. While another clash stands, the change goes onto
        each side, so that pinning a memory does not choose between its texts. A change that changes nothing writes
        nothing, unless it mends a version that cannot be read.
        """
        memory = stored.memory
        self._check_editable(memory)
        if memory.now.unreviewed and "text" in changes and not (self.agent or self.limited):
            changes.setdefault("unreviewed", False)  # a person who saves its text has looked at it
        after = self.check(replace(memory.now, **changes), memory.now)
        if verb == "edit":
            rules.check_can_be_shown(after, memory.now)
        if kind_of(after) != stored.checkout.kind and after.scope != memory.now.scope:
            return self._move(stored, after)
        unsettled = memory.forks.keys() - changes.keys()
        if "text" in changes:  # it settles the details too, but drops no prose, and no person's choice for an agent
            unsettled &= {*PROSE, *PEOPLE_ONLY, "state"} if self.limited else {*PROSE}
        if after == memory.now and unsettled == memory.forks.keys() and (unsettled or not memory.unreadable):
            return stored
        if not unsettled:
            return self._replace_heads(stored, [after], verb)
        edits = {name: getattr(after, name) for name in (*changes, "project")}
        versions = [self._version(replace(head.fields, **edits), [head.id]) for head in _sides(memory)]
        return self._save(memory.id, memory.versions, versions, verb, stored.checkout.kind)

    def retire(self, stored: Stored, reason: str = "", successor: Stored | None = None) -> Stored:
        return self._take_out_of_use(stored, "retire", "retired", reason, successor)

    def check_may_retire(self, stored: Stored) -> None:
        now = stored.memory.now
        self._check_editable(stored.memory)
        if now.state in GONE:
            raise BadInput(f"The memory {ids.short(stored.memory.id)} is {now.state}.", "Nothing was changed.")
        self.check(replace(now, state="retired"), now)

    def supersede(self, stored: Stored, successor: str) -> Stored:
        """`successor` is the id of an observation, a memory or a document."""
        return self.change(stored, "replace", state="retired", reason=REPLACED, successor=successor)

    def confirm(self, stored: Stored) -> Stored:
        """It is still true, so it cites the code as that is now."""
        return self.change(stored, "confirm", citations=self.renewed(stored.memory.now.citations))

    def renewed(self, citations: Iterable[Citation]) -> tuple[Citation, ...]:
        """They follow lines that have moved. A citation of code that is gone is dropped."""
        return tuple(dict.fromkeys(filter(None, (code_changes.renewed(self.code, each) for each in citations))))

    def restore(self, stored: Stored) -> Stored:
        """Makes a stale, retired or deleted memory current again."""
        memory = stored.memory
        self._check_editable(memory)
        last = folding.last_alive(memory)
        if not last:
            raise BadInput("No version of that memory has a text.", "Write it again with `ox remember`.")
        active: dict[str, Any] = {"state": "active", "reason": "", "successor": ""}
        if memory.now.state not in GONE:
            return self.change(stored, "restore", **active)
        # Edits that clashed when it was deleted all come back.
        clashing = last.forks.keys() - active.keys()
        sides = [{name: getattr(head.fields, name) for name in clashing} for head in _sides(last)] if clashing else [{}]
        revived = [self.check(replace(last.now, **side, **active), memory.now) for side in sides]
        return self._replace_heads(stored, revived, "restore")

    def unsettle(self, stored: Stored, forked: Memory) -> Stored:
        """Brings back the concurrent edits that `forked`, an earlier state of it, had. Each keeps its writer's name."""
        memory = stored.memory
        self._check_editable(memory)
        versions: list[Version] = []
        sides = [
            (replace(forked.now, **{name: getattr(side.fields, name) for name in forked.forks}), side)
            for side in _sides(forked)
        ]
        # Only one that lost builds on the settled version. There, the one that won would count as no edit.
        for fields, side in sorted(sides, key=lambda each: each[0] == memory.now):
            version = self._version(fields, () if versions else _to_replace(memory))
            versions.append(replace(version, author=side.author, agent=side.agent))
        return self._save(memory.id, memory.versions, versions, "undo", stored.checkout.kind)

    def mark_stale(self, stored: Stored, reason: str = "", successor: Stored | None = None) -> Stored:
        return self._take_out_of_use(stored, "stale", "stale", reason, successor)

    def _take_out_of_use(self, stored: Stored, verb: str, state: str, reason: str, successor: Stored | None) -> Stored:
        """Without a reason or a successor, the one that it has stays."""
        now = stored.memory.now
        successor_id = successor.memory.id if successor else now.successor
        if successor_id == stored.memory.id:
            raise BadInput("A memory cannot be its own successor.", "Name the one that replaces it.")
        return self.change(stored, verb, state=state, reason=reason or now.reason, successor=successor_id)

    def revert(self, stored: Stored, version: Version) -> Stored:
        """Brings back what that version said. Its scope, state and settings stay as they are now."""
        short = ids.short(stored.memory.id)
        if version.fields.state in GONE:
            raise BadInput("That version has no text.", f"See `ox memory history {short}`.")
        if version.fields.scope == "personal" and stored.checkout.kind != "personal":
            raise BadInput(
                "That version was personal, and the team sees this memory now. Nothing was changed.",
                f"To publish its words, give them to `ox memory edit {short}`.",
            )
        changes = {name: getattr(version.fields, name) for name in _CONTENT}
        if stored.memory.now.state in GONE:
            changes["state"] = "active"
        return self.change(stored, "revert", **changes)

    def delete(self, stored: Stored) -> Stored:
        if self.limited:
            raise BadInput("Only a person can delete a memory.", "Retire it instead.")
        self._check_editable(stored.memory)
        return self._end(stored, "deleted", "delete")

    def apply(self, proposals: Sequence[Proposal], message: str, *, reviewed: bool) -> None:
        """Checks an approved suggestion's changes, and writes all or none in one commit to the team context.

        `message` is the commit's. `reviewed` says whether a person looked at the suggestion.
        """
        is_draft = not reviewed and self.needs_review
        all_writes = []
        for proposal in proposals:
            current = proposal.current
            if current:
                self._check_editable(current)
            before = current.now if current else None
            # To approve a change is not to review the rest of the memory.
            unreviewed = not reviewed or bool(before and before.unreviewed)
            fields = self.check(replace(proposal.fields, unreviewed=unreviewed), before)
            version = self._version(fields, _to_replace(current) if current else ())
            all_writes += writes(proposal.memory_id, [replace(version, id=proposal.version_id, is_draft=is_draft)])
        store.save(self.here.open("team"), all_writes, message, self.here.author)

    def add_imported(
        self,
        imported: Sequence[tuple[Memory, Sequence[Version]]],
        along: dict[str, Write] | None = None,
        *,
        verb: str = "import",
        note: str = "",
    ) -> None:
        """Takes each memory with those of its versions that are new, and makes one commit in each repository.

        The versions keep their ids, writers and times. The importer has put them through `rules.checked` already, to
        report each one that is refused. `along` has a further file for each repository, and `note` ends the message.
        """
        if self.needs_review and any(kind_of(memory.now) == "team" for memory, _ in imported):
            raise NeedsPerson("This team reviews what agents write, so only a person can import.", "Ask your user to.")
        for kind in ("team", "personal"):
            ours = [(memory, versions) for memory, versions in imported if kind_of(memory.now) == kind]
            all_writes = [write for memory, versions in ours for write in writes(memory.id, versions)]
            if along and kind in along:
                all_writes.append(along[kind])
            if all_writes:
                message = f"{verb}: {wording.count(len(ours), 'memory', 'memories')}\n\n{note}".rstrip() + "\n"
                store.save(self.here.open(kind), all_writes, message, self.here.author)

    def _check_editable(self, memory: Memory) -> None:
        rules.check_format(memory)
        if self.limited and memory.unreadable:
            raise BadInput("That memory has a version that cannot be read.", "Ask your user to mend or delete it.")

    def _end(self, stored: Stored, state: str, verb: str) -> Stored:
        now = stored.memory.now
        ending = Fields(state=state, scope=now.scope, project=now.project, origin=now.origin)
        return self._replace_heads(stored, [ending], verb)

    def _move(self, stored: Stored, after: Fields) -> Stored:
        """Only today's text crosses over, so that sharing a personal memory does not publish its history."""
        if stored.memory.forks:
            raise BadInput("That memory was edited two ways at once.", "Settle it first, with `ox memory edit`.")
        if stored.checkout.kind == "personal":  # the slug spells out its first text
            after = replace(after, slug=slug_of(after.heading))
        kind = kind_of(after)
        there = folding.read(Snapshot.of(self.here.checkout(kind)), stored.memory.id, self.here.author.name)
        there = there or Memory(stored.memory.id, (), (), after, {})
        rules.check_format(there)
        # A teammate's edit there, made while it was away, is concurrent and so is not replaced.
        arrival = self._version(after, [head.id for head in there.heads if head.fields.state in GONE])
        moved = self._save(there.id, there.versions, [arrival], "move", kind)
        self._end(stored, "moved", "move")
        return moved

    def _version(self, fields: Fields, replaces: Iterable[str]) -> Version:
        author = self.here.author.name
        code = self.code
        written = (clock.stamp(), author, self.agent, code.branch, code.commit)
        return Version(ids.new(), fields, tuple(replaces), *written, session=self.session)

    def _replace_heads(self, stored: Stored, sides: Iterable[Fields], verb: str) -> Stored:
        memory = stored.memory
        versions = [self._version(fields, _to_replace(memory)) for fields in sides]
        return self._save(memory.id, memory.versions, versions, verb, stored.checkout.kind)

    def _save(
        self,
        memory_id: str,
        known: Sequence[Version],
        new: Sequence[Version],
        verb: str,
        kind: str,
        along: Along | None = None,
    ) -> Stored:
        checkout = self.here.open(kind)
        # A person's change on top of a draft holds the draft's words too, so it waits with it.
        if kind == "team" and (self.needs_review or any(each.is_draft for each in known)):
            new = [replace(each, is_draft=True) for each in new]
        all_writes = [*writes(memory_id, new), *(along([memory_id]) if along else ())]
        store.save(checkout, all_writes, f"{verb}: memory {ids.short(memory_id)}\n", self.here.author)
        memory = folding.fold(memory_id, [*known, *new])
        assert memory
        return Stored(checkout, memory)


def _sides(memory: Memory) -> list[Version]:
    """The concurrent edits that are read as one."""
    return [head for head in memory.heads if head.fields.state not in GONE and not head.fault]


def _to_replace(memory: Memory) -> list[str]:
    """Its heads, and what its unreadable versions replace: an older ox skips those files, and sees these as heads."""
    hidden = [older for version in memory.versions if version.fault for older in version.replaces]
    return list(dict.fromkeys([*(head.id for head in memory.heads), *hidden]))
