"""`ox conflicts`: what no tier could settle, and what the tiers did settle."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cli import diffs, editor, output
from cli.options import Everything, Json
from core import clock, hand_edits, ids, snapshot, text, words
from core.checkout import Checkout
from core.errors import BadInput
from flows import conflicts as flow
from flows.conflicts import Found
from merge import audit, lines, resolve

app = typer.Typer(no_args_is_help=True, help="Decide the conflicts that no tier could settle.")
Id = Annotated[str, typer.Argument(metavar="ID", help="From `ox conflicts list`; a unique part of it, or the path.")]


class Take(StrEnum):
    local = "local"
    remote = "remote"
    both = "both"


def _row(found: Found) -> dict[str, object]:
    conflict = found.folder.conflict
    return {
        "id": conflict.id,
        "kind": found.checkout.kind,
        "path": conflict.path,
        "reason": conflict.why,
        "since": conflict.since,
        "parked": conflict.parked,
    }


@app.command("list")
def list_(everything: Everything = False, as_json: Json = False) -> None:
    """List the conflicts that wait for a person, oldest first.

    Example: `ox conflicts list`
    """
    waiting = [each for each in flow.every(everything) if each.folder.conflict.is_open]
    if as_json:
        output.document({"conflicts": [_row(each) for each in waiting]})
        return
    for each in waiting:
        conflict = each.folder.conflict
        output.result(f"{ids.short(conflict.id)}  {each.checkout.kind:<6}  {conflict.path}", "bold")
        output.result(f"          {clock.ago(conflict.since)}: {conflict.why}")
    if waiting:
        output.message(f"Next: ox conflicts show {ids.short(waiting[0].folder.conflict.id)}")
    else:
        output.result("No conflicts.")


@app.command()
def show(identifier: Id, as_json: Json = False) -> None:
    """Show who wrote what, the clashing parts, and why each tier refused.

    Example: `ox conflicts show 5c1e09ab`
    """
    found = flow.find(identifier)
    conflict, versions = found.folder.conflict, found.folder.versions()
    if as_json:
        sides = {"base": versions.base, "remote": versions.remote, "local": versions.local}
        texts = {name: None if data is None else data.decode(errors="replace") for name, data in sides.items()}
        output.document({**asdict(conflict), **_row(found), "open": conflict.is_open, "versions": texts})
        return
    how = "parked" if conflict.parked else "stopped the sync on this machine"
    output.result(f"{conflict.path} ({found.checkout.kind}), {how} {clock.ago(conflict.since)}", "bold")
    for side, writer, note in (("remote", conflict.remote, "in place"), ("local", conflict.local, "waiting")):
        when = f"{writer.name}, {writer.time} ({clock.ago(writer.time)})" if writer.name else "no such file"
        output.result(f"  {side:<7} {when}" + (f"; {note}" if conflict.parked and not conflict.resolutions else ""))
    for each in conflict.resolutions:
        output.result(f"  {each.by} resolved it {clock.ago(each.at)}: {each.how}")
    output.result()
    diffs.clashes(versions)
    output.result()
    output.result("Why each tier refused:", "bold")
    for tier, reason in conflict.refusals.items():
        output.result(f"  {tier:<11} {reason}")
    if conflict.is_open:
        output.message(f"\nNext: ox conflicts resolve {ids.short(conflict.id)} --take local|remote|both, or --edit")


@app.command("resolve")
def resolve_(
    identifier: Id,
    take: Annotated[
        Take | None, typer.Option(case_sensitive=False, help="The side that wins the clashing parts.")
    ] = None,
    file: Annotated[Path | None, typer.Option(help="A file that holds the resolved version.")] = None,
    from_current: Annotated[
        bool, typer.Option("--from-current", help="With --file: it was written from the file as it is now.")
    ] = False,
    edit: Annotated[bool, typer.Option("--edit", help="Resolve it in your editor.")] = False,
    to: Annotated[
        str | None, typer.Option(metavar="PATH", help="With --take local: keep that version under this path.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Resolve a conflict. Edits made to the file since then are kept.

    Example: `ox conflicts resolve 5c1e09ab --take both`
    """
    if sum((take is not None, file is not None, edit)) != 1 or (to is not None and take is None):
        raise BadInput("Say how to resolve it.", "Give one of --take local|remote|both, --file F and --edit.")
    found = flow.find(identifier)
    checkout, folder, conflict = found.checkout, found.folder, found.folder.conflict
    if not conflict.is_open:
        by = conflict.resolutions[0]
        raise BadInput(
            f"{by.by} resolved this conflict {clock.ago(by.at)} ({by.how}).",
            f"To change the result, edit {checkout.path / conflict.path}.",
        )
    if take:
        resolve.by_side(checkout, folder, take.value, found.author, to)
    elif file:
        seen = resolve.current(checkout, folder) if from_current else folder.read("remote")
        content = _like(text.read_bytes(file, hand_edits.LARGEST_FILE), seen, str(file))
        resolve.by_content(checkout, folder, content, found.author, seen)
    else:
        now = resolve.current(checkout, folder)
        versions = resolve.as_it_stands(folder, now)
        with editor.edited(lines.marked(versions) or now or versions.local or b"", conflict.path) as saved:
            resolve.by_content(checkout, folder, _like(saved, now, "The edited file"), found.author, seen=now)
    if as_json:
        output.document({"id": conflict.id, "path": conflict.path, "resolved": True})
    else:
        output.result(f"Resolved {conflict.path}. The next `ox sync` {'sends' if conflict.parked else 'applies'} it.")


