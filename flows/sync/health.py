"""The state of a checkout as it is this moment, read with no network and no lock.

Nothing here is remembered, except how the last sync went. So a warning clears when its cause does.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from core import clock, wording
from core.errors import OxError
from core.repo import blockers, hand_edits, history, pending, stale_files, store, swap, worktree
from core.repo.checkout import BASE_REF, DAMAGED, Checkout
from core.workspace import house_rules, team_settings
from core.workspace.workspace import Workspace
from flows.sync import moved, rules, state
from merge import conflicts, deletions, rewrites
from merge.conflicts import Conflict
from teamctx import manifest, policy


@dataclass(frozen=True)
class Problem:
    kind: str
    message: str  # with its remedy
    needs_person: bool = True
    subject: str = ""  # tells it from others of its kind
    since: str = ""  # empty where that is not known


@dataclass(frozen=True)
class Health:
    checkout: Checkout
    sync: state.State
    ahead: int = 0
    behind: int = 0
    waiting: int = 0  # acknowledged writes that are not committed yet
    edited: int = 0  # hand edits that are not committed yet
    conflicts: list[Conflict] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def needs_person(self) -> bool:
        return bool(self.conflicts) or any(problem.needs_person for problem in self.problems)

    @property
    def unpushed(self) -> int:
        return self.ahead + self.waiting + self.edited


def of(checkout: Checkout, *, quickly: bool = False) -> Health:
    """With `quickly`, a large checkout is not searched for hand edits that no sync has met yet."""
    health = Health(checkout, state.read(checkout), waiting=len(pending.names(checkout)))
    if not checkout.exists:
        if not (checkout.path.exists() or checkout.base_note.exists()):
            return health  # it was never made
        deleted = checkout.git_dir if checkout.path.exists() else checkout.path
        return replace(health, problems=[Problem("checkout", f"{deleted} was deleted. Run `ox doctor --fix`.")])
    try:
        return _examine(health, quickly and store.is_large(checkout))
    except Exception as error:
        reason = error.message if isinstance(error, OxError) else repr(error)
        damaged = Problem("checkout", f"{checkout.path} is damaged: {reason} Run `ox doctor --fix`.")
        return replace(health, problems=[damaged])


def for_projects(checkout: Checkout, users: Sequence[Workspace], *, quickly: bool = False) -> Health:
    """With the problems that lie in these projects' own files."""
    health = of(checkout, quickly=quickly)
    moves = (moved.message(here, checkout.kind) for here in users)
    more = [Problem("moved", message, subject=message) for message in moves if message]
    faults = house_rules.faults(users) if checkout.kind == "team" else []
    more += [Problem("redact", fault, needs_person=False) for fault in faults]
    return replace(health, problems=health.problems + more)


def _examine(health: Health, only_known_edits: bool) -> Health:
    checkout = health.checkout
    checkout.refuse_unsupported()
    head = checkout.head()
    work = blockers.unfinished_work(checkout)
    edits = hand_edits.Edits()
    is_settled = not (work or swap.interrupted(checkout))
    if is_settled and only_known_edits:
        edits = hand_edits.examine(checkout, health.sync.held)
    elif is_settled:
        edits = hand_edits.find(checkout, rules.RULES[checkout.kind].is_record, locked=False)
        stale = stale_files.find(checkout) if edits.changes else {}
        unedited = {path for path, each in stale.items() if each.found == each.was}
        edits = replace(edits, changes={path: each for path, each in edits.changes.items() if path not in unedited})
    upstream = checkout.resolve(checkout.tracking_ref) if checkout.remote else None
    base = checkout.resolve(BASE_REF)
    return replace(
        health,
        ahead=history.count(checkout, head, [upstream, base]) if checkout.remote else 0,
        behind=history.count(checkout, upstream, [head]),
        waiting=health.waiting + len(checkout.refs(store.OUTDATED_REFS)),
        edited=len(edits.changes) + sum(why != hand_edits.LITTER for why in edits.held.values()),
        conflicts=conflicts.still_open(checkout),
        problems=list(_problems(health, work, edits)),
    )


