"""`ox conflicts log`: what the tiers merged by themselves, and bringing back what lost."""

from dataclasses import asdict
from typing import Annotated

import typer

from cli import diffs, output
from cli.commands.conflicts.display import decoded
from cli.options import Everything, Json, Limit
from core import clock, wording
from core.errors import BadInput
from core.repo.identity import Author
from core.workspace import workspace
from flows.sync import conflicts as flow
from merge import lines, losses
from merge.losses import Loss

_MOST_PLACES = 5
_LogId = Annotated[str | None, typer.Argument(metavar="[ID]", help="Print the whole version that lost in this one.")]
_Restore = Annotated[bool, typer.Option("--restore", help="Bring back what lost, and keep all else.")]
_Overwrite = Annotated[bool, typer.Option("--overwrite", help="With --restore: replace later edits too.")]


def log(
    identifier: _LogId = None,
    restore: _Restore = False,
    overwrite: _Overwrite = False,
    limit: Limit = 20,
    everything: Everything = False,
    as_json: Json = False,
) -> None:
    """List the automatic resolutions, newest first: what each person gave, and what lost.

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
            _show_resolution(each, _MOST_PLACES)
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
    return {
        "id": loss.resolved.id,
        "kind": loss.checkout.kind,
        **asdict(loss.resolved),
        "lost_content": decoded(loss.lost),
        "remote_author": loss.remote_writer.name,
        "local_author": loss.resolved.author,
        "gave": {side: _changes(*pair) for side, pair in loss.gave.items()},
        "what_lost": _changes(loss.result, loss.wanted) if loss.lost is not None else [],
    }


def _changes(old: bytes | None, new: bytes | None) -> list[dict[str, object]]:
    if b"\0" in (old or b"") + (new or b""):
        return []
    before = lines.split(old or b"")
    return [
        {"line": start + 1, "old": decoded(b"".join(before[start:end])), "new": decoded(b"".join(added))}
        for start, end, added in lines.edits(before, lines.split(new or b""))
    ]


def _show_resolution(loss: Loss, most: int | None) -> None:
    resolved = loss.resolved
    output.result(f"{resolved.id}  {loss.checkout.kind:<6}  {resolved.path}", "bold")
    people = f"{loss.name('remote')} and {loss.name('local')}"
    output.result(f"  {people}, {clock.ago(resolved.time)}, by the {resolved.tier} tier: {loss.summary}")
    for side, (before, after) in loss.gave.items():
        output.result(f"  {loss.name(side)} ({side}) " + ("deleted the file" if after is None else "gave:"))
        if after is not None:
            diffs.change(before, after, "    ", most)
    if loss.lost is not None:
        output.result(f"  What lost (-) of {loss.name(resolved.lost)}'s, and what took its place (+):")
        diffs.change(loss.wanted, loss.result, "    ")
