"""Notices that a project's `.ox.toml` names another place than the one that this machine syncs with."""

import shlex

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
    in_file = project_file.leniently(here.root)
    bound, named = getattr(here.binding, kind), getattr(in_file, kind)
    if bound and named and bound.identity != named.identity and not was_left(workspace.checkout_of(kind, named, "")):
        news = "has moved to" if in_file.key in (None, here.key) else "of this project, which has a new key, is"
        return (
            f"{project.FILE} says that the {kind} repository {news} {named}. If that is your team's, "
            f"run `ox init --yes` in {here.root}. What you have written for it meanwhile comes along."
        )
    new_place = durable.read_state(here.checkout(kind).own / _NOTE).get("to")
    if new_place:
        return (
            f"Another project has moved its {kind} repository to {new_place}, and this one still uses the old place. "
            f"To follow, run `ox init --{kind} {shlex.quote(str(new_place))} --move` in {here.root}."
        )
    return None
