"""What the `ox plan` commands share: reading their input, and reporting a write."""

import os
import sys
from pathlib import Path

import typer

from cli import writing
from core import text
from core.errors import BadInput
from core.json_values import Record
from core.workspace.workspace import Workspace
from ledger.plans.drafts import LARGEST


def read(file: str, flag: str) -> str:
    """The named file, or else stdin."""
    if file not in ("", "-"):
        return text.read(Path(os.path.expanduser(file)), LARGEST)
    if sys.stdin is None or (sys.stdin.isatty() and not file):
        raise BadInput("There is nothing to read.", f"Name a file with {flag}, or use a pipe.")
    return text.read_stream(sys.stdin.buffer, LARGEST, "The input")


def report(here: Workspace, fields: Record, sentence: str | None) -> None:
    """Pushes if that is asked for, and prints the sentence, or else the fields as JSON."""
    if status := writing.finish(here, "ledger", fields, sentence or "", sentence is None, share=True):
        raise typer.Exit(status)


def line(stored: str) -> str:
    """Stored text on one line, so that it cannot pass for another row."""
    return " ".join(stored.split())
