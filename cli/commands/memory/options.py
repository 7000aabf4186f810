"""The arguments, the input and the ending that the commands for curated memories share."""

from collections.abc import Iterable
from typing import Annotated, NoReturn

import typer

from cli import inputs, output, writing, written
from core import ids, strings, wording
from core.errors import BadInput
from core.workspace import workspace
from flows.corrections import replacing
from flows.corrections.writing import Written
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored
from teamctx.memories.model import CATEGORIES
from teamctx.named import Record

LARGEST_INPUT = 2**20  # bytes; the longest text fits in any encoding

Name = Annotated[str, typer.Argument(metavar="ID", help="Its id, 4 or more characters of either end, or its slug.")]
Title = Annotated[str | None, typer.Option("--title", metavar="TEXT", help="By default, the start of the text.")]
Category = Annotated[str | None, typer.Option("--category", metavar="NAME", help=f"{', '.join(CATEGORIES)}.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", metavar="A,B", help="Tags; may be repeated.")]
Cites = Annotated[
    list[str] | None,
    typer.Option("--cite", metavar="PATH", help="A file, FILE:10-20, a folder or a quoted glob; may be repeated."),
]
Rationale = Annotated[str | None, typer.Option("--rationale", metavar="TEXT", help="Why it was decided so.")]
Alternatives = Annotated[str | None, typer.Option("--alternatives", metavar="TEXT", help="What else was weighed.")]
File = Annotated[str | None, typer.Option("--file", metavar="PATH", help="Read the text from a file; `-` is stdin.")]
Replaces = Annotated[
    list[str] | None,
    typer.Option("--replaces", metavar="ID", help="An observation, memory or document that this makes untrue."),
]
BranchOnly = Annotated[
    bool, typer.Option("--branch-only", help="It is true only of this branch, until that is merged.")
]


def new_editor() -> Editor:
    return Editor(workspace.current(), writing.shell_agent(), session=writing.shell_session())


def open_memory(name: str, *, deleted: bool = False) -> tuple[Editor, Stored]:
    writer = new_editor()
    record = replacing.find(writer.here, name, deleted=deleted)
    if record.stored is None:
        short = ids.short(record.id)
        retracting = f"`ox memory retract {short}` takes it back, and " if record.observation else ""
        raise BadInput(
            f"{name} is {'an observation' if record.observation else 'a document'}, which is never changed.",
            f"{retracting}`ox memory replace {short} --by ID` puts a newer record in its place.",
        )
    return writer, record.stored


def split_commas(values: Iterable[str] | None) -> tuple[str, ...]:
    return tuple(strings.split_commas(*(values or ())))


def read_text(typed: str | None, file: str | None) -> str:
    """The text from the command line, else from the file, else from stdin."""
    if typed not in (None, "-") and file is not None:
        raise BadInput("The text was given twice.", "Leave out either the text or --file.")
    missing = BadInput("A memory needs some text.", 'Give it, as in `ox remember "We use UTC"`, or --file, or a pipe.')
    return inputs.read_text(typed, file, limit=LARGEST_INPUT, missing=missing)


def finish(
    writer: Editor,
    before: Stored | None,
    after: Stored,
    verb: str,
    as_json: bool,
    done: Written | None = None,
    sync: bool = False,
) -> NoReturn:
    """Reports the change and exits."""
    memory = after.memory
    changed = after is not before
    report: dict[str, object] = {"id": memory.id, "version": memory.heads[-1].id, "changed": changed}
    report |= {name: getattr(memory.now, name) for name in ("slug", "scope", "state")}
    before = before or after
    title = memory.now.heading or before.memory.now.heading
    # A move out of the team context writes to it too.
    kind = "team" if before.checkout.kind == "team" else after.checkout.kind
    line = f"{verb if changed else 'No change to'} {ids.short(memory.id)}: {title.strip()}"
    if memory.drafts:
        report["waits_for_review"] = True
        output.message("Teammates get this change once a person approves it: `ox suggestions review`.", "yellow")
    if done:
        report |= written.fields(done)
        line = "\n".join([line, *written.lines(done, writer.here.key)])
    raise typer.Exit(writing.finish(writer.here, kind, report, line, as_json, sync))


def finish_record(writer: Editor, before: Record, after: Record, changed: bool, verb: str, as_json: bool) -> NoReturn:
    """As `finish`, for an observation or a document too."""
    if after.stored:
        finish(writer, None if changed else before.stored, after.stored, verb, as_json)
    line = f"{verb if changed else 'No change to'} {ids.short(after.id)}: {wording.shortened(after.title, 80)}"
    report = {"id": after.id, "kind": after.kind, "changed": changed}
    raise typer.Exit(writing.finish(writer.here, "team", report, line, as_json))
