"""`ox memory`: what the team and its agents record."""

from typing import Annotated

import typer

from cli.commands.memory import checking, distillation, editing, reading, retracting, states, transfer, versions
from cli.commands.memory.options import BranchOnly, Replaces
from cli.options import Json

app = typer.Typer(no_args_is_help=True)


@app.callback()
def memory() -> None:
    """Record observations, and look after the curated memories that `ox remember` makes.

    Example: `ox memory list --category gotcha`
    """


@app.command()
def put(
    text: Annotated[
        str | None, typer.Argument(metavar="[TEXT|JSON]", help="What to record.", show_default=False)
    ] = None,
    file: Annotated[
        str | None, typer.Option("--file", metavar="PATH", help="Read it from a file; `-` is stdin.")
    ] = None,
    sync: Annotated[bool, typer.Option("--sync", help="Push before returning, and exit 1 if that fails.")] = False,
    as_json: Json = False,
    replaces: Replaces = None,
    branch_only: BranchOnly = False,
    more: Annotated[list[str] | None, typer.Argument(metavar="", hidden=True)] = None,
) -> None:
    """Record observations, from the argument, a file or stdin.

    The input is plain text, a JSON object, an array of objects, or JSONL. An object has `content`, and may
    have `category`, `summary`, `rationale`, `who`, `timestamp`, `source_type`, `source_ref`, `source_url`
    and `source_title`. A batch is all or nothing, and secrets are refused.

    ```
    ox memory put "The staging printer accepts eight connections"
    ox memory put '{"content": "We use UTC everywhere", "category": "decision"}'
    ox memory put --file findings.jsonl --sync
    ox memory put "The printer takes four connections now" --replaces 3f9a1c2e.2
    ```
    """
    from cli.fast import put as fast_put

    if text is not None and more:  # without quotes, as `ox remember` takes it
        text = " ".join([text, *more])
    raise typer.Exit(fast_put.run(text, file, sync, as_json, tuple(replaces or ()), branch_only))


_PANELS = {
    "Read": (reading.list_, reading.show, reading.related, versions.history, versions.diff),
    "Change": (
        editing.edit,
        versions.revert,
        states.pin,
        states.unpin,
        states.move,
        states.delete,
    ),
    "Keep it true": (
        states.replace,
        checking.check,
        checking.confirm,
        states.stale,
        states.retire,
        retracting.retract,
        states.restore,
    ),
    "Distil": (
        distillation.distill,
        distillation.why,
        distillation.disputes,
        distillation.settle,
    ),
    "Transfer": (transfer.import_, transfer.export),
}
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        app.command(_command.__name__.rstrip("_"), rich_help_panel=_panel)(_command)
