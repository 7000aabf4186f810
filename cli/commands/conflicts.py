"""`ox conflicts`: what no tier could settle, and what the tiers did settle."""

from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from cli import diffs, editor, inputs, output
from cli.options import Everything, Json, Limit
from core import clock, ids, text, wording
from core.errors import BadInput
from core.repo import hand_edits
from core.repo.identity import Author
from core.workspace import locate, workspace
from flows.sync import conflicts as flow
from flows.sync.conflicts import Found
from merge import choices, losses, resolve
from merge.losses import Loss

app = typer.Typer(no_args_is_help=True, help="Decide what no tier could settle.\n\nExample: `ox conflicts list`")


class Take(StrEnum):
    local = "local"
    remote = "remote"
    both = "both"


Id = Annotated[str, typer.Argument(metavar="ID", help="From `ox conflicts list`; a unique part of it, or the path.")]
_Take = Annotated[Take | None, typer.Option(case_sensitive=False, help="The side that wins the clashing parts.")]
_File = Annotated[str | None, typer.Option(metavar="PATH", help="The resolved version; `-` reads text from stdin.")]
_Current = Annotated[bool, typer.Option("--from-current", help="With --file: it starts from the file as it is now.")]
_Edit = Annotated[bool, typer.Option("--edit", help="Resolve it in your editor.")]
_To = Annotated[str | None, typer.Option(metavar="PATH", help="With --take local: keep that version under this path.")]
_LogId = Annotated[str | None, typer.Argument(metavar="[ID]", help="Print the whole version that lost in this one.")]
_Restore = Annotated[bool, typer.Option("--restore", help="Bring that version back, keeping the edits made since.")]
_Overwrite = Annotated[bool, typer.Option("--overwrite", help="With --restore: replace later edits too.")]


def _conflict_row(found: Found) -> dict[str, object]:
    conflict = found.folder.conflict
    row: dict[str, object] = {"id": conflict.id, "kind": found.checkout.kind, "path": conflict.path}
    return row | {"reason": conflict.why, "since": conflict.since, "parked": conflict.parked}


@app.command("list")
def list_(everything: Everything = False, as_json: Json = False) -> None:
    """List the conflicts that wait for a person, oldest first.

    Example: `ox conflicts list`
    """
    waiting = flow.still_open(workspace.repositories(everything))
    if as_json:
        output.document({"conflicts": [_conflict_row(each) for each in waiting]})
        return
    for each in waiting:
        conflict = each.folder.conflict
        output.result(f"{ids.short(conflict.id)}  {each.checkout.kind:<6}  {conflict.path}", "bold")
        output.result(f"          {clock.ago(conflict.since)}: {conflict.why}")
    if waiting:
        output.message(f"Next: ox conflicts show {ids.short(waiting[0].folder.conflict.id)}")
    else:
        output.message("No conflicts.")


@app.command()
def show(identifier: Id, as_json: Json = False) -> None:
    """Show who wrote what, the clashing parts, and why each tier refused.

    Example: `ox conflicts show 5c1e09ab`
    """
    found = flow.find(identifier)
    conflict = found.folder.conflict
    versions = found.folder.versions()
    if as_json:
        sides = {"base": versions.base, "remote": versions.remote, "local": versions.local}
        texts = {name: None if data is None else data.decode(errors="replace") for name, data in sides.items()}
        output.document({**asdict(conflict), **_conflict_row(found), "open": conflict.is_open, "versions": texts})
        return
    how = "parked" if conflict.parked else "stopped the sync on this machine"
    output.result(f"{conflict.path} ({found.checkout.kind}), {how} {clock.ago(conflict.since)}", "bold")
    if not conflict.is_readable:
        output.result(f"  This conflict cannot be resolved: {conflict.reason}.")
        diffs.clashes(versions)
        return
    for side, writer, note in (("remote", conflict.remote, "in place"), ("local", conflict.local, "waiting")):
        when = f"{writer.name}, {writer.time} ({clock.ago(writer.time)})" if writer.name else "no such file"
        if conflict.parked and not conflict.resolutions:
            when += f"; {note}"
        output.result(f"  {side:<7} {when}")
    for each in conflict.resolutions:
        output.result(f"  {each.by} resolved it {clock.ago(each.at)}: {each.how}")
    output.result()
    diffs.clashes(versions)
    output.result("\nWhy each tier refused:", "bold")
    for tier, reason in conflict.refusals.items():
        output.result(f"  {tier:<11} {reason}")
    if conflict.is_open:
        output.message(f"\nNext: ox conflicts resolve {ids.short(conflict.id)} --take local|remote|both, or --edit")


