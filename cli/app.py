"""The typer application, built from a table so that a command loads only its own module."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from cli import output
from core.errors import BadInput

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


@contextmanager
def _usage_errors() -> Iterator[None]:
    """Typer would print them in a form of its own, and give `--json` no document."""
    try:
        yield
    except Exception as error:
        # Click's errors have no fixed home across typer's versions. One of them only stands for showing the help.
        if not hasattr(error, "format_message") or type(error).__name__ == "NoArgsIsHelpError":
            raise
        command = getattr(getattr(error, "ctx", None), "command_path", None)
        way_out = f"See `{command} --help`." if command else "Add --help to see what the command takes."
        raise BadInput(error.format_message(), way_out) from None


class _Root(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        """In the table's order: typer would list every plain command before the groups."""
        return [name for name in COMMANDS if name in self.commands]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _usage_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _usage_errors():
            return super().invoke(ctx)


def build(names: list[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        cls=_Root,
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
