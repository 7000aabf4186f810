"""`ox query` and `ox index`."""

import math
import os
from typing import Annotated

import typer

from cli import output
from cli.fast import query as action
from cli.options import Files, Json, Since, Until
from core import wording
from core.search.meaning import use as meaning
from core.workspace import cache
from recall.query import MOST_RESULTS, embed, update_index
from recall.record_types import KINDS


def query(
    text: Annotated[list[str] | None, typer.Argument(metavar="TEXT", help="Words to look for.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-k", metavar="N", help=f"How many; at most {MOST_RESULTS:,}.")] = 5,
    kinds: Annotated[list[str] | None, typer.Option("--kind", metavar="KIND", help=f"{', '.join(KINDS)}.")] = None,
    author: Annotated[str, typer.Option(metavar="NAME", help="Part of the author's name.")] = "",
    since: Since = "",
    until: Until = "",
    files: Files = None,
    superseded: Annotated[
        bool, typer.Option("--include-superseded", help="Also what was superseded, abandoned or retired.")
    ] = False,
    local: Annotated[bool, typer.Option("--local", help="Changes nothing: every search is local.")] = False,
    as_json: Json = False,
) -> None:
    """Search what this project and its team have recorded.

    Example: `ox query "printer retries" --kind plan --since 30d`
    """
    action.run(" ".join(text or ()), limit, kinds or (), author, since, until, files or (), superseded, local, as_json)


def _compare_observations() -> None:
    """The page lists disputes only once this is done."""
    from core.workspace import workspace
    from flows.corrections import disputes

    output.progress("comparing observations")
    disputes.still_open(workspace.current())


def index(
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Delete it first.")] = False,
    as_json: Json = False,
    disputes: Annotated[bool, typer.Option("--disputes", hidden=True)] = False,
    unattended: Annotated[bool, typer.Option("--unattended", help="Never download, and use one core.")] = False,
) -> None:
    """Bring the search index up to date. A sync or a query does that too.

    With `search.meaning`, it downloads the model the first time, and returns when every record is embedded.

    Example: `ox index --rebuild`
    """
    view = cache.of_folder(os.getcwd())
    with output.showing_progress():
        sizes = update_index(view, rebuild, output.progress)
        if disputes:
            _compare_observations()
        if meaning.is_on(view) and not unattended:
            meaning.fetch_model(view, output.message)
        embedded = embed(view, output.progress, seconds=math.inf if unattended else None)
    if as_json:
        output.document({"passages": sizes, **({"embedded": embedded} if meaning.is_on(view) else {})})
    else:
        more = f" {embedded:,} were embedded now." if embedded else ""
        output.result(f"The index holds {wording.count(sum(sizes.values()), 'passage')}.{more}")
