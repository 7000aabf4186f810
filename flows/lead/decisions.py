"""Deciding conflicts by name, path or glob, one or many at a time, across a project's repositories."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from core import clock, globs, ids
from core.errors import BadInput, NeedsPerson, OxError
from core.workspace import workspace
from flows.lead import conflict_state
from flows.sync import conflicts as flow
from flows.sync.conflicts import Found
from flows.sync.rules import RULES
from merge import resolve
from merge.conflicts import Conflict
from merge.deciding import answers, clashes, today
from merge.deciding.case import Case
from merge.resolve import Batch, Decision, Reopened

SIDES = ("remote", "local", "both")


class Unseen(NeedsPerson):
    """The choice would replace, or pass over, a text that is newer than the conflict."""

    def __init__(self, case: Case) -> None:
        name = ids.short(case.conflict.id)
        what = "has been deleted" if case.today.data is None else "has changed, in a place that this choice decides,"
        super().__init__(
            f"{case.today.path} {what} since it was parked or last shown.",
            f"Nothing was changed. After `ox conflicts show {name}`, repeat this for that one conflict with --yes, "
            "or use -i or --edit.",
        )
        self.case = case


def select(names: Sequence[str], *, is_open: bool) -> list[Found]:
    """The conflicts that these ids, paths, folders and globs name, in that order and each once.

    A path or a glob prefers the conflicts that are open, or else those that are closed. Of the closed ones at a path,
    it names the one that was decided last.
    """
    in_project = cache(lambda: flow.every(workspace.repositories(False)))
    everywhere = workspace.repositories(True)
    found: dict[tuple[Path, str], Found] = {}
    for name in names:
        for each in _named(name, is_open, in_project, everywhere):
            found.setdefault((each.checkout.path, each.folder.conflict.id), each)
    return list(found.values())


def _named(
    name: str, is_open: bool, in_project: Callable[[], list[Found]], everywhere: flow.Repositories
) -> list[Found]:
    if len(name) >= 8 and "/" not in name:  # as long as a listed id; looking for a path would read every conflict
        with suppress(BadInput):
            return [flow.by_id(everywhere, name)]
    path = name.removeprefix("./")
    at_path = [each for each in in_project() if each.folder.conflict.path == path]
    if not at_path and not is_pattern(name) and "." in posixpath.basename(path):
        at_path = [each for each in in_project() if _is_now_at(each, path)]
    covered = at_path or [each for each in in_project() if globs.covers(name, each.folder.conflict.path)]
    wanted = [each for each in covered if each.folder.conflict.is_open == is_open]
    if not at_path and (wanted or covered or any(sign in name for sign in "*?/")):
        if not wanted:
            lister = "ox conflicts list" if is_open else "ox conflicts list --resolved"
            raise BadInput(f"No {'open' if is_open else 'resolved'} conflict matches {name!r}.", f"See `{lister}`.")
        return wanted
    if not at_path:
        return [flow.by_id(everywhere, name)]
    candidates = wanted or at_path
    return candidates if candidates[0].folder.conflict.is_open else newest_decided_first(candidates)[:1]


def is_pattern(name: str) -> bool:
    return any(sign in name for sign in "*?")


def _is_now_at(found: Found, path: str) -> bool:
    """Whether the conflict's file has been moved there."""
    checkout = found.checkout
    was_moved = (checkout.path / path).is_file() and not (checkout.path / found.folder.conflict.path).is_file()
    return was_moved and today.Files(checkout).of(found.folder).path == path


def newest_decided_first(closed: Iterable[Found]) -> list[Found]:
    def when(found: Found) -> tuple[object, str]:
        resolution = found.folder.conflict.resolutions[-1]
        return clock.parse(resolution.at) or clock.now(), resolution.id

    return sorted(closed, key=when, reverse=True)


def count_clashes(found: Found) -> int:
    conflict = found.folder.conflict
    return conflict.clashes or clashes.count(found.folder.versions(), conflict.plain_files)


def people(conflict: Conflict) -> list[str]:
    """Whose sides there are to take."""
    names = (conflict.remote.name, conflict.local.name, *(each.by for each in conflict.resolutions if conflict.is_open))
    return list(dict.fromkeys(filter(None, names)))


