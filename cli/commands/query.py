"""`ox query` and `ox index`."""

import os
from typing import Annotated

import typer

from cli import output
from cli.fast import query as action
from cli.options import Files, Json, Since, Until
from core import wording
from core.workspace import cache
from recall.query import MOST_RESULTS, update_index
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
    from recall import trace

    output.progress("comparing observations")
    trace.disputes(workspace.current())


def index(
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Delete it first.")] = False,
    as_json: Json = False,
    disputes: Annotated[bool, typer.Option("--disputes", hidden=True)] = False,
) -> None:
    """Bring the search index up to date. A sync or a query does that too.

    Example: `ox index --rebuild`
    """
    with output.showing_progress():
        sizes = update_index(cache.of_folder(os.getcwd()), rebuild, output.progress)
        if disputes:
            _compare_observations()
    if as_json:
        output.document({"passages": sizes})
    else:
        output.result(f"The index holds {wording.count(sum(sizes.values()), 'passage')}.")
