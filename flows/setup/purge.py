"""Takes a project off this machine: pushes what is unpushed, then removes what no other project uses."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from core import folders, wording
from core.errors import NeedsPerson, OxError
from core.repo import git, history, store
from core.repo.checkout import BASE_REF, Checkout
from core.search import database, refresh
from core.workspace import bindings, project, project_file, workspace
from core.workspace.bindings import Binding
from core.workspace.workspace import KINDS, Workspace
from flows.lead import beating, members
from flows.suggestions import storage
from flows.sync import adopt_local, health, runner
from flows.sync.runner import Mode
from teamctx.distill import cache as distill_cache

_KEPT_STATE = ("timer.json", "suggestions")  # the timer stays installed, and unbound projects keep their suggestions
_ONLY_HERE = ("checkout", "unfinished", "held-back", "rescued", "rewritten", "salvage", "blocked")  # kinds of problem


@dataclass(frozen=True)
class Purge:
    here: Workspace
    going: list[Checkout]
    shared: list[Checkout]  # with another project, so they stay
    local: list[Checkout]  # sessions that were never shared, and copies of what was carried over
    is_last: bool  # no other project is bound

    def to_push(self) -> list[tuple[Checkout, int]]:
        states = (health.of(each) for each in (*self.going, *self.shared) if each.remote)
        return [(state.checkout, state.unpushed) for state in states if state.unpushed]

    @property
    def removes_heartbeat(self) -> bool:
        return any(each.kind == "team" for each in self.going) and beating.has_sent(self.here)

    def folders(self) -> list[Path]:
        state = [folders.cache(), folders.state()] if self.is_last else [storage.folder(self.here)]
        return [each.path for each in (*self.going, *self.local)] + [each for each in state if each.exists()]


def plan() -> Purge | None:
    """None where this machine has nothing of the project. Raises while a record is here that no push could save."""
    found = project.find()
    binding = bindings.of(found) or _left_earlier(found)
    here = Workspace(workspace.including(binding, found), found.root, found.git, bound=True)
    others = [workspace.of_binding(each) for each in bindings.read() if each.home != binding.home]
    in_use = {each.path for other in others for each in (*other.checkouts(), *other.private())}
    own = [each for each in here.checkouts() if each.path.exists()]
    unbound = (workspace.checkout_of(kind, None, name) for name in here.identities for kind in KINDS)
    local = {each.path: each for each in (*unbound, *here.private()) if each.exists}
    taken = in_use | {each.path for each in own}
    purge = Purge(
        here,
        going=[each for each in own if each.path not in in_use],
        shared=[each for each in own if each.path in in_use],
        local=[each for path, each in local.items() if path not in taken],
        is_last=not others,
    )
    if not (own or purge.local or bindings.of(found)):
        return None
    _refuse([reason for each in purge.going for reason in _only_here(each, after_push=False)])
    return purge


def _left_earlier(found: project.Project) -> Binding:
    """A plain `ox leave` keeps the checkouts, and the project's file still says which they are."""
    in_file = project_file.leniently(found.root)
    unbound = workspace.unbound(found)
    named = Binding(in_file.key or unbound.key, in_file.team, in_file.ledger, home=unbound.home)
    was_bound = any(workspace.checkout_of(kind, getattr(named, kind), "").exists for kind in KINDS)
    return named if was_bound else unbound


def carry_out(purge: Purge, mode: Mode) -> list[str]:
    """Returns warnings."""
    here = purge.here
    reports = [runner.run(each, [here], mode) for each in (*purge.going, *purge.shared) if each.remote]
    failures = {report.checkout.path: report.result.error for report in reports if report.result.error}
    warnings = []
    with ExitStack() as stack:
        for checkout in (*purge.going, *purge.local):
            stack.enter_context(store.exclusive(checkout))
        reasons = [reason for each in purge.going for reason in _only_here(each, after_push=True)]
        if any(each.records for kind in KINDS for each in adopt_local.waiting(here, kind, commit=False)):
            reasons.append("Records from before `ox init` have not been carried over. Run `ox sync`.")
        _refuse(reasons and [*reasons, *(error.message for error in failures.values())])
        try:
            if purge.removes_heartbeat:
                beating.withdraw(here, mode.network(here.key))
        except OxError as error:
            warnings.append(f"The heartbeat stays on the remote: {error.message}")
        with bindings.editing() as known:
            known[:] = [each for each in known if each.home != here.binding.home]
        for checkout in (*purge.going, *purge.local):
            _remove(checkout)
    _remove_state(purge)
    return warnings


def _refuse(reasons: list[str]) -> None:
    if reasons:
        raise NeedsPerson(" ".join(reasons), "Nothing was removed. Plain `ox leave` unbinds and keeps everything.")


def _only_here(checkout: Checkout, *, after_push: bool) -> Iterator[str]:
    """Why removing the checkout would lose something."""
    state = health.of(checkout)
    kind = checkout.kind
    yield from (each.message for each in state.problems if each.needs_person and each.kind in _ONLY_HERE)
    if not checkout.exists:
        return
    if not checkout.remote:
        if state.unpushed or history.difference(checkout, None, checkout.head()):
            yield f"The {kind} records exist only in {checkout.path}. Share them with `ox init --{kind} URL`."
    elif after_push and state.unpushed:
        yield f"{wording.count(state.unpushed, 'change')} could not be pushed to {checkout.remote}."
    pushed = [f"^{each}" for each in (checkout.head(), checkout.resolve(BASE_REF)) if each]
    stash = list(checkout.refs("refs/stash").values())
    if git.text(checkout.path, "rev-list", "-1", "--branches", *stash, *pushed, "--"):
        yield f"{checkout.path} has a branch or a stash of your own. Push or delete that there."


def _remove(checkout: Checkout) -> None:
    """The folder leaves its place in one step, so that a crash leaves no half of a checkout."""
    refresh.delete_index(checkout)
    distill_cache.delete(checkout)
    database.delete(members.cache_name(checkout))
    checkout.base_note.unlink(missing_ok=True)
    doomed = checkout.path.with_name(f".draft-{os.urandom(6).hex()}")  # `ox doctor` sweeps these up
    checkout.path.rename(doomed)
    shutil.rmtree(doomed)
    with suppress(OSError):
        checkout.path.parent.rmdir()


def _remove_state(purge: Purge) -> None:
    shutil.rmtree(storage.folder(purge.here), ignore_errors=True)
    if not purge.is_last:
        return
    shutil.rmtree(folders.cache(), ignore_errors=True)
    for path in folders.state().glob("*"):
        if path.name not in _KEPT_STATE:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
