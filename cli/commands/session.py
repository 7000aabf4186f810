"""Read the recorded sessions of this project's agents.

Example: `ox session list --all`
"""

from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from cli import output, syncing
from cli.options import Json, Limit
from core import clock, dates, formats, ids, settings
from core.errors import BadInput
from core.workspace import locate, workspace
from ledger.sessions import lookup

app = typer.Typer(no_args_is_help=True, help=__doc__)


def _facts(found: lookup.Found) -> str:
    each = found.session
    marks = [mark for mark in (each.status, found.checkout.kind) if mark not in ("ended", "ledger")]
    if each.is_newer:
        marks.append(formats.NEWER)
    return " ".join(", ".join(filter(None, (clock.ago(each.started), each.author, each.agent, *marks))).split())


@app.command("list")
def list_sessions(
    limit: Limit = 10,
    everything: Annotated[bool, typer.Option("--all", help="Also those older than seven days.")] = False,
    repo: Annotated[Path | None, typer.Option(metavar="PATH", help="The project in that folder.")] = None,
    as_json: Json = False,
) -> None:
    """List the last seven days' sessions, newest first.

    Example: `ox session list --all --limit 0`
    """
    repo = locate.file(repo) if repo else None
    if repo and not repo.is_dir():
        raise BadInput(f"{repo} is not a folder.", "Give --repo the folder of a project's code.")
    here = workspace.current(repo)
    found = lookup.listed(here, "" if everything else dates.bound("7d", "The age"), limit)
    if as_json:
        output.document({"sessions": [each.fields() for each in found], "total": found.total})
        return
    for each in found:
        title = " ".join(each.session.title.split()) or "Untitled"
        output.result(f"{ids.short(each.session.id)}  {title} ({_facts(each)})")
    if len(found) < found.total:
        output.message(f"{found.total - len(found):,} more: --limit 0 shows them all.")
    elif not found:
        output.message("No sessions." if everything else "No sessions in the last seven days. --all shows older ones.")
        if settings.text("sessions.record", here.key) == "off":
            output.message("Recording is off. To start: `ox config set sessions.record local` (or `shared`).")


@app.command()
def show(
    typed: Annotated[str, typer.Argument(metavar="ID", help="Its id or folder name, or the start or end of one.")],
    full: Annotated[bool, typer.Option("--full", help="Every message and command, not the summary.")] = False,
    as_json: Json = False,
) -> None:
    """Show one session.

    Example: `ox session show 3f9a1c2e --full`
    """
    here = workspace.current()
    found = lookup.find(here, typed)
    syncing.fetch_texts(here, found.checkout, found.session.folder, () if full or as_json else ["raw.jsonl"])
    found = lookup.find(here, found.session.name)
    each = found.session
    entries = found.entries() if full or as_json else None
    if each.is_newer:
        output.message(f"warning: This session may be incomplete: {formats.NEWER}.", "yellow")
    if as_json:
        listed = None if entries is None else [asdict(entry) for entry in entries]
        output.document(found.fields() | {"text": each.text, "plan": each.plan, "entries": listed})
        return
    output.result(each.title or each.name, "bold")
    output.result(f"{each.id} ({_facts(found)})\n{found.checkout.path / each.folder}\n", "dim")
    if entries is None:
        output.result(each.text.removeprefix(f"# {each.title}\n").strip())
        if each.plan:
            output.result(f"\n{each.plan}")
        if full:
            output.message("Its transcript is not on this machine.")
    for entry in entries or ():
        ending = "" if entry.exit_code is None else f" (exit {entry.exit_code})"
        output.result(f"{entry.type}{ending}:", "cyan")
        output.result(indent(entry.text, "  "))
