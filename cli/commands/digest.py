"""`ox digest`."""

from dataclasses import asdict
from typing import Annotated

import typer

from cli import output
from cli.options import Json, Since
from core import dates
from core.workspace import workspace
from flows.lead import digest as flow

_Limit = Annotated[int, typer.Option("--limit", min=0, metavar="N", help="How many in each section; 0 for all.")]


def digest(since: Since = "7d", limit: _Limit = 20, as_json: Json = False) -> None:
    """Say what the team has learnt, as Markdown to paste into a chat.

    Example: `ox digest --since 14d`
    """
    start = dates.bound(since, "--since")
    entries = flow.gather(workspace.current(), start)
    if as_json:
        output.document({"since": start, "items": [asdict(each) for each in entries]})
    else:
        output.result(flow.markdown(entries, start, limit))
