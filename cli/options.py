"""Flags that mean the same on every command."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Everything = Annotated[bool, typer.Option("--all", help="Every project on this machine, not just this one.")]
Limit = Annotated[int, typer.Option("--limit", min=0, metavar="N", help="How many; 0 for all.")]
Since = Annotated[str, typer.Option("--since", metavar="TIME", help="A date, or an age such as 2h or 30d.")]
Until = Annotated[str, typer.Option("--until", metavar="TIME", help="As --since; a date includes that day.")]
Files = Annotated[
    list[str] | None,
    typer.Option("--files", metavar="A,B", help="The files, folders or globs concerned; may be repeated."),
]
