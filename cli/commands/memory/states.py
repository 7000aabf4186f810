"""`ox memory pin|unpin|move|stale|retire|replace|restore|delete`."""

from typing import Annotated

import typer

from cli import output, writing, written
from cli.commands.memory import retracting
from cli.commands.memory.options import Name, finish, finish_record, new_editor, open_memory
from cli.options import Json, Yes
from core import ids
from core.errors import BadInput, NeedsPerson
from flows.corrections import replacing
from teamctx.memories import lookup

Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why; shown with the memory.")]


def pin(name: Name, as_json: Json = False) -> None:
    """Put a memory at the top of what new sessions are shown.

    Example: `ox memory pin 3f9a1c2e`
    """
    writer, stored = open_memory(name)
    finish(writer, stored, writer.change(stored, "pin", pinned=True), "Pinned", as_json)


def unpin(name: Name, as_json: Json = False) -> None:
    """Undo `pin`.

    Example: `ox memory unpin 3f9a1c2e`
    """
    writer, stored = open_memory(name)
    finish(writer, stored, writer.change(stored, "unpin", pinned=False), "Unpinned", as_json)


def move(
    name: Name,
    scope: Annotated[str, typer.Argument(metavar="SCOPE", help="project (this one), team or personal.")],
    as_json: Json = False,
) -> None:
    """Change who sees a memory. Sharing a personal one publishes what it says now, and none of its history.

    Example: `ox memory move 3f9a1c2e team`
    """
    writer, stored = open_memory(name)
    moved = writer.change(stored, "move", scope=scope, project=writer.here.key)
    if (stored.checkout.kind, moved.checkout.kind) == ("team", "personal"):
        output.message("Teammates no longer see it, but the team's git history keeps what it said so far.", "yellow")
    finish(writer, stored, moved, "Moved", as_json)


def stale(
    name: Name,
    reason: Reason = "",
    successor: Annotated[str, typer.Option("--successor", metavar="ID", help="The memory that replaces it.")] = "",
    as_json: Json = False,
) -> None:
    """Mark a memory as no longer true. Search still finds it, annotated, and never above its successor.

    Example: `ox memory stale 3f9a1c2e --reason "We left Redis" --successor queue-in-postgres`
    """
    writer, stored = open_memory(name)
    newer = lookup.find(writer.here, successor) if successor else None
    finish(writer, stored, writer.mark_stale(stored, reason, newer), "Marked stale", as_json)


def retire(name: Name, reason: Reason = "", as_json: Json = False) -> None:
    """Hide a memory from lists, search and agents, until it is restored.

    Example: `ox memory retire 3f9a1c2e --reason "The printer is gone"`
    """
    writer, stored = open_memory(name)
    finish(writer, stored, writer.retire(stored, reason), "Retired", as_json)


def replace(
    names: Annotated[list[str], typer.Argument(metavar="ID...", help="The records that are no longer true.")],
    by: Annotated[str, typer.Option("--by", metavar="ID", help="The record that holds now.")],
    as_json: Json = False,
) -> None:
    """Replace an observation, a memory or a document with a newer one. Agents no longer get it.

    Example: `ox memory replace 3f9a1c2e.2 --by 77d0b4a1.2`
    """
    writer = new_editor()
    replaced, successor = replacing.replace_by(writer, names, by)
    lines = [*written.replaced_lines(replaced), f"To undo it: ox memory restore {ids.short(replaced[0].id)}"]
    report: dict[str, object] = {"id": successor.id, "replaced": [each.id for each in replaced]}
    raise typer.Exit(writing.finish(writer.here, successor.checkout.kind, report, "\n".join(lines), as_json))


def restore(
    name: Annotated[str, typer.Argument(metavar="[ID]", help="An observation, a memory or a document.")] = "",
    as_json: Json = False,
    session: Annotated[str, typer.Option(metavar="ID", help="Undo the retraction of this session.")] = "",
) -> None:
    """Make a replaced, retracted, stale, retired or deleted record current again.

    Example: `ox memory restore 3f9a1c2e`
    """
    if bool(name) == bool(session):
        raise BadInput("Say what to restore.", "Give either an id or --session ID.")
    writer = new_editor()
    if session:
        retracting.undo(writer, session, as_json)
    record = replacing.find(writer.here, name, deleted=True)
    finish_record(writer, record, *replacing.restore(writer, record), "Restored", as_json)


def delete(name: Name, yes: Yes = False, as_json: Json = False) -> None:
    """Remove a memory that is only noise. Git history keeps its text.

    Example: `ox memory delete 3f9a1c2e --yes`
    """
    writer, stored = open_memory(name)
    short = ids.short(stored.memory.id)
    output.message(f"Deleting does not erase: git history keeps the text, and `ox memory restore {short}` undoes it.")
    if not (yes or output.confirm(f"Delete {stored.memory.now.heading!r}?")):
        raise NeedsPerson("Nothing was deleted.", f"To confirm: ox memory delete {short} --yes")
    finish(writer, stored, writer.delete(stored), "Deleted", as_json)
