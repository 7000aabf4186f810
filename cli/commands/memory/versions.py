"""`ox memory history|diff|revert`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from cli import diffs, output
from cli.commands.memory.options import Name, finish, open_memory
from cli.options import Json
from core import ids
from teamctx.memories import lookup, render
from teamctx.memories.model import Fields, Version

_VERSION = "Its number or id in `ox memory history`."


def _find_version(versions: Sequence[Version], typed: str) -> Version:
    numbered = {str(number): each for number, each in enumerate(versions, 1)}
    return numbered.get(typed) or ids.pick(versions, typed, lambda each: each.id, "version", "ox memory history ID")


def history(name: Name, as_json: Json = False) -> None:
    """List every version of a memory, oldest first: who changed what, and when.

    Example: `ox memory history 3f9a1c2e`
    """
    writer, stored = open_memory(name, deleted=True)
    rows = render.history(lookup.versions(writer.here, stored.memory.id))
    if as_json:
        output.document({"id": stored.memory.id, "versions": rows})
    else:
        output.result(render.history_text(rows))


def diff(
    name: Name,
    old: Annotated[str, typer.Argument(metavar="[FROM]", help=f"{_VERSION} By default, the last but one.")] = "",
    new: Annotated[str, typer.Argument(metavar="[TO]", help="By default, the memory as it is now.")] = "",
    as_json: Json = False,
) -> None:
    """Show what changed between two versions of a memory.

    Example: `ox memory diff 3f9a1c2e 1 3`
    """
    writer, stored = open_memory(name, deleted=True)
    versions = lookup.versions(writer.here, stored.memory.id)
    previous = stored.memory.versions[-2].fields if len(stored.memory.versions) > 1 else Fields()
    before = render.comparable(_find_version(versions, old).fields if old else previous)
    after = render.comparable(_find_version(versions, new).fields if new else stored.memory.now)
    if as_json:
        output.document({"id": stored.memory.id, "before": before, "after": after})
    elif before == after:
        output.message("The two say the same.")
    else:
        diffs.change(before.encode(), after.encode())


def revert(
    name: Name, version: Annotated[str, typer.Argument(metavar="VERSION", help=_VERSION)], as_json: Json = False
) -> None:
    """Bring back what an earlier version said, as a new version. Scope, state and settings stay.

    Example: `ox memory revert 3f9a1c2e 1`
    """
    writer, stored = open_memory(name, deleted=True)
    wanted = _find_version(lookup.versions(writer.here, stored.memory.id), version)
    finish(writer, stored, writer.revert(stored, wanted), "Reverted", as_json)
