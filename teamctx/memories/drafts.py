"""Review of what agents write, where the team asks for it. A draft is a version that only its author reads.

Approving one copies it to an `.md` file, and rejecting one adds an empty file. Two people who decide alike write the
same bytes, so they cannot conflict. If they decide differently, the approval stands.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from core import clock, ids
from core.errors import NeedsPerson
from core.repo import store
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.search import records
from core.search.standing import Effect
from core.workspace.workspace import Workspace
from teamctx import rulings
from teamctx.memories import editor, files, folding, lookup, rules
from teamctx.memories.model import GONE, PROSE, REJECTED, Fields, Memory, Version, path_of
from teamctx.rulings import Ruling

_STANDING = ("state", "enabled", "expires")  # the fields that say whether agents are to believe a memory


@dataclass(frozen=True)
class Draft:
    """All of one person's drafts of one memory."""

    author: str
    memory: Memory  # as they read it
    before: Fields | None  # as everyone else does; None for a new memory
    replaced: "tuple[Draft, ...]" = ()  # those that retire a memory in favour of this new one, and are decided with it

    @property
    def id(self) -> str:
        """Its last version's, so that a decision never covers a later one."""
        return max(each.memory.drafts[-1].id for each in (self, *self.replaced))

    @property
    def is_new(self) -> bool:
        return self.before is None or self.before.state in GONE

    @property
    def changes_anything(self) -> bool:
        if self.is_new:
            return self.memory.now.state not in (*GONE, "retired")
        clashes = any(version.is_draft for rivals in self.memory.forks.values() for version in rivals)
        return self.memory.now != self.before or clashes or self.is_overruled_deletion

    @cached_property
    def as_drafted(self) -> Memory:
        """Without what teammates have changed since."""
        return folding.at_heads(self.memory, [each.id for each in self.memory.drafts]) or self.memory

    @property
    def is_overruled_deletion(self) -> bool:
        """An edit beats a deletion that was made without it in view."""
        return self.as_drafted.now.state in GONE and self.memory.now.state not in GONE

    @property
    def is_out_of_date(self) -> bool:
        """Whether it would hide or doubt words that a teammate has written since. Any other change loses nothing."""
        if self.is_overruled_deletion or any(each.is_out_of_date for each in self.replaced):
            return True
        if not self.before or all(getattr(self.before, name) == getattr(self.memory.now, name) for name in _STANDING):
            return False
        return any(self.as_drafted.said(name) != self.memory.said(name) for name in ("title", *PROSE))


@dataclass(frozen=True)
class Decision:
    draft: Draft
    is_approval: bool
    effects: list[Effect]  # of the ruling that went with it


def waiting(here: Workspace) -> list[Draft]:
    """Those of this project's and the team's memories, oldest first."""
    with lookup.open_index(here) as searcher:
        names = [unit.split("/")[2] for unit in records.units_for_some(searcher)]
    team = Snapshot.of(here.checkout("team")) if names else None
    found = [draft for name in names if team for draft in of_memory(team, name) if draft.changes_anything]
    ours = (each for each in _with_replaced(found) if each.memory.now.project in ("", here.key))
    return sorted(ours, key=lambda each: each.id)


def _with_replaced(found: list[Draft]) -> Iterator[Draft]:
    """To approve only one half of a replacement would leave the team with both facts, or with neither."""
    new = {each.memory.id for each in found if each.is_new}
    retiring: dict[str, list[Draft]] = {}
    others: list[Draft] = []
    for draft in found:
        now = draft.memory.now
        is_replaced = draft.before and now.state == "retired" and now.successor in new
        (retiring.setdefault(now.successor, []) if is_replaced else others).append(draft)
    return (replace(each, replaced=tuple(retiring.get(each.memory.id, ()))) for each in others)


def of_memory(team: Snapshot, name: str) -> list[Draft]:
    contents = folding.files_of(team, name)
    shared = folding.from_files(name, contents)
    views = ((author, folding.from_files(name, contents, author)) for author in folding.drafts_by_author(contents))
    return [Draft(author, memory, shared.now if shared else None) for author, memory in views if memory]


def approve(here: Workspace, draft: Draft) -> Decision:
    """What a new memory replaces is then replaced for everyone."""
    name = draft.memory.id
    writes = []
    for memory in (each.memory for each in (draft, *draft.replaced)):
        rules.check_format(memory)
        writes += [Write(path_of(memory.id, each.id), files.encode(each)) for each in memory.drafts]
    with lookup.open_index(here) as searcher:
        holds = [each for each in records.holds(searcher) if each.id == name and rulings.is_for_review(each)]
    return Decision(draft, True, _save(here, draft, "approve", writes, holds))


def reject(here: Workspace, draft: Draft) -> Decision:
    """What a new memory replaced comes back for its author."""
    name = draft.memory.id
    with lookup.open_index(here) as searcher:
        replaced = records.replaced_by(searcher, [name]) if draft.is_new else []
    memories = (each.memory for each in (draft, *draft.replaced))
    writes = [Write(path_of(memory.id, each.id, REJECTED), b"") for memory in memories for each in memory.drafts]
    return Decision(draft, False, _save(here, draft, "reject", writes, replaced))


def take_back(here: Workspace, decision: Decision) -> None:
    """The team reads what it read before, and a copy of the draft waits for review."""
    team = Snapshot.of(here.checkout("team"))
    writes = []
    for draft in (decision.draft, *decision.draft.replaced):
        shared = folding.read(team, draft.memory.id)
        left_as = draft.memory.now if decision.is_approval else draft.before
        if (shared.now if shared else None) != left_as or (shared and shared.forks):
            raise NeedsPerson(f"“{draft.memory.now.heading}” has changed since, and stays as it is.")
        if any(each.author == draft.author for each in of_memory(team, draft.memory.id)):
            raise NeedsPerson(f"“{draft.memory.now.heading}” has a newer draft, so the decision stays.")
        if decision.is_approval:
            now = draft.memory.now
            before = draft.before or Fields(state="deleted", scope=now.scope, project=now.project)
            reverted = Version(ids.new(), before, shared.head_ids if shared else (), clock.stamp(), here.author.name)
            versions = [reverted, _copy(draft, now, (reverted.id,))]
        else:
            versions = [_copy(draft, draft.as_drafted.now, _made_on(draft))]
        writes += editor.writes(draft.memory.id, versions)
    _save(here, decision.draft, "undo", writes, decision.effects)


def _copy(draft: Draft, fields: Fields, replaces: tuple[str, ...]) -> Version:
    return replace(draft.memory.drafts[0], id=ids.new(), fields=fields, replaces=replaces)


def _made_on(draft: Draft) -> tuple[str, ...]:
    """The shared versions that its author had read."""
    read = folding.fold(draft.memory.id, [each for each in draft.as_drafted.versions if not each.is_draft])
    return read.head_ids if read else ()


def _save(here: Workspace, draft: Draft, verb: str, writes: list[Write], undone: list[Effect]) -> list[Effect]:
    """Adds a ruling that takes back the effects `undone`, and returns that ruling's own."""
    effects = []
    if undone:
        ruling = Ruling(undoes=rulings.undoing(undone))
        file = rulings.new_file(ruling, here.author)
        writes = [*writes, file]
        effects = rulings.effects(file.path, ruling)
    store.save(here.open("team"), writes, f"{verb}: memory {ids.short(draft.memory.id)}\n", here.author)
    return effects
