"""`ox remember`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from cli import output, written
from cli.commands.memory import options
from cli.commands.memory.options import (
    Alternatives,
    BranchOnly,
    Category,
    Cites,
    File,
    Rationale,
    Replaces,
    Tags,
    Title,
)
from cli.options import Json
from core.errors import BadInput
from flows.corrections import writing
from teamctx.memories.model import CATEGORIES, Fields

_PREFIX = re.compile(rf"\s*({'|'.join(CATEGORIES)}):(?:\s+|\Z)", re.IGNORECASE)


def remember(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[CATEGORY:] TEXT", help="Markdown; or pipe it in.")
    ] = None,
    title: Title = None,
    scope: Annotated[
        str | None, typer.Option("--scope", metavar="SCOPE", help="project (the default), team or personal.")
    ] = None,
    personal: Annotated[bool, typer.Option("--global", help="Yours alone, in every project: personal.")] = False,
    category: Category = None,
    tags: Tags = None,
    cites: Cites = None,
    rationale: Rationale = None,
    alternatives: Alternatives = None,
    file: File = None,
    as_json: Json = False,
    replaces: Replaces = None,
    branch_only: BranchOnly = False,
    sync: Annotated[bool, typer.Option("--sync", help="Push before returning, and exit 1 if that fails.")] = False,
) -> None:
    """Keep a lasting fact, which new agent sessions are shown.

    ```
    ox remember gotcha: The label printer drops jobs over 2 MB --cite src/worker.py:40-52
    ox remember "decision: Queue in Postgres" --rationale "One less service" --alternatives Redis
    ox remember --global "preference: Answer briefly"
    ```
    """
    if personal and (scope or "personal").lower() != "personal":
        raise BadInput(f"--global means the scope personal, not {scope}.", "Leave out one of the two.")
    if personal:
        scope = "personal"
    category, typed = _take_category(category, " ".join(words or ()))
    text = options.read_text(typed or None, file)
    if typed in ("", "-"):
        category, text = _take_category(category, text)
    writer = options.new_editor()
    fields = Fields(
        text=text,
        title=title or "",
        category=category or "note",
        tags=options.split_commas(tags),
        scope="project" if scope is None else scope,
        rationale=rationale or "",
        alternatives=alternatives or "",
        citations=writer.cite(cites or (), Path.cwd()),
    )
    stored, done = writing.remember(writer, fields, replaces=replaces or (), branch_only=branch_only)
    warning = written.warning(done)
    if warning:
        output.message(warning, "yellow")
    options.finish(writer, None, stored, "Remembered", as_json, done, sync)


def _take_category(category: str | None, text: str) -> tuple[str | None, str]:
    """Takes a prefix such as `gotcha:` off the text, unless `--category` names another category."""
    found = _PREFIX.match(text)
    if found and (category or found[1]).lower() == found[1].lower():
        return found[1], text[found.end() :]
    return category, text
