"""Changes made a while after the memory was read, as in a form, and taking changes back."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from core import ids, wording
from core.errors import BadInput, OxError
from teamctx.memories import folding, lookup
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored
from teamctx.memories.model import GONE, NAMES, Fields, Memory, Version


@dataclass(frozen=True)
class Change:
    before: Stored | None  # None for a new memory
    after: Stored


def heads(memory: Memory) -> list[str]:
    return sorted(each.id for each in memory.heads)


def as_opened(stored: Stored, seen: Collection[str]) -> Stored | None:
    """As it stood when these were its heads, so that an edit replaces only what its writer saw.

    None if they are not here, as when it has moved to another repository.
    """
    wanted = set(seen)
    for version in reversed(stored.memory.versions):
        if version.id in wanted:
            wanted.update(version.replaces)
    memory = folding.fold(stored.memory.id, [each for each in stored.memory.versions if each.id in wanted])
    return replace(stored, memory=memory) if memory else None


def rivals(memory: Memory) -> list[tuple[Version, Fields]]:
    """Each concurrent edit, and what the memory would be if that one won every clash."""
    versions = {each.id: each for clash in memory.forks.values() for each in clash}.values()
    return [
        (each, replace(memory.now, **{name: getattr(each.fields, name) for name in memory.forks})) for each in versions
    ]


def each_of(writer: Editor, names: Iterable[str], act: Callable[[Stored], Stored]) -> tuple[list[Change], list[str]]:
    """What changed, and why the others were refused. One refusal does not stop the rest."""
    changes, refusals = [], []
    for name in dict.fromkeys(names):
        try:
            if not (before := name and "/" not in name and lookup.by_id(writer.here, name)):
                raise BadInput("There is no such memory.")
            if (after := act(before)) is not before:
                changes.append(Change(before, after))
        except OxError as error:
            refusals.append(f"{ids.short(name)}: {error.message}")
    return changes, refusals


def undo(writer: Editor, changes: Sequence[Change]) -> str:
    """Says what it did. A memory in which the same fields have changed again is left as it is."""
    by_id = {each.after.memory.id: each for each in changes}
    undone, left = each_of(writer, by_id, lambda stored: _undone(writer, by_id[stored.memory.id], stored))
    said = f"Undone for {wording.count(len(undone), 'memory', 'memories')}." if undone else "Nothing was undone."
    return f"{said} {wording.some(left)}".strip()


def _undone(writer: Editor, change: Change, stored: Stored) -> Stored:
    memory, left = stored.memory, change.after.memory
    since = BadInput("It has changed since, and stays as it is.")
    was = change.before.memory if change.before else None
    if was is None or was.now.state in GONE or left.now.state in GONE:
        if heads(memory) != heads(left):
            raise since
        if was is None or was.now.state in GONE:
            return writer.delete(stored)
        ending = {name: getattr(was.now, name) for name in ("state", "reason", "successor")}
        return writer.change(writer.restore(stored), "undo", **ending)
    names = [name for name in NAMES if getattr(was.now, name) != getattr(left.now, name)]
    moved_on = (name in memory.forks or getattr(memory.now, name) != getattr(left.now, name) for name in names)
    # New text would settle any clash that has arisen.
    if memory.now.state in GONE or any(moved_on) or (memory.forks and "text" in names):
        raise since
    return writer.change(stored, "undo", **{name: getattr(was.now, name) for name in names})
