"""`ox sync`."""

from typing import Annotated

import typer

from cli.actions import sync as action
from cli.options import Everything, Json


def sync(
    everything: Everything = False,
    no_park: Annotated[
        bool, typer.Option("--no-park", help="On a conflict that no tier settles, change and push nothing.")
    ] = False,
    unattended: Annotated[
        bool, typer.Option("--unattended", help="For timers: never prompt or wait, back off, and log.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Pull what teammates recorded, merge, and push what is new here.

    Exits 3 when this run left a conflict for a person.

    Example: `ox sync --all`
    """
    raise typer.Exit(action.run(everything=everything, no_park=no_park, unattended=unattended, as_json=as_json))
