"""`ox conversation`: the commands that write."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from cli import output
from cli.commands.conversation.envelope import Format, Id, Text, respond
from cli.commands.import_ import Date, Redact, Title
from core import wording
from core.json_values import Record
from core.workspace.workspace import Workspace
from teamctx.discussions import edit as editing
from teamctx.discussions.read import Answer

app = typer.Typer()
Force = Annotated[bool, typer.Option("--force", help="Ask again about the parts that are done.")]
Atom = Annotated[str, typer.Argument(metavar="AT_ID", help="at_…, or its last 8 digits.")]
_KIND = "decision, learning or action_item."
_SIGNAL = "high, medium or low."


def _change(job: Callable[[Workspace], Answer], verb: str, form: str, as_text: bool) -> None:
    """Runs a job that changes one atom, topic or discussion, and says whether it did."""

    def lines(data: Record) -> list[str]:
        return [f"{verb if data['changed'] else 'No change to'} {data.get('id', data['recording_id'])}"]

    respond(job, lines, form, as_text, writes=True)


@app.command("import")
def import_transcript(
    file: Annotated[str, typer.Argument(metavar="FILE", help="WebVTT, SRT or `Speaker: text` lines; 5 MB at most.")],
    title: Title = "",
    date: Date = "",
    redact: Redact = False,
    extract: Annotated[bool, typer.Option(help="Ask the model in distill.model, if one is set, for atoms.")] = True,
    form: Format = "json",
    text: Text = False,
) -> None:
    """Add a meeting's transcript to the team context.

    Example: `ox conversation import standup.vtt --title "Print queue" --date 2026-03-05`
    """

    def lines(data: Record) -> list[str]:
        verb = "Imported" if data["status"] == "imported" else "Already imported:"
        counts = f"{wording.count(data['cues'], 'cue')}, {wording.count(len(data['topics']), 'topic')}"
        return [f"{verb} {data['title']} as {data['recording_id']} ({counts})"]

    run = partial(editing.import_transcript, title=title, date=date, redact=redact, extracting=extract)
    respond(lambda here: run(here, file, progress=output.progress), lines, form, text, writes=True)


@app.command()
def extract(name: Id, force: Force = False, form: Format = "json", text: Text = False) -> None:
    """Ask the model in distill.model for topics and atoms, and keep those that the transcript bears out.

    Example: `ox conversation extract 5f0c9a1e`
    """

    def lines(data: Record) -> list[str]:
        return [f"Extracted {wording.count(data['atoms'], 'new atom')}"]

    respond(lambda here: editing.extract(here, name, force, output.progress), lines, form, text, writes=True)


@app.command()
def add(
    name: Id,
    statement: Annotated[str, typer.Argument(metavar="TEXT", help="What was decided, learnt or taken on.")],
    topic: Annotated[str, typer.Option(metavar="TP_ID|TITLE", help="A new title makes a new topic.")] = "",
    kind: Annotated[str, typer.Option(help=_KIND)] = "decision",
    signal: Annotated[str, typer.Option(help=_SIGNAL)] = "medium",
    cue: Annotated[int, typer.Option(metavar="N", help="The cue to quote.", show_default=False)] = 0,
    form: Format = "json",
    text: Text = False,
) -> None:
    """Add an atom.

    Example: `ox conversation add 5f0c9a1e "Buy wide rolls." --topic Paper --cue 3`
    """
    job = partial(editing.add, name=name, text=statement, topic=topic, kind=kind, signal=signal, cue=cue)
    _change(job, "Added", form, text)


@app.command()
def edit(
    name: Id,
    target: Annotated[str, typer.Argument(metavar="AT_ID|TP_ID", help="The atom or topic.")],
    statement: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="An atom's new text.")] = None,
    kind: Annotated[str | None, typer.Option(help=f"An atom's: {_KIND}")] = None,
    signal: Annotated[str | None, typer.Option(help=f"An atom's: {_SIGNAL}")] = None,
    title: Annotated[str | None, typer.Option(help="A topic's new title.")] = None,
    summary: Annotated[str | None, typer.Option(help="A topic's new summary.")] = None,
    form: Format = "json",
    text: Text = False,
) -> None:
    """Correct an atom or a topic.

    Example: `ox conversation edit 5f0c9a1e 0d41c6aa "Buy 80 mm rolls." --signal high`
    """
    values = {"text": statement, "kind": kind, "signal": signal, "title": title, "summary": summary}
    _change(lambda here: editing.edit(here, name, target, **values), "Edited", form, text)


@app.command()
def reject(name: Id, atom: Atom, form: Format = "json", text: Text = False) -> None:
    """Close an atom, so that it leaves recall. --include-superseded still shows it.

    Example: `ox conversation reject 5f0c9a1e 0d41c6aa`
    """
    _change(lambda here: editing.reject(here, name, atom), "Rejected", form, text)


@app.command()
def finalize(name: Id, form: Format = "json", text: Text = False) -> None:
    """Mark a draft's atoms as reviewed.

    Example: `ox conversation finalize 5f0c9a1e`
    """
    _change(lambda here: editing.finalize(here, name), "Finalized", form, text)
