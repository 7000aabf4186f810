"""`ox ui`."""

import os
import sys
import threading
from contextlib import suppress
from typing import Annotated

import typer

from cli import output


def ui(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; by default a free one.")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
) -> None:
    """Serve a local page for conflicts, memories, suggestions and the rest.

    Example: `ox ui --port 8765 --no-open`
    """
    from cli.ui import server

    def announce(address: str) -> None:
        output.result(address)
        output.message("Whoever has this address can act as you. Ctrl-C stops it.")
        # With no display, Python would start a text browser in this terminal.
        if not no_open and (
            sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
        ):
            import webbrowser

            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with suppress(KeyboardInterrupt):
        server.serve(port, announce)
