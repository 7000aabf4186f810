"""Flags that mean the same on every command."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Everything = Annotated[bool, typer.Option("--all", help="Every project on this machine, not just this one.")]
