"""`ox sync`."""

from typing import Annotated

import typer

from cli.fast import sync as fast_sync
from cli.options import Everything, Json


def sync(
    everything: Everything = False,
    no_park: Annotated[
        bool, typer.Option("--no-park", help="On a conflict that no tier settles, change and push nothing.")
    ] = False,
    unattended: Annotated[
        bool, typer.Option("--unattended", help="For timers: never prompt or wait, back off, and log.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what a sync would do. It changes nothing and asks no model.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Pull what teammates recorded, merge, and push what is new here.

    Exits 3 when this run left a conflict for a person.

    Example: `ox sync --all`
    """
    raise typer.Exit(fast_sync.run(everything, no_park, unattended, dry_run, as_json))
