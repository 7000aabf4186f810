"""What the `ox plan` commands share: reading their input, and reporting a write."""

import typer

from cli import inputs, writing
from core.errors import BadInput
from core.json_values import Record
from core.workspace.workspace import Workspace
from ledger.plans.drafts import LARGEST


def read(file: str, flag: str) -> str:
    """The named file, or else stdin."""
    missing = BadInput("There is nothing to read.", f"Name a file with {flag}, or use a pipe.")
    return inputs.read_text(None, file or None, limit=LARGEST, missing=missing)


def report(here: Workspace, fields: Record, sentence: str | None) -> None:
    """Pushes if that is asked for, and prints the sentence, or else the fields as JSON."""
    status = writing.finish(here, "ledger", fields, sentence or "", sentence is None, share=True)
    if status:
        raise typer.Exit(status)


def one_line(stored: str) -> str:
    """Stored text on one line, so that it cannot pass for another row."""
    return " ".join(stored.split())
