"""`ox inbox`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from cli import output, syncing
from cli.options import Everything, Json
from core import clock
from core.workspace import workspace
from flows.lead import inbox as flow
from flows.lead import notify
from flows.lead.inbox import Item
from flows.suggestions import storage

_Check = Annotated[bool, typer.Option("--check", help="Exit 3 while it holds anything.")]
_Limit = Annotated[int, typer.Option("--limit", min=0, metavar="N", help="How many of each kind; 0 for all.")]


def inbox(everything: Everything = False, check: _Check = False, limit: _Limit = 5, as_json: Json = False) -> None:
    """List all that waits for a person, the most urgent first. It uses no network.

    Example: `ox inbox --all`
    """
    with output.showing_progress():
        output.progress("looking")
        projects = storage.projects() if everything else [workspace.current()]
        found = flow.gather(projects)
    if as_json:
        output.document({"items": [_as_json(item) for item in found.items], "gaps": found.gaps})
    elif not found.items:
        output.result("Nothing waits for a person.")
    else:
        for kind, items in found.groups():
            _show(flow.KINDS[kind], items, limit, everything)
    if not everything:
        syncing.announce_heartbeats(projects[0])
    for gap in (*found.gaps, *set(filter(None, (notify.failure(each.key) for each in projects)))):
        output.message(gap, "yellow")
    raise typer.Exit(3 if check and found.items else 0)


def _command(item: Item, everything: bool) -> str:
    """A command acts on the project that it is run in."""
    is_elsewhere = everything and item.here.root != Path.cwd() and item.here.root not in Path.cwd().parents
    return f"cd {shlex.quote(str(item.here.root))} && {item.next}" if is_elsewhere else item.next


def _as_json(item: Item) -> dict[str, str]:
    fields = {"kind": item.kind, "id": item.id, "title": item.title, "since": item.since, "next": item.next}
    return fields | {"project": item.here.key, "folder": str(item.here.root)}


def _show(kind: flow.Kind, items: list[Item], limit: int, everything: bool) -> None:
    output.result(f"{kind.heading} ({len(items):,})", "bold")
    for item in items[: limit or None]:
        output.result(output.one_line(f"  {item.title}"))
        project = f"{item.here.key}, " if everything else ""
        output.result(output.one_line(f"      {project}{clock.ago(item.since)}: {_command(item, everything)}"), "dim")
    if limit and items[limit:]:
        output.result(f"  and {len(items) - limit:,} more: {'ox inbox --all --limit 0' if everything else kind.lister}")
