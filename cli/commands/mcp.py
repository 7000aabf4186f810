"""`ox mcp`."""

import os
import sys
from typing import Annotated

import typer

from cli import output
from core.errors import BadInput
from core.workspace import locate


def mcp(
    project: Annotated[str, typer.Option(metavar="FOLDER", help="For a client that starts it somewhere else.")] = ".",
) -> None:
    """Serve the memory to a coding agent as MCP tools, over stdin and stdout. `ox agent install` sets this up.

    Example: `ox mcp --project ~/code/lantern`
    """
    folder = os.path.abspath(locate.file(project))
    if not os.path.isdir(folder):
        raise BadInput(f"{folder} is not a folder.", "Give --project the folder of the project's code.")
    if sys.stdin is not None and sys.stdin.isatty():
        output.message("Waiting for an MCP client on stdin. An agent starts this by itself; Ctrl-D ends it.")
    from cli.mcp.server import Server

    Server(folder).run()
