"""Notices that a project's `.ox.toml` names another place than the one that this machine syncs with."""

from core import durable
from core.repo.checkout import Checkout
from core.workspace import project, project_file, workspace
from core.workspace.workspace import Workspace

_NOTE = "moved.json"


def note_left(old: Checkout, new: Checkout) -> None:
    """An older branch of the code still names the old place, and that is no reason to move back."""
    if old.exists:
        durable.write_json(old.own / _NOTE, {"to": str(new.remote)})
    (new.own / _NOTE).unlink(missing_ok=True)


def was_left(checkout: Checkout) -> bool:
    return (checkout.own / _NOTE).exists()


def message(here: Workspace, kind: str) -> str | None:
    if kind not in workspace.KINDS or here.from_environment:
        return None
    bound, named = getattr(here.binding, kind), getattr(project_file.leniently(here.root), kind)
    if not (bound and named) or bound.identity == named.identity or was_left(workspace.checkout_of(kind, named, "")):
        return None
    return (
        f"{project.FILE} says that the {kind} repository has moved to {named}. If that is your team's, "
        f"run `ox init --yes` in {here.root}. What you have written meanwhile comes along."
    )
