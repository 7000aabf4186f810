"""Binds a project to a team context and a ledger, and unbinds it."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from core import wording
from core.errors import BadInput, NeedsPerson, OxError
from core.repo import blockers, create, transport, urls
from core.repo.checkout import BASE_REF, Checkout
from core.repo.git import Network
from core.workspace import bindings, cache, locate, project, project_file, workspace
from core.workspace.bindings import Binding
from core.workspace.project_file import ProjectFile
from core.workspace.workspace import KINDS, Workspace
from flows.setup import move as moving
from flows.sync import adopt_local, health, moved, rules, runner
from flows.sync.runner import Mode, Report
from merge import engine


@dataclass(frozen=True)
class Bound:
    here: Workspace
    carried: dict[str, int]  # by kind
    wrote_file: bool
    left_behind: list[str]  # warnings about the repositories that it was bound to before
    moves: list[Report] = field(default_factory=list)  # the first sync at each new place
    not_moved: list[str] = field(default_factory=list)  # warnings


def bind(team: str | None, ledger: str | None, mode: Mode, agree: Callable[[str], bool], move: bool = False) -> Bound:
    found = project.find()
    if (found.root / ".git/ox").is_dir():
        raise BadInput("This is one of ox's own checkouts.", "Run `ox init` in the project's code.")
    in_file = project_file.read(found.root)
    given = ProjectFile(None, _parse_url(team), _parse_url(ledger))
    before = bindings.of(found) or _same_project(in_file)
    original = None
    if move and not (before and (given.team or given.ledger)):
        raise BadInput(
            "--move needs a bound project and a new URL.", "Run `ox init`, then `ox init --team URL --move`."
        )
    if before and _has_become_its_own(found, before, in_file):
        original, before = before, _same_project(in_file)
    elif _is_a_copy(found, before, in_file, given, move):
        original, before = before, None
        in_file = replace(in_file, key=None, moved_from=())
    binding = _new_binding(found, before, _without_left_places(in_file, before), given)
    here = Workspace(binding, found.root, found.git, bound=True)
    _confirm_urls_from_file(here, before, given, agree)

    old = workspace.of_binding(before).checkouts() if before else []
    left = [each for each in old if each.remote and each.path != here.checkout(each.kind).path]
    moved_from = moving.parse_places(in_file.moved_from)
    for checkout in left:
        moving.fetch_what_is_left(checkout, here, mode)
        if move:
            taken = moving.push_history(checkout, here.checkout(checkout.kind), here, mode)
            moved_from[checkout.path.name] = taken or moved_from.get(checkout.path.name, "")
    _clone(here, mode)
    stated = ProjectFile(binding.key, binding.team, binding.ledger, moving.spell_places(moved_from))
    wrote = project_file.write(found.root, stated)
    with bindings.editing() as known:
        others = (_without(each, found) if each == original else each for each in known)
        known[:] = [each for each in others if each.home != binding.home] + [binding]
    carried = {kind: adopt_local.carry_over(here, kind) for kind in KINDS}
    handled = {checkout.path for checkout in here.checkouts()}
    for checkout in left:
        is_same_store = checkout.path.name in moved_from and (move or not getattr(given, checkout.kind))
        moved_at = moved_from.get(checkout.path.name, "")
        records = adopt_local.after_move(here, checkout, is_same_store=is_same_store, moved_at=moved_at)
        if records is not None:
            carried[checkout.kind] += records
            handled.add(checkout.path)
            moved.note_left(checkout, here.checkout(checkout.kind))
            moving.keep_fetched_texts(checkout, here.checkout(checkout.kind))
    reports = [runner.run(here.checkout(each.kind), [here], mode) for each in left] if move else []
    cache.prepare(str(here.root))
    not_moved = [warning for each in left if move for warning in moving.left_behind(each)]
    return Bound(here, carried, wrote, _unpushed_warnings(old, handled), reports, not_moved)


def _has_become_its_own(found: project.Project, before: Binding, in_file: ProjectFile) -> bool:
    """Whether this copy had joined another project here, and a teammate has since given it a key of its own."""
    is_shared = bool(set(before.origins) - set(found.origins)) if found.origins else _is_elsewhere(before, found)
    return is_shared and in_file.key not in (None, before.key)


def _is_a_copy(
    found: project.Project, before: Binding | None, in_file: ProjectFile, given: ProjectFile, move: bool
) -> bool:
    """Whether the folder has another project's `.ox.toml`, and is being bound to somewhere else."""
    known = before or in_file
    has_original = before is not None and _is_elsewhere(before, found)
    pairs = ((given.team, known.team), (given.ledger, known.ledger))
    if not any(new and (old or has_original) and not _same_remote(new, old) for new, old in pairs):
        return False
    if before and has_original and before.home in found.origins:
        if not move and any(new and old and not _same_remote(new, old) for new, old in pairs):
            raise BadInput(
                f"This folder has the same origin as {before.root}, so binding it elsewhere would bind that too.",
                "For a new project, give it its own origin first. To rebind both, run this there, or add --move.",
            )
        return False
    if before and not has_original and set(found.identities) & {before.home, *before.origins, *before.places}:
        return False
    if before and move:
        raise BadInput(
            f"This folder is a copy of the project at {before.root}, and --move would move that project's store.",
            "To move it, run this there. To make this copy a project of its own, leave out --move.",
        )
    return True


