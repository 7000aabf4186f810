"""Changes to memories that can be taken back, and the state that each was made on."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from core import ids, wording
from core.errors import BadInput, OxError
from teamctx.memories import folding, lookup
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored
from teamctx.memories.model import GONE, Fields


@dataclass(frozen=True)
class Change:
    before: Stored | None  # None for a new memory
    after: Stored

    @property
    def heading(self) -> str:
        """A deletion has none of its own."""
        return self.after.memory.now.heading or (self.before.memory.now.heading if self.before else "")


def as_opened(stored: Stored, seen: Collection[str]) -> Stored | None:
    """As it stood when these were its heads, so that an edit replaces only what its writer saw.

    None if they are not here, as when it has moved to another repository.
    """
    memory = folding.at_heads(stored.memory, seen)
    return replace(stored, memory=memory) if memory else None


def each_of(writer: Editor, names: Iterable[str], act: Callable[[Stored], Stored]) -> tuple[list[Change], list[str]]:
    """Applies `act` to each memory, by whole id. Returns what changed, and why the others were refused."""
    changes = []
    refusals = []
    for name in dict.fromkeys(names):
        before = None
        try:
            before = lookup.by_id(writer.here, name) if name and "/" not in name else None
            if before is None:
                raise BadInput("There is no such memory.")
            after = act(before)
            if after is not before:
                changes.append(Change(before, after))
        except OxError as error:
            heading = wording.shortened(before.memory.now.heading, 60) if before else ""
            called = f"“{heading}”" if heading else ids.short(name)
            refusals.append(f"{called}: {error.message}")
    return changes, refusals


def undo(writer: Editor, changes: Sequence[Change]) -> str:
    """Returns a message on what it did. A memory in which the same fields have changed again is left as it is."""
    by_id = {change.after.memory.id: change for change in changes}
    undone, refusals = each_of(writer, by_id, lambda stored: _undo_one(writer, by_id[stored.memory.id], stored))
    titles = wording.some([f"“{wording.shortened(each.heading, 60)}”" for each in undone])
    message = (
        f"Undone for {wording.count(len(undone), 'memory', 'memories')}: {titles}." if undone else "Nothing was undone."
    )
    return f"{message} {wording.some(refusals)}".strip()


def _undo_one(writer: Editor, change: Change, stored: Stored) -> Stored:
    current = stored.memory
    after = change.after.memory
    before = change.before.memory.now if change.before else Fields(state="deleted")
    changed_since = BadInput("It has changed since, and stays as it is.")
    if before.state in GONE or after.now.state in GONE:
        if current.head_ids != after.head_ids:
            raise changed_since
        if before.state in GONE:
            return writer.delete(stored)
        restored = writer.restore(stored)
        return writer.change(restored, "undo", state=before.state, reason=before.reason, successor=before.successor)
    if change.before and change.before.memory.forks.keys() - after.forks.keys():
        if current.head_ids != after.head_ids:
            raise changed_since
        return writer.unsettle(stored, change.before.memory)
    names = before.differences(after.now)
    touched_since = {*current.forks, *current.now.differences(after.now)}
    would_settle_clash = current.forks and "text" in names  # as any new text does
    if current.now.state in GONE or touched_since.intersection(names) or would_settle_clash:
        raise changed_since
    return writer.change(stored, "undo", **{name: getattr(before, name) for name in names})
