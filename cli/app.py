"""The typer application, built from a table so that a command loads only its own module."""

from importlib import import_module
from typing import Annotated

import typer

from cli import output

# command: (module in cli.commands, its function or typer group, heading in `ox --help`, or none for a hidden alias)
COMMANDS = {
    "init": ("init", "init", "Set up"),
    "leave": ("init", "leave", "Set up"),
    "config": ("config", "app", "Set up"),
    "agent": ("agent", "app", "Set up"),
    "mcp": ("mcp", "mcp", "Set up"),
    "timer": ("timer", "app", "Set up"),
    "daemon": ("timer", "daemon", "Set up"),
    "remember": ("remember", "remember", "Record and recall"),
    "memory": ("memory", "app", "Record and recall"),
    "query": ("query", "query", "Record and recall"),
    "index": ("query", "index", "Record and recall"),
    "plan": ("plan", "app", "Record and recall"),
    "murmur": ("murmur", "app", "Record and recall"),
    "session": ("session", "app", "Record and recall"),
    "conversation": ("conversation", "app", "Record and recall"),
    "conv": ("conversation", "app", ""),
    "import": ("import_", "import_document", "Record and recall"),
    "suggestions": ("suggestions", "app", "Record and recall"),
    "sync-soon": ("sync_soon", "app", "Keep in step"),
    "sync": ("sync", "sync", "Keep in step"),
    "status": ("status", "status", "Keep in step"),
    "conflicts": ("conflicts", "app", "Keep in step"),
    "ui": ("ui", "ui", "Keep in step"),
    "doctor": ("doctor", "doctor", "Keep in step"),
    "merge-file": ("merge_file", "merge_file", "Keep in step"),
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
    """One memory for a team and its coding agents, kept in plain git repositories."""


def build(names: list[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_root,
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
            app.command(name, rich_help_panel=heading)(command)
    return app


def run(arguments: list[str]) -> int:
    names = arguments[:1] if arguments and arguments[0] in COMMANDS else list(COMMANDS)
    try:
        build(names)(arguments, prog_name="ox")
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0
