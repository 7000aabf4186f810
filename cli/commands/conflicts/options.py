"""What `resolve` and `reopen` have in common."""

from typing import Annotated

import typer

from cli import output
from core.errors import BadInput

Id = Annotated[str, typer.Argument(metavar="ID", help="From `ox conflicts list`, or a path or a quoted glob.")]
Ids = Annotated[
    list[str] | None, typer.Argument(metavar="ID...", help="From `ox conflicts list`, or paths or quoted globs.")
]
Why = Annotated[
    str, typer.Option("--message", "-m", "--reason", metavar="WHY", help="The reason, which the team sees.")
]


def confirm_many(question: str, rows: list[str]) -> None:
    """Lists what would happen, and raises unless the person agrees."""
    for row in rows:
        output.message(f"  {row}")
    if not output.has_terminal():
        raise BadInput(f"{question} There is no terminal to ask in.", "Nothing was changed. Add --yes.")
    if not output.confirm(question):
        raise BadInput("Nothing was changed.")
