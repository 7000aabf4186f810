"""Binds a project to a team context and a ledger, and unbinds it."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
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
from flows.sync import adopt_local, health, rules
from flows.sync.runner import Mode
from merge import engine


@dataclass(frozen=True)
class Bound:
    here: Workspace
    carried: dict[str, int]  # by kind
    wrote_file: bool
    left_behind: list[str]  # warnings about the repositories that it was bound to before


def bind(team: str | None, ledger: str | None, mode: Mode, agree: Callable[[str], bool]) -> Bound:
    found = project.find()
    if (found.root / ".git/ox").is_dir():
        raise BadInput("This is one of ox's own checkouts.", "Run `ox init` in the project's code.")
    in_file = project_file.read(found.root)
    given = ProjectFile(None, _parse_url(team), _parse_url(ledger))
    before = bindings.of(found) or _same_project(in_file)
    binding = _new_binding(found, before, in_file, given)
    here = Workspace(binding, found.root, found.git, bound=True)
    _confirm_urls_from_file(here, before, given, agree)

    _clone(here, mode)
    wrote = project_file.write(found.root, ProjectFile(binding.key, binding.team, binding.ledger))
    with bindings.editing() as known:
        known[:] = [each for each in known if each.home != binding.home] + [binding]
    old = workspace.of_binding(before).checkouts() if before else []
    carried = {kind: adopt_local.carry_over(here, kind) for kind in KINDS}
    handled = {checkout.path for checkout in here.checkouts()}
    for checkout in old:
        moved = None if checkout.path in handled else adopt_local.after_move(here, checkout)
        if moved is not None:
            carried[checkout.kind] += moved
            handled.add(checkout.path)
    cache.prepare(str(here.root))
    return Bound(here, carried, wrote, _unpushed_warnings(old, handled))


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
    if given.team and in_file.team and not _same_remote(given.team, in_file.team):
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
        root=str(found.root),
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
