"""The typer application, built from a table so that a command loads only its own module."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from cli import output
from core.errors import BadInput

# command: (module in cli.commands, its function or typer group, heading in `ox --help`, or none to hide it)
COMMANDS = {
    "query": ("query", "query", "Every day"),
    "remember": ("remember", "remember", "Every day"),
    "memory": ("memory", "app", "Every day"),
    "status": ("status", "status", "Every day"),
    "sync": ("sync", "sync", "Every day"),
    "ui": ("ui", "ui", "Every day"),
    "inbox": ("inbox", "inbox", "Lead a team"),
    "conflicts": ("conflicts", "app", "Lead a team"),
    "suggestions": ("suggestions", "app", "Lead a team"),
    "digest": ("digest", "digest", "Lead a team"),
    "team": ("team", "team", "Lead a team"),
    "init": ("init", "init", "Set up and repair"),
    "agent": ("agent", "app", "Set up and repair"),
    "timer": ("timer", "app", "Set up and repair"),
    "config": ("config", "app", "Set up and repair"),
    "doctor": ("doctor", "doctor", "Set up and repair"),
    "leave": ("leave", "leave", "Set up and repair"),
    "murmur": ("murmur", "app", "Share other work"),
    "plan": ("plan", "app", "Share other work"),
    "session": ("session", "app", "Share other work"),
    "conversation": ("conversation", "app", "Share other work"),
    "import": ("import_", "import_document", "Share other work"),
    "mcp": ("mcp", "mcp", "For scripts and agents"),
    "daemon": ("timer", "daemon", "For scripts and agents"),
    "index": ("query", "index", "For scripts and agents"),
    "merge-file": ("merge_file", "merge_file", "For scripts and agents"),
    "search": ("query", "query", ""),
    "conv": ("conversation", "app", ""),
    "sync-soon": ("sync_soon", "sync_soon", ""),
}
_VALUE_NAMES = {"<int": "N", "<Path": "PATH", "<path": "PATH", "<str>": "TEXT", "[str]": "TEXT"}


def _load(name: str) -> ModuleType:
    """Imports one module of commands. Each import is spelt out, so that import-linter and mypy see it."""
    module: ModuleType
    match name:
        case "agent":
            from cli.commands import agent as module
        case "config":
            from cli.commands import config as module
        case "conflicts":
            from cli.commands.conflicts import group as module
        case "conversation":
            from cli.commands.conversation import group as module
        case "digest":
            from cli.commands import digest as module
        case "doctor":
            from cli.commands import doctor as module
        case "import_":
            from cli.commands import import_ as module
        case "inbox":
            from cli.commands import inbox as module
        case "init":
            from cli.commands import init as module
        case "leave":
            from cli.commands import leave as module
        case "mcp":
            from cli.commands import mcp as module
        case "memory":
            from cli.commands.memory import group as module
        case "merge_file":
            from cli.commands import merge_file as module
        case "murmur":
            from cli.commands import murmur as module
        case "plan":
            from cli.commands.plan import group as module
        case "query":
            from cli.commands import query as module
        case "remember":
            from cli.commands import remember as module
        case "session":
            from cli.commands import session as module
        case "status":
            from cli.commands import status as module
        case "suggestions":
            from cli.commands import suggestions as module
        case "sync":
            from cli.commands import sync as module
        case "sync_soon":
            from cli.commands import sync_soon as module
        case "team":
            from cli.commands import team as module
        case "timer":
            from cli.commands import timer as module
        case "ui":
            from cli.commands import ui as module
    return module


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


def _hide_type_names(command: Any, context: Any) -> None:
    """A recent typer shows Python's types, as in `--json <bool>`, and puts brackets of its own around an argument."""
    for parameter in command.get_params(context):
        if not hasattr(parameter, "display_type_rich"):
            return
        if parameter.param_type_name == "argument":
            parameter.metavar = (parameter.metavar or parameter.name.upper()).removesuffix("...")
            parameter.metavar = re.sub(r"\A\[([^\[\]]*)\]\Z", r"\1", parameter.metavar)
        if getattr(parameter, "is_flag", False) or parameter.param_type_name == "argument":
            parameter.display_type_rich = lambda **_: None
        elif not parameter.metavar:
            shown = parameter.display_type_rich(ctx=context) or ""
            parameter.metavar = next((name for part, name in _VALUE_NAMES.items() if part in shown), None)
    for inner in getattr(command, "commands", {}).values():
        _hide_type_names(inner, context)


class _Root(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        """In the table's order: typer would list every plain command before the groups."""
        return [name for name in COMMANDS if name in self.commands]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _hide_type_names(self, ctx)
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
        command = getattr(_load(module), attribute)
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
