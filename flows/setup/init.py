"""Binds a project to a team context and a ledger, and unbinds it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from core import wording
from core.errors import BadInput, NeedsPerson, OxError
from core.repo import blockers, create, transport, urls
from core.repo.checkout import BASE_REF, Checkout
from core.workspace import bindings, project, project_file, workspace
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
    stated = project_file.read(found.root)
    given = ProjectFile(None, *(None if url is None else urls.parse(url) for url in (team, ledger)))
    before = bindings.of(found) or _same_project(stated)
    binding = _wanted(found, before, stated, given)
    here = Workspace(binding, found.root, found.git, bound=True)
    _ask_about_the_file(here, before, given, agree)

    _clone(here, mode)
    wrote = project_file.write(found.root, ProjectFile(binding.key, binding.team, binding.ledger))
    with bindings.editing() as known:
        known[:] = [each for each in known if each.home != binding.home] + [binding]
    old = workspace.of_binding(before).checkouts() if before else []
    carried = {kind: adopt_local.over(here, kind) for kind in KINDS}
    settled = {checkout.path for checkout in here.checkouts()}
    for checkout in old:
        if checkout.path not in settled and (moved := adopt_local.after_move(here, checkout)) is not None:
            carried[checkout.kind] += moved
            settled.add(checkout.path)
    return Bound(here, carried, wrote, _unpushed(old, settled))


def _same_project(stated: ProjectFile) -> Binding | None:
    """A moved folder or a fork of a project that is bound already. The key alone is anyone's to copy."""
    for binding in bindings.read():
        moved = not Path(binding.root).exists()
        if binding.key == stated.key and _same(binding.team, stated.team) and (stated.team or moved):
            return binding
    return None


def _same(one: urls.Remote | None, other: urls.Remote | None) -> bool:
    return (one and one.identity) == (other and other.identity)


def _wanted(found: project.Project, before: Binding | None, stated: ProjectFile, given: ProjectFile) -> Binding:
    binding = workspace.including(before, found) if before else workspace.unbound(found)
    if given.team and stated.team and not _same(given.team, stated.team):
        stated = replace(stated, ledger=None)  # it is the other team's

    def pick(asked: urls.Remote | None, filed: urls.Remote | None, had: urls.Remote | None) -> urls.Remote | None:
        # The user's own spelling holds their credentials.
        return asked or (had if filed is None or _same(filed, had) else filed)

    return replace(
        binding,
        key=stated.key or binding.key,
        team=pick(given.team, stated.team, binding.team),
        ledger=pick(given.ledger, stated.ledger, binding.ledger),
        root=str(found.root),
    )


def _ask_about_the_file(
    here: Workspace, before: Binding | None, given: ProjectFile, agree: Callable[[str], bool]
) -> None:
    """Anyone can put a URL in `.ox.toml`, so it takes the user's word to send their records there."""
    steps = []
    for kind in KINDS:
        remote, had = getattr(here.binding, kind), getattr(before, kind, None)
        if remote is None or getattr(given, kind) or _same(remote, had):
            continue
        if records := sum(load.records for load in adopt_local.waiting(here, kind)):
            steps.append(f"send {wording.count(records, 'record')} from this machine to {remote}")
        elif had:
            steps.append(f"move the {kind} from {had} to {remote}")
    if steps and not agree(f"Following {project.FILE} would {' and '.join(steps)}. Go ahead?"):
        raise NeedsPerson(
            f"Following {project.FILE} would {' and '.join(steps)}, so nothing was changed.",
            "If that is your team's, run `ox init --yes`.",
        )


def _clone(here: Workspace, mode: Mode) -> None:
    """Tries both remotes on drafts first, so that one wrong URL leaves nothing behind."""
    network, drafts = mode.network(here.key), []
    try:
        for checkout in here.checkouts():
            drafts.append(made := create.draft(checkout, here.git))
            if not checkout.remote:
                continue
            if not (checkout.exists and checkout.resolve(BASE_REF)):
                error = engine.sync(made, rules.RULES[made.kind], engine.Options(network)).error
                if error:
                    raise _nothing_bound(error)
            elif checkout.url() == checkout.remote.url:
                made.start_on(checkout.branch)
            else:
                made.start_on(transport.choose_branch(made, network))
        team, ledger = (made.remote and (urls.repository(made.remote.url), made.branch) for made in drafts)
        if team and team == ledger:
            raise BadInput(
                "The team context and the ledger cannot share one branch.",
                f"Give the ledger its own: --ledger '{ledger_branch(here)}'",
            )
        for made, checkout in zip(drafts, here.checkouts(), strict=True):
            create.publish(made, checkout)
            blockers.remove_stale(checkout, blockers.lock_files(checkout))
            checkout.adopt(here.git)
    finally:
        for made in drafts:
            create.discard(made)


def _nothing_bound(error: OxError) -> OxError:
    if isinstance(error, transport.RemoteFailed):
        return OxError(error.message, "Nothing was changed. Check the URL and your access, then run it again.")
    return error


def ledger_branch(here: Workspace) -> urls.Remote:
    """Where the ledger can go without a second repository."""
    assert here.binding.team
    unique = transport.LEDGER_BRANCHES + project.short_name(here.key)
    plain = unique.rpartition("-")[0]
    namesakes = (each for each in bindings.read() if each.key != here.key and _same(each.team, here.binding.team))
    taken = any(plain == transport.LEDGER_BRANCHES + project.short_name(e.key).rpartition("-")[0] for e in namesakes)
    return urls.Remote(here.binding.team.url, unique if taken else plain)


def leave() -> tuple[Workspace, list[str]] | None:
    """Returns the project as it was and the warnings, or None when it was not bound. No record is deleted."""
    binding = bindings.of(project.find())
    if binding is None:
        return None
    with bindings.editing() as known:
        known[:] = [each for each in known if each.home != binding.home]
    here = workspace.of_binding(binding)
    return here, _unpushed(here.checkouts(), set())


def _unpushed(checkouts: list[Checkout], in_use: set[Path]) -> list[str]:
    warnings = []
    for checkout in checkouts:
        if checkout.remote and checkout.exists and checkout.path not in in_use:
            state = health.of(checkout)
            if changes := state.ahead + state.waiting + state.edited:
                amount = wording.count(changes, "change")
                warnings.append(f"{amount} not pushed to {checkout.remote}, kept in {checkout.path}.")
    return warnings
