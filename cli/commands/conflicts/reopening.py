"""`ox conflicts reopen`."""

from cli import diffs, output
from cli.commands.conflicts.options import Ids, Why, confirm_many
from cli.options import Json, Yes
from core import ids, wording
from core.errors import BadInput
from flows.lead import decisions


def reopen(identifier: Ids = None, why: Why = "", yes: Yes = False, as_json: Json = False) -> None:
    """Take a decision back, pushed or not. Edits made since then are kept.

    Example: `ox conflicts reopen 5c1e09ab`
    """
    if not identifier:
        raise BadInput("Say which decision to take back.", "`ox conflicts list --resolved` shows them.")
    found = decisions.select(identifier, is_open=False)
    if len(found) > 1 and not yes:
        rows = [f"{ids.short(each.folder.conflict.id)}  {each.folder.conflict.path}" for each in found]
        confirm_many(f"Reopen {wording.count(len(found), 'conflict')}?", rows)
    reopened = decisions.reopen(found, why)
    if as_json:
        documents = [{"id": each.conflict.id, "path": each.conflict.path, "reopened": True} for each in reopened]
        output.document(documents[0] if len(documents) == 1 else {"conflicts": documents})
        return
    for each in reopened:
        if len(reopened) == 1:
            diffs.change(each.before.data, each.undone.result)
        kept = "" if each.undone.is_complete else " It has been edited since the decision, and that edit stays."
        output.result(f"Reopened {each.before.path} ({ids.short(each.conflict.id)}).{kept}")
    if not all(each.conflict.stops_the_sync for each in reopened):
        output.message("The next `ox sync` tells the team.")
