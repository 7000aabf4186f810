"""What lost in an automatic resolution, and bringing it back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from core.errors import BadInput, NeedsPerson
from core.repo import git, hand_edits, snapshot, store, worktree
from core.repo.checkout import Checkout
from core.repo.identity import Author
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from merge import audit, choices, conflicts, rewrites
from merge.audit import Resolved
from merge.conflicts import Writer
from merge.deciding import today
from merge.policy import OWN_FOLDER
from merge.versions import Merged, Refused, Side, Versions

_MOST_PATHS = 100  # on a command line; with more, all of history is listed


@dataclass(frozen=True)
class Loss:
    checkout: Checkout
    resolved: Resolved
    lost: bytes | None
    result: bytes | None
    obstacle: str | None  # why it cannot be brought back
    base: bytes | None = None
    remote: bytes | None = None  # the file before the merge
    has_base: bool = False  # False in a merge by the first release, and where the base was purged
    remote_writer: Writer = field(default_factory=Writer)

    @cached_property
    def wanted(self) -> bytes | None:
        """The merge as it would be had the losing side won each clash. All else that the winner changed is in it."""
        if not (self.has_base and self.resolved.lost) or self.lost is None or self.result is None:
            return self.lost
        loser: Side = "remote" if self.resolved.lost == "remote" else "local"
        sides = (self.lost, self.result) if loser == "remote" else (self.result, self.lost)
        verdict = choices.take(Versions(self.resolved.path, self.base, *sides), loser)
        return verdict.content if isinstance(verdict, Merged) else self.lost

    @property
    def gave(self) -> dict[Side, tuple[bytes | None, bytes | None]]:
        """Each side's change, as a version before and one after. It lacks what cannot be read any more."""
        found: dict[Side, tuple[bytes | None, bytes | None]] = {}
        if self.has_base:
            found["remote"] = (self.base, self.remote)
        if self.resolved.lost == "local" and self.has_base and not self.obstacle:
            found["local"] = (self.base, self.lost)
        elif self.result is not None or not self.resolved.result_blob:
            found["local"] = self._change_of_local()
        return found

    def _change_of_local(self) -> tuple[bytes | None, bytes | None]:
        """No pushed commit holds the local version, so it is the result less the remote side's change."""
        path = self.resolved.path
        if self.has_base and choices.has_values(path):
            verdict = choices.by_value(Versions(path, self.remote, self.base, self.result), "local")
        elif self.has_base and not self.resolved.lost:
            verdict = choices.carry(path, self.remote, self.base, self.result)
        else:
            verdict = Refused("its base is not known")
        if isinstance(verdict, Merged):
            return self.base, verdict.content
        won_whole = self.has_base and self.resolved.lost == "remote"
        return self.base if won_whole else self.remote, self.result

    def name(self, side: str | None) -> str:
        return (self.remote_writer.name if side == "remote" else self.resolved.author) or f"the {side} side"

    @property
    def summary(self) -> str:
        if not self.resolved.lost:
            return "nothing lost"
        return f"{self.name(self.resolved.lost)}'s {'change' if self.resolved.lost_blob else 'deletion'} lost"


def read(checkout: Checkout, entries: Sequence[Resolved], is_record: Callable[[str], bool]) -> list[Loss]:
    from pygit2 import Commit

    published = _published(checkout, {each.path for each in entries if worktree.is_safe(each.path)})

    def blob(name: str | None) -> bytes | None:
        there = name and name in published and checkout.repository[name].type_str == "blob"
        return snapshot.blob(checkout, name) if name and there else None

    def loss(each: Resolved) -> Loss:
        lost, result, base = map(blob, (each.lost_blob if each.lost else None, each.result_blob, each.base_blob))
        # A merged file changes in one commit, so that commit's parent holds the remote side's version.
        parent = next(map(str, checkout.repository[each.commit].peel(Commit).parent_ids), None) if each.commit else None
        in_place = Snapshot(checkout, parent).entry(each.path)
        remote = blob(in_place.id if in_place else None)
        has_base = (base is not None or each.base_blob == audit.NO_BASE) and (remote is not None or not in_place)
        writer = conflicts.last_writer(checkout, parent, each.path) if worktree.is_safe(each.path) else Writer()
        return Loss(checkout, each, lost, result, obstacle(each, lost), base, remote, has_base, writer)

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
    if now is None and loss.lost is not None and today.is_taken(Snapshot.of(loss.checkout), path):
        raise BadInput(f"A link, a folder or a name like it is in the way of {path}.", "Move that first.")
    verdict = Merged(loss.wanted) if overwrite else choices.carry(path, loss.result, now, loss.wanted)
    content = loss.wanted if isinstance(verdict, Refused) else verdict.content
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
    before = None
    if not loss.obstacle:
        today.commit_edits(loss.checkout, [path], lambda _path: False)
        before = Snapshot.of(loss.checkout).read(path)
    after = restored(loss, before, overwrite)
    if after != before:
        message = f"restore: {ascii(path)[1:-1]} ({loss.resolved.id})\n"
        store.save(loss.checkout, [Write(path, after, replaces=before)], message, author)
    return before, after
