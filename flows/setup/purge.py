"""Takes a project off this machine: pushes what is unpushed, then removes what no other project uses."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from core import folders, wording
from core.errors import BadInput, NeedsPerson, OxError
from core.repo import git, hand_edits, history, pending, store
from core.repo.checkout import BASE_REF, Checkout
from core.search import database, refresh
from core.workspace import bindings, project, project_file, workspace
from core.workspace.bindings import Binding
from core.workspace.scope import CODE, Repo
from core.workspace.workspace import KINDS, Workspace
from flows.lead import members, own_heartbeat
from flows.suggestions import storage
from flows.sync import adopt_local, health, runner
from flows.sync.rules import RULES
from flows.sync.runner import Mode
from teamctx.distill import cache as distill_cache

_KEPT_STATE = ("timer.json", "suggestions")  # the timer stays installed, and unbound projects keep their suggestions
_HARMLESS = ("sync", "deleted")  # kinds of problem that put nothing on this machine alone


@dataclass(frozen=True)
class Purge:
    here: Workspace
    going: list[Checkout]
    shared: list[Checkout]  # with another project, so they stay
    local: list[Checkout]  # sessions that were never shared, and copies of what was carried over
    is_last: bool  # no other project is bound

    def to_push(self) -> list[tuple[Checkout, list[str]]]:
        """The files that each push would add or change."""
        found = [(each, _unpushed_files(each)) for each in (*self.going, *self.shared) if each.remote and each.exists]
        return [(checkout, files) for checkout, files in found if files]

    @property
    def removes_heartbeat(self) -> bool:
        return any(each.kind == "team" for each in self.going) and own_heartbeat.has_sent(self.here)

    def folders(self) -> list[Path]:
        state = [folders.cache(), folders.state()] if self.is_last else [storage.folder(self.here)]
        return [each.path for each in (*self.going, *self.local)] + [each for each in state if each.exists()]


def plan() -> Purge | None:
    """None where this machine has nothing of the project. Raises while a record is here that no push could save."""
    found = project.find()
    if (found.root / ".git/ox").is_dir():
        raise BadInput("This is one of ox's own checkouts.", "Run `ox leave --purge` in the project's code.")
    current = workspace.current()
    binding = current.binding if current.from_environment else bindings.of(found) or _left_earlier(found)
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
    _refuse([reason for each in purge.going for reason in _only_here(each)])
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
    errors = {report.checkout.path: report.result.error for report in reports}
    warnings = []
    with ExitStack() as stack:
        for checkout in (*purge.going, *purge.local):
            stack.enter_context(store.exclusive(checkout))
        reasons = [reason for each in purge.going for reason in _only_here(each)]
        if any(each.records for kind in KINDS for each in adopt_local.waiting(here, kind, commit=False)):
            reasons.append("Records from before `ox init` have not been carried over. Run `ox sync`.")
        for checkout in (*purge.going, *purge.shared):
            reasons += _not_on_the_remote(checkout, errors.get(checkout.path), is_going=checkout in purge.going)
        _refuse(reasons)
        try:
            if purge.removes_heartbeat:
                own_heartbeat.withdraw(here, mode.network(here.key))
        except OxError as error:
            warnings.append(f"The heartbeat stays on the remote: {error.message}")
        with bindings.editing() as known:
            known[:] = [each for each in known if each.home != here.binding.home]
        for checkout in (*purge.going, *purge.local):
            _remove(checkout)
    _remove_state(purge)
    in_use = {checkout.path for each in bindings.read() for checkout in workspace.of_binding(each).checkouts()}
    unused = (path for path in _checkouts_with_a_remote() if path not in in_use)
    return [*warnings, *(f"{path} stays, from an earlier binding. No project uses it." for path in unused)]


def _checkouts_with_a_remote() -> list[Path]:
    return [path for kind in KINDS for path in sorted(folders.data().glob(f"{kind}s/[!.]*"))]


def _unpushed_files(checkout: Checkout) -> list[str]:
    committed = history.difference(checkout, checkout.resolve(BASE_REF), checkout.head())
    edited = hand_edits.find(checkout, RULES[checkout.kind].is_record, locked=False).changes
    batches = filter(None, (pending.read(checkout, name) for name in pending.names(checkout)))
    return sorted({*committed, *edited, *(write.path for batch in batches for write in batch.writes)})


def _not_on_the_remote(checkout: Checkout, error: OxError | None, *, is_going: bool) -> list[str]:
    """A remote that does not answer may be lost, and the checkout is then the last copy."""
    if not (checkout.remote and checkout.exists):
        return []
    unpushed = health.of(checkout).unpushed
    if unpushed:
        return [
            f"{wording.count(unpushed, 'change')} could not be pushed to {checkout.remote}.",
            error.message if error else "",
        ]
    if error and is_going and checkout.head():
        return [
            f"{error.message} So {checkout.path} may be the last copy. If you have only lost access, delete it by hand."
        ]
    return []


def _refuse(reasons: list[str]) -> None:
    if reasons:
        raise NeedsPerson(
            " ".join(filter(None, reasons)), "Nothing was removed. Plain `ox leave` unbinds and keeps everything."
        )


def _only_here(checkout: Checkout) -> Iterator[str]:
    """What removing the checkout would lose, and no push would save."""
    state = health.of(checkout)
    kind = checkout.kind
    yield from (each.message for each in state.problems if each.needs_person and each.kind not in _HARMLESS)
    if not checkout.exists:
        return
    if not checkout.remote and (state.unpushed or history.difference(checkout, None, checkout.head())):
        yield f"The {kind} records exist only in {checkout.path}. Share them with `ox init --{kind} URL`."
    on_the_branch = [f"^{each}" for each in (checkout.head(), checkout.resolve(BASE_REF)) if each]
    own_refs = ("--exclude=refs/ox/*", "--exclude=refs/remotes/*", "--all")
    if git.text(checkout.path, "rev-list", "-1", *own_refs, *on_the_branch, "--"):
        yield f"{checkout.path} has a branch, a tag or a stash of your own. Push or delete that there."
    ignored = git.text(checkout.path, "ls-files", "--others", "--ignored", "--exclude-standard").splitlines()
    set_aside = [str(path) for path in (checkout.own / "set-aside").rglob("*") if path.is_file()]
    if ignored or set_aside:
        yield f"{checkout.path} has files that are never pushed: {wording.some(ignored + set_aside)}. Move them away."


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
    refresh.delete_caches(Repo(CODE, str(purge.here.root), "HEAD"))
    if not purge.is_last:
        return
    shutil.rmtree(folders.cache(), ignore_errors=True)
    kept = {*_KEPT_STATE, *(["machine.json"] if _checkouts_with_a_remote() else [])}  # it names their heartbeats
    for path in folders.state().glob("*"):
        if path.is_dir() and path.name not in kept:
            shutil.rmtree(path)
        elif path.name not in kept:
            path.unlink()