def _like(data: bytes, model: bytes | None, source: str) -> bytes:
    """A text saved with a BOM, CRLF or UTF-16, in the form of the file that it resolves."""
    if model is None or b"\0" in model or model.decode(errors="ignore").encode() != model:
        return data  # not known to be UTF-8 text, so any bytes may be right
    plain = text.decode(data, source).encode()
    mark = b"\xef\xbb\xbf" if model.startswith(b"\xef\xbb\xbf") else b""
    return mark + (plain.replace(b"\n", b"\r\n") if b"\r\n" in model else plain)


@app.command()
def log(
    identifier: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Print the whole version that lost in this one.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="How many; 0 for all.")] = 20,
    everything: Everything = False,
    as_json: Json = False,
) -> None:
    """List the automatic resolutions, newest first, and what lost in each.

    Example: `ox conflicts log 9f2c41d07a > lost.json`
    """
    entries = flow.resolutions(everything or identifier is not None)
    if identifier is not None:
        entries = [ids.pick(entries, identifier, lambda each: each[1].id, "resolution", "ox conflicts log")]
    shown = entries[: limit or None]
    if as_json:
        output.document({"resolutions": [_logged(checkout, each) for checkout, each in shown]})
    elif identifier is not None:
        if (lost := _blob(shown[0][0], shown[0][1].lost_blob)) is None:
            raise BadInput("No version of the file lost in that resolution.", "See `ox conflicts log`.")
        output.raw(lost)
    else:
        for checkout, each in shown:
            _show_resolution(checkout, each)
        if len(entries) > len(shown):
            output.message(f"{words.count(len(entries) - len(shown), 'older one')} not shown: add --limit 0.")
        elif not entries:
            output.result("Nothing has been resolved automatically.")


def _blob(checkout: Checkout, identifier: str | None) -> bytes | None:
    # A purge may have taken it out of history since.
    return snapshot.blob(checkout, identifier) if identifier and identifier in checkout.repository else None


def _logged(checkout: Checkout, resolved: audit.Resolved) -> dict[str, object]:
    lost = _blob(checkout, resolved.lost_blob)
    content = None if lost is None else lost.decode(errors="replace")
    return {"id": resolved.id, "kind": checkout.kind, **asdict(resolved), "lost_content": content}


def _show_resolution(checkout: Checkout, resolved: audit.Resolved) -> None:
    output.result(f"{resolved.id}  {checkout.kind:<6}  {resolved.path}", "bold")
    loss = f"the {resolved.lost} side's {'version' if resolved.lost_blob else 'deletion'} lost"
    output.result(
        f"            {resolved.tier}, {clock.ago(resolved.time)}, in a commit by {resolved.author}: "
        f"{loss if resolved.lost else 'nothing lost'}"
    )
    if resolved.lost_blob:
        diffs.change(_blob(checkout, resolved.lost_blob), _blob(checkout, resolved.result_blob))
