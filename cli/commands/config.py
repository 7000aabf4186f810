"""`ox config`: reads and changes the user's settings."""

from typing import Annotated

import typer

from cli import output, writing
from cli.options import Json
from core import settings
from core.errors import BadInput

app = typer.Typer(
    no_args_is_help=True, help="Read and change your settings.\n\nExample: `ox config set sync.park false`"
)

Name = Annotated[str, typer.Argument(help="A setting, as `ox config list` names it.")]
Project = Annotated[bool, typer.Option("--project", help="For this project, not for all of them.")]


Team = Annotated[bool, typer.Option("--team", help="For everyone in the team. Only a few settings can be.")]


def _key(project: bool) -> str | None:
    if not project:
        return None
    from core.workspace import workspace

    return workspace.current().key


def _here() -> str | None:
    """The current project's key, if any project has settings of its own."""
    return _key("projects" in settings.parse(settings.content()))


def _entry(name: str, key: str | None) -> dict[str, settings.Value]:
    setting = settings.known(name)
    value, source = settings.read(name, key)
    if setting.team:
        from core.workspace import team_settings, workspace

        value, source = team_settings.with_team(workspace.current(), name, settings.Reading(value, source))
    return {"name": name, "value": value, "source": source, "default": setting.default, "help": setting.help}


def _report(name: str, key: str | None, done: str, as_json: bool, *, for_team: bool = False) -> None:
    if as_json:
        output.document(_entry(name, key) if name in settings.SETTINGS else {"name": name})
        return
    output.result(f"{done} for {key}." if key else f"{done}.")
    setting = settings.SETTINGS.get(name)
    if setting and setting.team_wins and not for_team and _entry(name, key)["source"] == "team":
        output.message("The team's value still holds here, since it wins over yours.", "yellow")
    if setting and not key and settings.read(name, _here()).source == "project":
        output.message(f"This project keeps its own value. To drop it: `ox config unset {name} --project`.")


def _change_for_team(name: str, typed: str | None, project: bool, as_json: bool) -> None:
    from core.workspace import background, team_settings, workspace

    if project:
        raise BadInput("A team setting holds for all of the team's projects.", "Give --team or --project, not both.")
    if name == "review.required":
        writing.refuse_agent("changes review.required", "Ask your user to run this.")
    here = workspace.current()
    value = team_settings.change(here, name, typed)
    done = f"Unset {name}" if value is None else f"Set {name} to {settings.spelled(value)}"
    _report(name, None, f"{done} for the team", as_json, for_team=True)
    if name in settings.SETTINGS and team_settings.read(here, name).source in ("user", "project"):
        output.message(f"Your own value still holds here. To drop it: `ox config unset {name}`.")
    background.sync_soon(str(here.root))


Reach = Annotated[
    bool,
    typer.Option("--project/--general", help="As in force in this project, or without its own values."),
]


@app.command()
def get(name: Name, project: Reach = True, as_json: Json = False) -> None:
    """Print the value that is in force here.

    Example: `ox config get sync.park`
    """
    entry = _entry(name, _here() if project else None)
    if as_json:
        output.document(entry)
    else:
        output.result(settings.plain(entry["value"]))


# Without this, a negative number would be reported as an unknown option.
@app.command("set", context_settings={"ignore_unknown_options": True})
def assign(
    name: Name,
    value: Annotated[str, typer.Argument(help="The new value.")],
    project: Project = False,
    as_json: Json = False,
    team: Team = False,
) -> None:
    """Change a setting. Your comments in the file stay.

    Example: `ox config set sync.timeout_seconds 120 --project`
    """
    from core import settings_edit

    if team:
        _change_for_team(name, value, project, as_json)
        return
    key = _key(project)
    stored = settings_edit.assign(name, value, key)
    _report(name, key, f"Set {name} to {settings.spelled(stored)}", as_json)


@app.command()
def unset(name: Name, project: Project = False, as_json: Json = False, team: Team = False) -> None:
    """Remove a value, so that the general one or the default applies again.

    Example: `ox config unset sync.park`
    """
    from core import settings_edit

    if team:
        _change_for_team(name, None, project, as_json)
        return
    key = _key(project)
    _report(name, key, f"Unset {name}" if settings_edit.unset(name, key) else f"{name} was not set", as_json)


@app.command("list")
def list_all(project: Reach = True, as_json: Json = False) -> None:
    """Show every setting, its value here, and where that comes from.

    Example: `ox config list --json`
    """
    key = _here() if project else None
    entries = [_entry(name, key) for name in settings.SETTINGS]
    if as_json:
        output.document({"path": str(settings.path()), "settings": entries})
    else:
        for entry in entries:
            output.result(f"{entry['name']} = {settings.spelled(entry['value'])}  ({entry['source']})")
            output.result(f"    {entry['help']}", "dim")
        output.message(f"File: {settings.path()}", "dim")
    for name in settings.strangers():
        guess = settings.nearest(name)
        advice = f"Did you mean {guess}?" if guess else f"Remove it from {settings.path()}."
        output.message(f"warning: {name} is not a setting, and has no effect. {advice}", "yellow")
