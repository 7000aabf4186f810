"""The repositories that a project may see: its team context, its ledger and the personal one. No others."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from core import folders
from core.repo import identity, urls
from core.repo.checkout import Checkout
from core.workspace import bindings, project, project_file
from core.workspace.bindings import Binding

KINDS = ("team", "ledger")


def checkout_of(kind: str, remote: urls.Remote | None, home: str) -> Checkout:
    """One checkout for each `URL#branch`. With no remote, one for the project identity `home`."""
    if remote:
        return Checkout(kind, folders.data() / f"{kind}s" / project.short_name(remote.identity), remote)
    return Checkout(kind, folders.data() / "local" / project.short_name(home) / kind)


@dataclass(frozen=True)
class Workspace:
    binding: Binding  # made up on the spot for an unbound project
    root: Path
    git: identity.GitSettings
    bound: bool
    from_environment: bool = False

    @property
    def key(self) -> str:
        return self.binding.key

    @property
    def author(self) -> identity.Author:
        return self.git.author

    @property
    def identities(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.binding.origins, *self.binding.places)))

    @property
    def notice(self) -> str | None:
        """What a write should add when the project has a shared memory that this machine has not joined."""
        if self.binding.team or not (self.root / project.FILE).exists():
            return None
        if self.bound and not project_file.leniently(self.root).team:
            return None
        return "not shared: run `ox init`"

    def checkout(self, kind: str) -> Checkout:
        """The checkout of this kind, which may not exist yet."""
        if kind == "personal":
            return Checkout(kind, folders.data() / kind)
        return checkout_of(kind, self.binding.team if kind == "team" else self.binding.ledger, self.binding.home)

    def open(self, kind: str) -> Checkout:
        """The checkout of this kind, which is made on first use, with no network."""
        checkout = self.checkout(kind)
        if checkout.exists:
            return checkout
        from core.repo import create

        return create.ensure(checkout, self.git)

    def checkouts(self) -> list[Checkout]:
        return [self.checkout(kind) for kind in KINDS]

    def private(self) -> list[Checkout]:
        """Where the sessions that stay on this machine are. New ones go to the first, which may not exist yet.

        The others date from an earlier identity. Their kind is not in KINDS, so nothing carries or syncs them.
        """
        earlier = [name for name in self.identities if name != self.binding.home and self._was_known_as(name)]
        first, *others = (checkout_of("local", None, name) for name in (self.binding.home, *earlier))
        return [first, *(each for each in others if each.exists)]

    def open_private(self) -> Checkout:
        from core.repo import create

        if not self.binding.origins and (self.root / ".git").exists():
            with suppress(OSError):
                self._witness(self.binding.home).touch()
        return create.ensure(self.private()[0], self.git)

    def _was_known_as(self, name: str) -> bool:
        """Whether the identity was this project's. Its folder is no proof, as another may have been cloned there."""
        if name in self.binding.origins or not self.binding.origins:
            return True
        return self.bound if name.startswith("folder/") else self._witness(name).exists()

    def _witness(self, name: str) -> Path:
        """An empty file that tells a repository which gained an `origin` from a new clone in its place."""
        return project.git_folder(self.root) / f"ox-{project.short_name(name)}"


def including(binding: Binding, found: project.Project) -> Binding:
    """The binding, known by this folder's identities too."""
    origins = dict.fromkeys((*binding.origins, *found.origins))
    return replace(binding, origins=tuple(origins), places=tuple(dict.fromkeys((*binding.places, *found.places))))


def unbound(found: project.Project) -> Binding:
    """One that has records under its origin's alias keeps that name."""
    name = next((alias for alias in found.aliases if _has_local_records(alias)), found.identities[0])
    return including(Binding(key=name, home=name), found)


def _has_local_records(home: str) -> bool:
    return any(checkout_of(kind, None, home).exists for kind in (*KINDS, "local"))


def _with_binding(found: project.Project) -> tuple[project.Project, Binding | None]:
    """A submodule belongs to the project around it, unless it is bound itself."""
    binding = bindings.of(found)
    outer = None if binding else project.around(found.root)
    if outer is None:
        return found, binding
    outer, binding = _with_binding(outer)
    has_own_records = any(map(_has_local_records, found.identities))
    return (found, None) if has_own_records and not binding else (outer, binding)


def current(folder: Path | None = None) -> Workspace:
    found = project.find(folder)
    owner = _owner_of_checkout(found.root)
    if owner:
        return of_binding(owner)
    found, binding = _with_binding(found)
    if binding:
        here = Workspace(including(binding, found), found.root, found.git, bound=True)
    else:
        here = Workspace(unbound(found), found.root, found.git, bound=False)
    team, ledger = (os.environ.get(f"OX_{kind.upper()}_URL") for kind in KINDS)
    if not (team or ledger):
        return here
    stated_key = None if binding else project_file.leniently(found.root).key
    named = replace(
        here.binding,
        key=stated_key or here.key,
        team=urls.parse(team) if team else here.binding.team,
        ledger=urls.parse(ledger) if ledger else here.binding.ledger,
    )
    return replace(here, binding=named, bound=True, from_environment=True)


def of_binding(binding: Binding) -> Workspace:
    root = Path(binding.root)
    return Workspace(binding, root, identity.read(root if root.is_dir() else Path("/")), bound=True)


def _owner_of_checkout(root: Path) -> Binding | None:
    """A lead who has changed into a checkout to edit it still means the project that it serves."""
    if not (root / ".git/ox").is_dir():
        return None
    for binding in bindings.read():
        for kind, remote in zip(KINDS, (binding.team, binding.ledger), strict=True):
            if checkout_of(kind, remote, binding.home).path.resolve() == root:
                return binding
    return None


def every() -> Iterator[Workspace]:
    """Each bound project on this machine, and this folder's if it has records."""
    here = current() if _has_working_folder() else None
    if here and (here.bound or any(checkout.exists for checkout in here.checkouts())):
        yield here
    for binding in bindings.read():
        if here is None or here.from_environment or binding.home != here.binding.home:
            yield of_binding(binding)


def _has_working_folder() -> bool:
    try:
        return bool(os.getcwd())
    except FileNotFoundError:
        return False


def repositories(everything: bool) -> list[tuple[Checkout, list[Workspace]]]:
    """Each checkout once, with the projects that use it."""
    found: dict[Path, tuple[Checkout, list[Workspace]]] = {}
    for each in every() if everything else [current()]:
        checkouts = each.checkouts()
        if each.checkout("personal").exists:
            checkouts.append(each.checkout("personal"))
        for checkout in checkouts:
            found.setdefault(checkout.path, (checkout, []))[1].append(each)
    return list(found.values())