@app.command("resolve")
def resolve_(
    identifier: Id,
    take: _Take = None,
    file: _File = None,
    from_current: _Current = False,
    edit: _Edit = False,
    to: _To = None,
    as_json: Json = False,
) -> None:
    """Resolve a conflict. Edits made to the file since then are kept.

    Example: `ox conflicts resolve 5c1e09ab --take both`
    """
    if sum((take is not None, file is not None, edit)) != 1:
        raise BadInput("Say how to resolve it.", "Give one of --take local|remote|both, --file F and --edit.")
    if to is not None and take is None:
        raise BadInput("--to goes with --take local.", "Leave it out, or take that side.")
    if from_current and file is None:
        raise BadInput("--from-current goes with --file.", "Leave it out, or give a file.")
    found = flow.find(identifier)
    flow.require_open(found)
    checkout = found.checkout
    folder = found.folder
    conflict = found.folder.conflict
    if take:
        resolve.by_side(checkout, folder, take.value, found.author, to)
    elif file is not None:
        seen = resolve.current(checkout, folder) if from_current else folder.read("remote")
        content = choices.like(_read(file), seen, "The input" if file == "-" else file)
        resolve.by_content(checkout, folder, content, found.author, seen)
    else:
        now = resolve.current(checkout, folder)
        draft = resolve.draft(resolve.as_it_stands(folder, now))
        with editor.edited(draft, conflict.path) as saved:
            content = choices.like(saved, now, "The edited file")
            resolve.by_content(checkout, folder, content, found.author, seen=now)
    if as_json:
        output.document({"id": conflict.id, "path": conflict.path, "resolved": True})
    else:
        output.result(f"Resolved {conflict.path}. The next `ox sync` {'sends' if conflict.parked else 'applies'} it.")


def _read(file: str) -> bytes:
    if file != "-":
        return text.read_bytes(locate.file(file), hand_edits.LARGEST_FILE)
    empty = BadInput("The input is empty.", "Pipe the resolved text in, or name a file with --file.")
    given = inputs.read_text(None, file, limit=hand_edits.LARGEST_FILE, missing=empty)
    if not given:  # a pipe whose first command failed must not empty the team's file
        raise empty
    return given.encode()


@app.command()
def log(
    identifier: _LogId = None,
    restore: _Restore = False,
    overwrite: _Overwrite = False,
    limit: Limit = 20,
    everything: Everything = False,
    as_json: Json = False,
) -> None:
    """List the automatic resolutions, newest first, and what lost in each.

    Example: `ox conflicts log 9f2c41d07a --restore`
    """
    if (restore and identifier is None) or (overwrite and not restore):
        raise BadInput("Say what to bring back.", "Give an id from `ox conflicts log`, and --restore.")
    repositories = workspace.repositories(everything or identifier is not None)
    entries = flow.resolutions(repositories) if identifier is None else [flow.resolution(repositories, identifier)]
    shown = flow.with_losses(entries[: limit or None])
    if restore:
        _restore(shown[0], entries[0].author, overwrite, as_json)
    elif as_json:
        output.document({"resolutions": [_resolution_row(each) for each in shown]})
    elif identifier is not None:
        if shown[0].lost is None:
            raise BadInput(shown[0].obstacle or "The losing side deleted the file.", "See `ox conflicts log`.")
        output.raw(shown[0].lost)
    else:
        for each in shown:
            _show_resolution(each)
        if len(entries) > len(shown):
            output.message(f"{wording.count(len(entries) - len(shown), 'older one')} not shown: add --limit 0.")
        elif not entries:
            output.message("Nothing has been resolved automatically.")


def _restore(loss: Loss, author: Author, overwrite: bool, as_json: bool) -> None:
    path = loss.resolved.path
    before, after = losses.restore(loss, author, overwrite)
    if as_json:
        output.document({"id": loss.resolved.id, "path": path, "restored": True, "changed": before != after})
    elif before == after:
        output.result(f"{path} already has the losing changes. Nothing was changed.")
    else:
        diffs.change(before, after)
        output.result(f"Restored the losing changes to {path}. The next `ox sync` sends it.")


def _resolution_row(loss: Loss) -> dict[str, object]:
    content = None if loss.lost is None else loss.lost.decode(errors="replace")
    return {"id": loss.resolved.id, "kind": loss.checkout.kind, **asdict(loss.resolved), "lost_content": content}


def _show_resolution(loss: Loss) -> None:
    resolved = loss.resolved
    output.result(f"{resolved.id}  {loss.checkout.kind:<6}  {resolved.path}", "bold")
    when = f"{clock.ago(resolved.time)}, in a commit by {resolved.author}"
    output.result(f"            {resolved.tier}, {when}: {loss.summary}")
    if loss.lost is not None:
        diffs.change(loss.lost, loss.result)
