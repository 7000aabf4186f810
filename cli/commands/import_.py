"""`ox import FILE`."""

from pathlib import Path
from typing import Annotated

import typer

from cli import output, writing
from cli.options import Json
from core.errors import BadInput
from core.repo import urls
from core.workspace import workspace
from teamctx.documents import edit

Title = Annotated[str, typer.Option(help="By default, taken from the file.")]
Date = Annotated[str, typer.Option(metavar="YYYY-MM-DD", help="When it dates from; now by default.")]
Redact = Annotated[bool, typer.Option("--redact", help="Mask secrets, and do not refuse the file.")]


def import_document(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Markdown or text; 1 MB at most.")],
    title: Title = "",
    date: Date = "",
    text: Annotated[Path | None, typer.Option(metavar="FILE", help="The text of a PDF or other binary FILE.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Import it even if its content is known.")] = False,
    team: Annotated[str, typer.Option(metavar="URL", help="Refuse unless this is the project's team context.")] = "",
    redact: Redact = False,
    as_json: Json = False,
) -> None:
    """Add a document to the team context and to search.

    For a meeting's transcript use `ox conversation import`, and for memories `ox memory import`.

    Example: `ox import docs/printing.md --title "How printing works"`
    """
    here = workspace.current()
    if team and not (here.binding.team and urls.parse(team).identity == here.binding.team.identity):
        raise BadInput("--team is not this project's team context.", "Run this in a project of that team.")
    result = edit.import_document(here, file, title=title, date=date, extracted=text, force=force, redact=redact)
    line = f"Imported {result['title']} to {result['path']}"
    if result["status"] != "imported":
        line = f"Already imported, to {result['path']}. --force imports it again."
    elif text:
        output.message(f"Only the text is stored, not {file} itself.")
    raise typer.Exit(writing.finish(here, "team", result, line, as_json))