def _is_elsewhere(binding: Binding, found: project.Project) -> bool:
    """Whether the bound project lives on in another repository on this machine."""
    there = project.find(Path(binding.root)) if Path(binding.root).is_dir() else None
    return bool(there and there.places[0] != found.places[0] and bindings.of(there) == binding)


def _without(binding: Binding, found: project.Project) -> Binding:
    """The copy may have joined the original's binding earlier, with a plain `ox init`."""
    origins = tuple(each for each in binding.origins if each not in found.origins)
    return replace(binding, origins=origins, places=tuple(each for each in binding.places if each not in found.places))


def _without_left_places(in_file: ProjectFile, before: Binding | None) -> ProjectFile:
    """An older branch of the code still names the place that a repository has moved away from."""
    named = {kind: getattr(in_file, kind) for kind in KINDS}
    left = [
        kind for kind, url in named.items() if before and url and moved.was_left(workspace.checkout_of(kind, url, ""))
    ]
    return replace(
        in_file, team=None if "team" in left else in_file.team, ledger=None if "ledger" in left else in_file.ledger
    )


def _parse_url(typed: str | None) -> urls.Remote | None:
    if typed is None:
        return None
    remote = urls.parse(typed)
    url = typed.strip().removesuffix(f"#{remote.branch}")
    return replace(remote, url=os.path.abspath(locate.file(url))) if urls.is_path(url) else remote


def _same_project(in_file: ProjectFile) -> Binding | None:
    """Finds the binding of a project that was moved or forked. Anyone can copy a key, so the team must match too."""
    for binding in bindings.read():
        moved = not Path(binding.root).exists()
        if binding.key == in_file.key and _same_remote(binding.team, in_file.team) and (in_file.team or moved):
            return binding
    return None


def _same_remote(one: urls.Remote | None, other: urls.Remote | None) -> bool:
    return (one and one.identity) == (other and other.identity)


def _new_binding(found: project.Project, before: Binding | None, in_file: ProjectFile, given: ProjectFile) -> Binding:
    binding = workspace.including(before, found) if before else workspace.unbound(found)
    if (
        given.team
        and in_file.team
        and not _same_remote(given.team, in_file.team)
        and not (before and _same_remote(before.ledger, in_file.ledger))
    ):
        in_file = replace(in_file, ledger=None)  # it is the other team's

    def pick(typed: urls.Remote | None, filed: urls.Remote | None, bound: urls.Remote | None) -> urls.Remote | None:
        if filed is None or _same_remote(filed, bound):
            return typed or bound  # the URL as the user gave it may hold their credentials
        return typed or filed

    return replace(
        binding,
        key=in_file.key or binding.key,
        team=pick(given.team, in_file.team, binding.team),
        ledger=pick(given.ledger, in_file.ledger, binding.ledger),
        # A fork, a copy or a second clone that joins a project does not take the original's place.
        root=before.root if before and _is_elsewhere(before, found) else str(found.root),
    )


