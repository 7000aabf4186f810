"""`ox memory edit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cli import editor
from cli.commands.memory import options
from cli.commands.memory.options import Alternatives, Category, Cites, File, Name, Rationale, Tags, Title
from cli.options import Json
from core.errors import BadInput
from core.text import decode
from core.workspace import locate
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored

_FOR_PEOPLE = "When agents see it"
_BETWEEN = "<!-- ox: edited two ways at once. Make one text of these, and remove this line. -->"


def edit(
    name: Name,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="The new text; `-` is stdin.")] = None,
    file: File = None,
    title: Title = None,
    category: Category = None,
    tags: Tags = None,
    cites: Cites = None,
    rationale: Rationale = None,
    alternatives: Alternatives = None,
    shown: Annotated[
        str | None,
        typer.Option("--shown", metavar="WHEN", help="always, files, title or search.", rich_help_panel=_FOR_PEOPLE),
    ] = None,
    paths: Annotated[
        list[str] | None,
        typer.Option(
            "--files", metavar="A,B", help="Show it when these files or globs change.", rich_help_panel=_FOR_PEOPLE
        ),
    ] = None,
    enabled: Annotated[
        bool | None, typer.Option("--on/--off", help="Off hides it from agents.", rich_help_panel=_FOR_PEOPLE)
    ] = None,
    expires: Annotated[
        str | None,
        typer.Option("--expires", metavar="DATE", help="Its last day, or `never`.", rich_help_panel=_FOR_PEOPLE),
    ] = None,
    as_json: Json = False,
) -> None:
    """Change a memory. With no flag, its text opens in $EDITOR.

    What you leave out stays. A flag replaces the whole field, and an empty value clears it.

    ```
    ox memory edit 3f9a1c2e --text "The printer drops jobs over 4 MB"
    ox memory edit queue-in-postgres --files "db/**" --expires 2027-06-30
    ```
    """
    writer, stored = options.open_memory(name)
    patterns = tuple(locate.in_project(path, writer.here.root) for path in options.split_commas(paths))
    if patterns and shown is None:
        shown = "files"
    if expires and expires.strip().lower() == "never":
        expires = ""
    asked: dict[str, Any] = {
        "text": None if text is None and file is None else options.read_text(text, file),
        "title": title,
        "category": category,
        "tags": options.split_commas(tags) if tags else None,
        "citations": writer.cite(filter(None, cites), Path.cwd()) if cites else None,
        "rationale": rationale,
        "alternatives": alternatives,
        "shown": shown,
        "paths": patterns if paths else None,
        "enabled": enabled,
        "expires": expires,
    }
    changes = {field: value for field, value in asked.items() if value is not None}
    after = writer.change(stored, **changes) if changes else edit_text(writer, stored)
    options.finish(writer, stored, after, "Edited", as_json)


def edit_text(writer: Editor, stored: Stored) -> Stored:
    before = stored.memory.said("text", f"\n\n{_BETWEEN}\n\n")
    with editor.edited(f"{before}\n".encode(), "memory.md") as saved:
        text = decode(saved, "The edited text")
        if _BETWEEN in text:
            raise BadInput("The line between the two texts is still there.", "Nothing was changed.")
        return writer.change(stored, text=text)
