"""What the `ox plan` commands share: reading their input, and reporting a write."""

import os
import sys
from pathlib import Path

import typer

from cli import output, writing
from core import text
from core.errors import BadInput
from flows.workspace import Workspace
from ledger.plans.drafts import LARGEST
from ledger.plans.records import Record


def read(file: str, flag: str) -> str:
    """The named file, or else stdin."""
    if file not in ("", "-"):
        return text.read(Path(os.path.expanduser(file)), LARGEST)
    if sys.stdin is None or (sys.stdin.isatty() and not file):
        raise BadInput("There is nothing to read.", f"Name a file with {flag}, or use a pipe.")
    return text.read_stream(sys.stdin.buffer, LARGEST, "The input")


def report(here: Workspace, fields: Record, sentence: str | None) -> None:
    """Pushes if that is asked for, and prints the sentence, or else the fields as JSON."""
    checkout, failure = here.checkout("ledger"), None
    share = {"shared": False, "reason": "It goes out with the next sync.", "fix": "ox sync"}
    if checkout.remote is None:
        share |= {"reason": "This project has no ledger remote.", "fix": "ox init"}
    if writing.always_syncs():
        from cli.actions import sync

        failure = sync.publish(here, "ledger")
        share |= {"reason": failure} if failure else {"shared": True, "reason": "", "fix": ""}
    if sentence is None:
        output.document(fields | {"share": share})
    else:
        output.result(sentence)
    if here.notice:
        output.message(here.notice, "yellow")
    if failure:
        output.message(f"error: Saved on this machine, but not pushed. {failure}", "red")
        output.message("hint: The next `ox sync` that reaches the remote sends it.")
        raise typer.Exit(1)


def line(stored: str) -> str:
    """Stored text on one line, so that it cannot pass for another row."""
    return " ".join(stored.split())