def _problems(health: Health, work: str | None, edits: hand_edits.Edits) -> Iterator[Problem]:
    checkout = health.checkout
    if work:
        yield Problem(
            "unfinished",
            f"In {checkout.path}, {work}, so new records wait and nothing syncs. "
            "Finish or abort it there, or run `ox doctor --fix`.",
        )
    if health.sync.error:
        since = health.sync.failing_since or ""
        yield Problem("sync", f"Sync began to fail {clock.ago(since)}. {health.sync.error}", since=since)
    for path, why in edits.held.items():
        is_litter = why == hand_edits.LITTER
        remedy = "Delete it when you no longer need it." if is_litter else "Mend it, then sync."
        file = checkout.path / path
        yield Problem("held-back", f"{file} is held back: {why}. {remedy}", not is_litter, path, _written_at(file))
    yield from unsalvaged(checkout)
    yield from rescues(checkout)
    yield from deleted(checkout)
    yield from blocked(checkout)
    yield from manifest_faults(checkout)
    for fault in team_settings.of(checkout).faults[:10] if checkout.kind == "team" else ():
        yield Problem("team-settings", f"In {checkout.path / team_settings.PATH}, {fault}.", needs_person=False)


def _written_at(path: Path) -> str:
    try:
        return clock.stamp(datetime.fromtimestamp(path.lstat().st_mtime, UTC))
    except (OSError, ValueError):
        return ""


def open_conflicts(checkout: Checkout) -> list[Conflict]:
    """Empty for a checkout that cannot be read, which `of` reports."""
    try:
        return conflicts.still_open(checkout) if checkout.exists else []
    except Exception:  # libgit2 meets damage with errors of many types
        return []


def manifest_faults(checkout: Checkout) -> Iterator[Problem]:
    if checkout.kind == "team" and (checkout.path / manifest.PATH).exists():
        data = history.contents(checkout, checkout.head(), [manifest.PATH]).get(manifest.PATH)
        for fault in policy.warnings(data):
            yield Problem(
                "manifest", f"In {checkout.path / manifest.PATH}, {fault}. Mend it there.", needs_person=False
            )


def unsalvaged(checkout: Checkout) -> Iterator[Problem]:
    for path in checkout.siblings(DAMAGED):
        yield Problem(
            "salvage", f"A damaged checkout at {path} may hold work that was not pushed. Run `ox doctor --fix`."
        )


def deleted(checkout: Checkout) -> Iterator[Problem]:
    gone = deletions.waiting(checkout)
    if gone:
        authors = wording.some(list(dict.fromkeys(each.author for each in gone)))
        paths = wording.some(sorted(each.path for each in gone), 2)
        yield Problem(
            "deleted",
            f"{authors} deleted {wording.count(len(gone), 'record')} from the {checkout.kind} repository ({paths}). "
            "If it was an accident, run `ox doctor --restore`; to accept it for the team, `ox doctor --discard`.",
        )


def blocked(checkout: Checkout) -> Iterator[Problem]:
    for obstacle in store.obstacles(checkout):
        yield Problem(
            "blocked",
            f"A write waits, since {checkout.path / obstacle} is in its way. Rename that, then sync.",
            subject=obstacle,
        )


def rescues(checkout: Checkout) -> Iterator[Problem]:
    """Reports the files that ox has kept on this machine until a person decides about them."""
    lost = sorted({path for each in rewrites.waiting(checkout).values() for path in each.files})
    if lost:
        yield Problem(
            "rewritten",
            f"The remote's history was rewritten, which dropped {wording.count(len(lost), 'file')} "
            f"({wording.some(lost)}). They are kept here under {rewrites.RESCUE_REFS}. If it was an accident, run "
            "`ox doctor --restore`; if it was a purge, `ox doctor --discard`.",
        )
    for path in worktree.rescued(checkout):
        yield Problem(
            "rescued",
            f"An edit that could not stay in place is kept at {path}. Take what you need, then delete it.",
            subject=str(path),
            since=_written_at(path),
        )