def choice_of(conflict: Conflict, take: str) -> tuple[str, str]:
    """The choice that a side's or a person's name stands for, and how to record it.

    In a reopened conflict, a person who decided it stands for that decision.
    """
    typed = " ".join(take.casefold().split())
    if typed in SIDES:
        return typed, typed
    by_decision = [(each.by, each.id, f"as {each.by} did") for each in conflict.resolutions]
    by_side = [(conflict.remote.name, "remote", "remote"), (conflict.local.name, "local", "local")]
    for _, choice, recorded in by_decision:
        if choice == take:
            return choice, recorded
    everyone = people(conflict)
    named = [name for name in everyone if name.casefold() == typed]
    named = named or [name for name in everyone if typed in name.casefold().split()]
    fitting = [each for each in by_decision if each[0] in named] or [each for each in by_side if each[0] in named]
    if len(named) == len(fitting) == 1:
        return fitting[0][1:]
    if named:
        raise BadInput(f"{take!r} fits both sides of {conflict.path}.", "Use --take remote or --take local.")
    raise BadInput(
        f"{take!r} has no side in {conflict.path}, which is between {' and '.join(everyone) or 'unknown people'}.",
        "Name one of them, or take local, remote or both.",
    )


def how(case: Case, choices: Sequence[str]) -> str:
    """How to record a choice for each clash."""
    if len(set(choices)) > 1:
        return "clash by clash"
    deciders = {each.id: f"as {each.by} did" for each in case.conflict.resolutions}
    return deciders.get(choices[0], choices[0])


@dataclass(frozen=True)
class Decided:
    found: Found
    decision: Decision


@dataclass(frozen=True)
class LeftOpen:
    found: Found
    error: OxError


class Round:
    """Decisions that are saved together, as one commit in each repository."""

    def __init__(self, found: Sequence[Found], *, commit_edits: bool = True) -> None:
        """A round that only looks leaves the hand edits of these conflicts' files uncommitted."""
        self.decided: list[Decided] = []
        self.left_open: list[LeftOpen] = []
        self._found = found
        self._commits_edits = commit_edits
        self._batches: dict[Path, Batch] = {}
        self.refresh()

    def refresh(self) -> None:
        """Reads the files again. Call it before any decision is added."""
        for group in _by_checkout(self._found):
            checkout = group[0].checkout
            paths = [each.folder.conflict.path for each in group if not each.folder.conflict.stops_the_sync]
            if self._commits_edits and paths:
                today.commit_edits(checkout, paths, RULES[checkout.kind].is_record)
            self._batches[checkout.path] = Batch(checkout)

    def case(self, found: Found) -> Case:
        return self._batches[found.checkout.path].case(found.folder)

    def add(self, found: Found, decision: Decision) -> None:
        self._batches[found.checkout.path].add(decision)
        self.decided.append(Decided(found, decision))

    def take(self, found: Found, take: str, to: str | None = None, *, seen: str | None = None) -> None:
        """Takes a side in each clash. `seen` is the fingerprint of the case that the person has looked at."""
        flow.require_open(found)
        case = self.case(found)
        choice, recorded = choice_of(found.folder.conflict, take)
        if to is not None:
            if choice not in ("local", "both"):
                raise BadInput("--to saves the local version, so it goes with --take local or --take both.")
            self.add(found, self._batches[found.checkout.path].by_copy(case, to))
            return
        picks = answers.pick_all(case, choice)
        decision = resolve.by_picks(case, picks, recorded)
        is_newer_than_shown = conflict_state.last_shown(case.conflict) not in (None, case.fingerprint)
        if (answers.need_a_look(case, picks) or is_newer_than_shown) and seen != case.fingerprint:
            raise Unseen(case)
        self.add(found, decision)

    def take_each(self, found: Iterable[Found], take: str) -> None:
        """One that does not fit stays open, and holds up no other."""
        for each in found:
            try:
                self.take(each, take)
            except (BadInput, NeedsPerson) as error:
                self.left_open.append(LeftOpen(each, error))

    def save(self, why: str = "") -> None:
        for group in _by_checkout(each.found for each in self.decided):
            self._batches[group[0].checkout.path].save(group[0].author, why)
        for each in self.decided:
            conflict_state.clear(each.found.folder.conflict)


def look(found: Found) -> Case:
    """The conflict beside today's file. It commits nothing."""
    return Round([found], commit_edits=False).case(found)


def require_closed(found: Found) -> None:
    conflict = found.folder.conflict
    resolve.require_readable(conflict)
    if conflict.is_open:
        raise BadInput(f"The conflict in {conflict.path} is open already.", "See `ox conflicts list --resolved`.")


def reopen(found: Sequence[Found], why: str = "") -> list[Reopened]:
    for each in found:
        require_closed(each)
    reopened = []
    for group in _by_checkout(found):
        checkout = group[0].checkout
        folders = [each.folder for each in group]
        reopened += resolve.reopen(checkout, folders, group[0].author, why, RULES[checkout.kind].is_record)
    return reopened


def _by_checkout(found: Iterable[Found]) -> list[list[Found]]:
    groups: dict[Path, list[Found]] = {}
    for each in found:
        groups.setdefault(each.checkout.path, []).append(each)
    return list(groups.values())
