"""`ox memory list|show|related`."""

from typing import Annotated, Any

import typer

from cli import output
from cli.commands.memory import options
from cli.commands.memory.options import Category, Name, Tags
from cli.options import Json, Limit
from core import dates, wording
from core.search import usage
from core.workspace import workspace
from core.workspace.workspace import Workspace
from flows.corrections import replacing
from teamctx.memories import freshness, listing, lookup, render, rules
from teamctx.named import Record


def list_(
    everything: Annotated[bool, typer.Option("--all", help="Stale and retired ones too.")] = False,
    state: Annotated[str | None, typer.Option("--state", metavar="STATE", help="active, stale or retired.")] = None,
    scope: Annotated[str | None, typer.Option("--scope", metavar="SCOPE", help="project, team or personal.")] = None,
    category: Category = None,
    tags: Tags = None,
    pinned: Annotated[bool, typer.Option("--pinned", help="Only pinned ones.")] = False,
    doubted: Annotated[bool, typer.Option("--needs-check", help="Only those whose cited code has changed.")] = False,
    forked: Annotated[bool, typer.Option("--forked", help="Only those edited two ways at once.")] = False,
    all_projects: Annotated[bool, typer.Option("--all-projects", help="The team's other projects' too.")] = False,
    limit: Limit = 0,
    as_json: Json = False,
) -> None:
    """List the current memories of this project, the team and yourself: pinned ones, then the newest.

    Example: `ox memory list --category gotcha --needs-check`
    """
    asked = {"state": state or (None if everything else "active"), "scope": scope, "category": category}
    chosen: dict[str, Any] = {field: rules.chosen(field, value) for field, value in asked.items() if value}
    found, total = listing.listed(
        workspace.current(),
        listing.Wanted(**chosen, pinned=pinned),
        tags=options.split_commas(tags),
        forked=forked,
        needs_check=doubted,
        all_projects=all_projects,
        limit=limit,
    )
    rows = list(map(render.summary, found))
    if as_json:
        return output.document({"memories": rows})
    for row in rows:
        output.result(render.line(row))
    if not total:
        output.message('There are no memories yet. Keep one with `ox remember "…"`.')
    elif hidden := total - len(rows):
        more = "" if everything or state else " `--all` includes stale and retired ones."
        output.message(f"{wording.count(hidden, 'memory', 'memories')} not listed.{more}", "dim")
    return None


def show(
    name: Name,
    at: Annotated[str, typer.Option("--at", metavar="DATE", help="As it was then: a date, a time or an age.")] = "",
    as_json: Json = False,
) -> None:
    """Show a memory with its links and what changed in the code that it cites. It takes an observation's id too.

    Example: `ox memory show queue-in-postgres --at 2026-03-01`
    """
    reader = options.new_editor()
    record = replacing.find(reader.here, name, deleted=bool(at))
    stored = record.stored
    if stored is None:
        _show_other(reader.here, record, as_json)
        return
    memory = lookup.as_of(reader.here, stored.memory.id, dates.bound(at, "--at", end=True)) if at else stored.memory
    data = render.whole(reader.here, memory)
    usage.count([memory.id], read=True)
    if as_json:
        output.document(data)
    else:
        output.result(render.text(data))


def _show_other(here: Workspace, record: Record, as_json: bool) -> None:
    standing = replacing.standing_of(here, record)
    fact = record.observation
    data = {
        "id": record.id,
        "kind": record.kind,
        "title": record.title,
        "text": record.title,
        "state": standing.details.get("set_aside", "active"),
        "forks": [],
        "superseded_by": standing.details.get("superseded_by"),
        "branch_only": standing.details.get("branch_only"),
    }
    about = [record.kind, record.id]
    if fact:
        data |= {"author": fact.who, "created_at": fact.time, "project": fact.project, "session": fact.session}
        about += [f"by {fact.who or 'someone'}", fact.time[:10], f"in session {fact.session}" if fact.session else ""]
    else:
        about.append(f"to read it: ox import --show {record.id}")
    if as_json:
        output.document(data)
        return
    output.result(record.title)
    output.result(output.one_line(", ".join(filter(None, about))), "dim")
    if standing.state or standing.note:
        output.result(output.one_line(f"It is {standing.note or data['state']}"), "yellow")


def related(name: Name, limit: Limit = 20, as_json: Json = False) -> None:
    """List the memories tied to one by a link, a succession, files, a tag or their words.

    Example: `ox memory related queue-in-postgres`
    """
    reader, stored = options.open_memory(name)
    found = lookup.related(reader.here, stored.memory)[: limit or None]
    freshness.mark_doubts(reader.code, [each for each, _ in found])
    rows = [render.summary(each) | {"ties": ties} for each, ties in found]
    if as_json:
        return output.document({"memories": rows})
    for row in rows:
        output.result(f"{render.line(row)}: {', '.join(row['ties'])}")
    if not rows:
        output.message("No other memory is related to it.")
    return None
