"""`ox import FILE`."""

from pathlib import Path
from typing import Annotated

import typer

from cli import output, syncing, writing
from cli.options import Json
from core import ids, json_values
from core.errors import BadInput, OxError
from core.repo import urls
from core.repo.snapshot import Snapshot
from core.text import leniently
from core.workspace import workspace
from core.workspace.workspace import Workspace
from teamctx.documents import edit, rows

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
    show: Annotated[
        bool, typer.Option("--show", help="Print an imported document. FILE is its id, from `ox query`.")
    ] = False,
) -> None:
    """Add a document to the team context and to search.

    For a meeting's transcript use `ox conversation import`, and for memories `ox memory import`.

    Example: `ox import docs/printing.md --title "How printing works"`
    """
    here = workspace.current()
    if show:
        _show(here, file, as_json)
        return
    if team and not (here.binding.team and urls.parse(team).identity == here.binding.team.identity):
        raise BadInput("--team is not this project's team context.", "Run this in a project of that team.")
    result = edit.import_document(
        here, file, title=title, date=date, extracted=text, force=force, redact=redact, session=writing.shell_session()
    )
    line = f"Imported {result['title']} to {result['path']}"
    if result["status"] != "imported":
        line = f"Already imported, to {result['path']}. --force imports it again."
    elif text:
        output.message(f"Only the text is stored, not {file} itself.")
    if result["replaced"]:
        line += (
            f"\nIt replaces {', '.join(json_values.strings(result, 'replaced'))}. `ox memory restore ID` undoes that."
        )
    raise typer.Exit(writing.finish(here, "team", result, line, as_json))


def _show(here: Workspace, typed: str, as_json: bool) -> None:
    checkout = here.checkout("team")
    wanted = typed.removeprefix(f"{rows.FOLDER}/").removesuffix(f"/{rows.TEXT}").rstrip("/")
    names = [folder.removeprefix(f"{rows.FOLDER}/") for folder, _ in rows.stored(Snapshot.of(checkout))]
    name = ids.pick(names, wanted, str, "document", "ox query --kind document")
    missing = syncing.fetch_texts(here, checkout, f"{rows.FOLDER}/{name}")
    data = Snapshot.of(checkout).shown(f"{rows.FOLDER}/{name}/{rows.TEXT}")
    if data is None:
        failure = OxError if missing else BadInput
        raise failure(f"The text of {name} is not on this machine.", "`ox doctor` says what is missing.")
    if as_json:
        output.document({"id": name, "text": leniently(data)})
    else:
        output.result(leniently(data).rstrip())
