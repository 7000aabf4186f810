"""What lost in an automatic resolution, and bringing it back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core.errors import BadInput, NeedsPerson
from core.repo import git, hand_edits, snapshot, store, worktree
from core.repo.checkout import Checkout
from core.repo.identity import Author
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from merge import audit, choices, resolve, rewrites
from merge.audit import Resolved
from merge.policy import OWN_FOLDER
from merge.versions import Merged, Refused

_MOST_PATHS = 100  # on a command line; with more, all of history is listed


@dataclass(frozen=True)
class Loss:
    checkout: Checkout
    resolved: Resolved
    lost: bytes | None
    result: bytes | None
    obstacle: str | None  # why it cannot be brought back

    @property
    def summary(self) -> str:
        side, blob = self.resolved.lost, self.resolved.lost_blob
        return f"the {side} side's {'version' if blob else 'deletion'} lost" if side else "nothing lost"


def read(checkout: Checkout, entries: Sequence[Resolved], is_record: Callable[[str], bool]) -> list[Loss]:
    published = _published(checkout, {each.path for each in entries if each.lost and worktree.is_safe(each.path)})

    def blob(name: str | None) -> bytes | None:
        there = name and name in published and checkout.repository[name].type_str == "blob"
        return snapshot.blob(checkout, name) if name and there else None

    def loss(each: Resolved) -> Loss:
        lost, result = (blob(each.lost_blob), blob(each.result_blob)) if each.lost else (None, None)
        return Loss(checkout, each, lost, result, obstacle(each, lost))

    def obstacle(each: Resolved, lost: bytes | None) -> str | None:
        if not each.lost:
            return "No version of the file lost in that resolution."
        if each.lost_blob and lost is None:
            return "That version has been purged from history."
        if each.path.startswith(OWN_FOLDER) or not worktree.is_safe(each.path):
            return f"{each.path} is not a file that ox may restore."
        if lost is None and is_record(each.path):
            return f"{each.path} is a record, and records are never deleted."
        return None

    return [loss(each) for each in entries]


def _published(checkout: Checkout, paths: set[str]) -> set[str]:
    """The versions that the branch's history holds. A purged one lingers among the objects, and its id in the log."""
    head = Snapshot.of(checkout)
    if not (paths and head.commit):
        return set()
    only = [*paths, audit.LOST_FOLDER] if len(paths) <= _MOST_PATHS else []
    flags = ("--objects", "--no-object-names", "--full-history")
    return set(git.text(checkout.path, "rev-list", *flags, head.commit, "--", *only).split()) - rewrites.purged(head)


def restored(loss: Loss, now: bytes | None, overwrite: bool = False) -> bytes | None:
    """What the file would become. NeedsPerson means that only `overwrite` will do."""
    path = loss.resolved.path
    if loss.obstacle:
        raise BadInput(loss.obstacle, "Nothing was changed.")
    if now is None and loss.lost is not None and resolve.is_taken(Snapshot.of(loss.checkout), path):
        raise BadInput(f"A link, a folder or a name like it is in the way of {path}.", "Move that first.")
    verdict = Merged(loss.lost) if overwrite else choices.carry(path, loss.result, now, loss.lost)
    content = loss.lost if isinstance(verdict, Refused) else verdict.content
    why = hand_edits.objection(content, now) if content else None
    if why:
        raise BadInput(
            f"That version cannot go back into {path}: {why}.",
            f"`ox conflicts log {loss.resolved.id}` prints it, to copy the rest from.",
        )
    if isinstance(verdict, Refused):
        why = "it has been deleted since" if now is None else "the edits made since do not fit with it"
        raise NeedsPerson(
            f"What lost cannot be merged into {path}: {why}.",
            "Nothing was changed. Add --overwrite to replace the whole file.",
        )
    return content


def restore(loss: Loss, author: Author, overwrite: bool = False) -> tuple[bytes | None, bytes | None]:
    """Returns the file before and after."""
    path = loss.resolved.path
    before = None if loss.obstacle else resolve.settled(loss.checkout, path)
    after = restored(loss, before, overwrite)
    if after != before:
        message = f"restore: {ascii(path)[1:-1]} ({loss.resolved.id})\n"
        store.save(loss.checkout, [Write(path, after, replaces=before)], message, author)
    return before, after
