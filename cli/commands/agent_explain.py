"""`ox agent explain`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from cli import inputs, output
from cli.options import Json
from core import strings
from core.errors import BadInput
from core.search import quoting
from core.workspace import cache, locate

_LARGEST_INPUT = 16 * 2**20
_MOST_LINES = 15


def explain(
    prompt: Annotated[str | None, typer.Argument(metavar="[PROMPT]", help="A prompt; `-` is stdin.")] = None,
    files: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="The files that it reads or edits; may be repeated.")
    ] = None,
    failure: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A failed command's output; `-` is stdin.")
    ] = None,
    session: Annotated[str, typer.Option(metavar="ID", help="As in this running session, and not a new one.")] = "",
    as_json: Json = False,
    agent: Annotated[
        str, typer.Option(metavar="NAME", help="It is not sent the rules that it loads itself.")
    ] = "claude",
) -> None:
    """Show what an agent is told for a prompt, a file or a failure, and why each note is offered or not.

    With --files, the prompt only puts the notes in order. Nothing counts as shown.

    ```
    ox agent explain "Add retries to the printer"
    ox agent explain --files src/worker.py
    make 2>&1 | ox agent explain --failure -
    ```
    """
    from cli.agents import table
    from recall import preview
    from recall.notes import Moment
    from recall.session import Session

    missing = BadInput("There is nothing to explain.", "Give a prompt, --files PATH or --failure TEXT.")
    if prompt is None and failure is None and not files:
        raise missing
    prompt, failure = (
        typed and inputs.read_text(typed, None, limit=_LARGEST_INPUT, missing=missing) for typed in (prompt, failure)
    )
    view = cache.of_folder(os.getcwd())
    typed_paths = strings.split_commas(*(files or ()))
    paths = [locate.in_project(each, Path(view.root)) for each in typed_paths]
    for path in paths:
        if "*" in path or os.path.isdir(os.path.join(view.root, path)):
            raise BadInput(f"{path} is not one file.", "Notes come when an agent touches a file, so name the files.")
    moment = Moment(prompt=prompt, files=paths, failure=failure or "")
    reply = preview.explain(view, moment, Session(session), table.named(agent).loads)
    rows = [
        {
            "id": verdict.hit.document.id,
            "kind": verdict.hit.document.kind,
            "title": quoting.cut(verdict.hit.document.heading, 100),
            "moment": kind,
            "offered": verdict.offered,
            "reason": verdict.reason,
        }
        for kind, verdict in reply.verdicts
    ]
    if as_json:
        output.document({"text": reply.said, "notes": rows, "switched_off": reply.switched_off})
        return
    output.result(reply.said or "The agent is told nothing.")
    for setting in reply.switched_off:
        output.message(f"{setting} is off. To switch it on: ox config set {setting} true --project", "yellow")
    for row in rows[:_MOST_LINES]:
        output.result(f"\n{'offered' if row['offered'] else 'not offered'}: {row['title']}", "bold")
        output.result(f"  {row['kind']} {row['id']}: {row['reason']}")
    if len(rows) > _MOST_LINES:
        output.message(f"\n… and {len(rows) - _MOST_LINES:,} weaker ones, which --json lists.")
    elif not (rows or reply.switched_off):
        output.message("No record shares a word with it." if not paths else "No record cites or names those files.")
