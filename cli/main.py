"""Runs one command line, and is the one place that turns an error into output and an exit status."""

import os
import sys

from cli.errors import explained
from cli.fast import dispatch
from core.errors import OxError
from core.workspace import house_rules


def run(arguments: list[str]) -> int:
    if len(arguments) > 1 and arguments[0] == "--json":
        arguments = [*arguments[1:], "--json"]
    try:
        with house_rules.of_working_folder():
            status = dispatch.run(arguments)
            if status is None:
                from cli import app

                status = app.run(arguments)
        if sys.stdout:  # None if it was closed
            sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has seen enough. Point stdout elsewhere so that Python's last flush is quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("OX_DEBUG"):
            raise
        flags = arguments[: arguments.index("--")] if "--" in arguments else arguments
        return _report(explained(error), "--json" in flags)


def _report(error: OxError, as_json: bool) -> int:
    from cli import output

    output.message(f"error: {error.message}", "red")
    if error.hint:
        output.message(f"hint: {error.hint}")
    if as_json:
        output.document({"error": error.message, "hint": error.hint})
    return error.exit_status