def _confirm_urls_from_file(
    here: Workspace, before: Binding | None, given: ProjectFile, agree: Callable[[str], bool]
) -> None:
    """Anyone can put a URL in `.ox.toml`, so the user must agree before their records go there."""
    steps = []
    for kind in KINDS:
        remote = getattr(here.binding, kind)
        previous = getattr(before, kind, None)
        if remote is None or getattr(given, kind) or _same_remote(remote, previous):
            continue
        records = sum(transfer.records for transfer in adopt_local.waiting(here, kind))
        if records:
            steps.append(f"send {wording.count(records, 'record')} from this machine to {remote}")
        elif previous:
            steps.append(f"move the {kind} from {previous} to {remote}")
    effect = f"Following {project.FILE} would {' and '.join(steps)}"
    if steps and not agree(f"{effect}. Go ahead?"):
        raise NeedsPerson(f"{effect}, so nothing was changed.", "If that is your team's, run `ox init --yes`.")


def _clone(here: Workspace, mode: Mode) -> None:
    """Tries both remotes on drafts first, so that one wrong URL leaves nothing behind."""
    with ExitStack() as stack:
        drafts = []
        for checkout in here.checkouts():
            draft = create.draft(checkout, here.git)
            stack.callback(create.discard, draft)
            drafts.append(draft)
            if checkout.remote:
                _try_remote(checkout, checkout.remote, draft, mode.network(here.key))
        branches = [(urls.repository(draft.remote.url), draft.branch) for draft in drafts if draft.remote]
        if len(set(branches)) < len(branches):
            raise BadInput(
                "The team context and the ledger cannot share one branch.",
                f"Give the ledger its own: --ledger '{ledger_branch(here)}'",
            )
        for draft, checkout in zip(drafts, here.checkouts(), strict=True):
            create.publish(draft, checkout)
            blockers.remove_stale(checkout, blockers.lock_files(checkout))
            checkout.adopt(here.git)


def _try_remote(checkout: Checkout, remote: urls.Remote, draft: Checkout, network: Network) -> None:
    """Clones into the draft. If the checkout has synced before, it only finds the branch."""
    if checkout.exists and checkout.resolve(BASE_REF):
        draft.start_on(checkout.branch if checkout.url() == remote.url else transport.choose_branch(draft, network))
        return
    error = engine.sync(draft, rules.RULES[draft.kind], engine.Options(network)).error
    if isinstance(error, transport.RemoteFailed):
        raise OxError(error.message, "Nothing was changed. Check the URL and your access, then run it again.")
    if error:
        raise error


def ledger_branch(here: Workspace) -> urls.Remote:
    """Where the ledger can go without a second repository."""
    assert here.binding.team
    others = [each for each in bindings.read() if each.key != here.key and _same_remote(each.team, here.binding.team)]
    taken = _plain_name(here.key) in {_plain_name(each.key) for each in others}
    name = project.short_name(here.key) if taken else _plain_name(here.key)
    return urls.Remote(here.binding.team.url, transport.LEDGER_BRANCHES + name)


def _plain_name(key: str) -> str:
    """The project's short name, without the hash that makes it unique."""
    return project.short_name(key).rpartition("-")[0]


def leave() -> tuple[Workspace, list[str]] | None:
    """Returns the project as it was and the warnings, or None when it was not bound. No record is deleted."""
    binding = bindings.of(project.find())
    if binding is None:
        return None
    with bindings.editing() as known:
        known[:] = [each for each in known if each.home != binding.home]
    here = workspace.of_binding(binding)
    return here, _unpushed_warnings(here.checkouts(), set())


def _unpushed_warnings(checkouts: list[Checkout], in_use: set[Path]) -> list[str]:
    warnings = []
    for checkout in checkouts:
        if checkout.remote and checkout.exists and checkout.path not in in_use:
            changes = health.of(checkout).unpushed
            if changes:
                amount = wording.count(changes, "change")
                warnings.append(f"{amount} not pushed to {checkout.remote}, kept in {checkout.path}.")
    return warnings
