"""`ox conflicts`: what no tier could settle, and what the tiers did settle."""

import typer

from cli.commands.conflicts.merges import log
from cli.commands.conflicts.reading import list_, show
from cli.commands.conflicts.reopening import reopen
from cli.commands.conflicts.resolving import resolve_

app = typer.Typer(no_args_is_help=True, help="Decide what no tier could settle.\n\nExample: `ox conflicts list`")
app.command("list")(list_)
app.command()(show)
app.command("resolve")(resolve_)
app.command()(reopen)
app.command()(log)
