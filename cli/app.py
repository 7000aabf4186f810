"""The typer application, built from a table so that a command loads only its own module."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from cli import output

# command: (module in cli.commands, its function or typer group, heading in `ox --help`, or none to hide it)
COMMANDS = {
    "init": ("init", "init", "Set up"),
    "leave": ("init", "leave", "Set up"),
    "agent": ("agent", "app", "Set up"),
    "timer": ("timer", "app", "Set up"),
    "config": ("config", "app", "Set up"),
    "remember": ("remember", "remember", "Record and recall"),
    "query": ("query", "query", "Record and recall"),
    "import": ("import_", "import_document", "Record and recall"),
    "memory": ("memory", "app", "Record and recall"),
    "suggestions": ("suggestions", "app", "Record and recall"),
    "sync": ("sync", "sync", "Keep in step"),
    "status": ("status", "status", "Keep in step"),
    "ui": ("ui", "ui", "Keep in step"),
    "doctor": ("doctor", "doctor", "Keep in step"),
    "conflicts": ("conflicts", "app", "Keep in step"),
    "murmur": ("murmur", "app", "Work in progress"),
    "plan": ("plan", "app", "Work in progress"),
    "session": ("session", "app", "Work in progress"),
    "conversation": ("conversation", "app", "Work in progress"),
    "mcp": ("mcp", "mcp", "Under the hood"),
    "daemon": ("timer", "daemon", "Under the hood"),
    "index": ("query", "index", "Under the hood"),
    "merge-file": ("merge_file", "merge_file", "Under the hood"),
    "conv": ("conversation", "app", ""),
    "sync-soon": ("sync_soon", "sync_soon", ""),
}


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        output.result(f"ox {version('ox-memory')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """One memory for a team and its coding agents, kept in plain git repositories.

    Start in your project's code with `ox init`, then `ox agent install`. Each command's `--help` has an example.
    """


class _InOrder(TyperGroup):
    """Typer would list every plain command before the groups."""

    def list_commands(self, ctx: Any) -> list[str]:
        return [name for name in COMMANDS if name in self.commands]


def build(names: list[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        cls=_InOrder,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        module, attribute, heading = COMMANDS[name]
        command = getattr(import_module(f"cli.commands.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=heading, hidden=not heading)
        else:
            app.command(name, rich_help_panel=heading, hidden=not heading)(command)
    return app


def run(arguments: list[str]) -> int:
    names = arguments[:1] if arguments and arguments[0] in COMMANDS else list(COMMANDS)
    try:
        build(names)(arguments, prog_name="ox")
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0
