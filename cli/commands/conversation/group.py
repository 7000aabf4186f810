"""Read, import and correct the team's recorded discussions. `ox conv` is short for it.

Answers are JSON unless you add --text. With no command, it lists them.

Example: `ox conversation search paper rolls --text`
"""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

import typer

from cli import syncing
from cli.commands.conversation import writing
from cli.commands.conversation.envelope import Format, Group, Id, Text, respond
from cli.options import Limit, Since, Until
from core import json_values, wording
from core.json_values import Record
from core.workspace.workspace import Workspace
from teamctx.discussions import read
from teamctx.discussions.discussion import TRANSCRIPT
from teamctx.discussions.search import search as search_discussions

app = typer.Typer(cls=Group, help=__doc__)
Closed = Annotated[bool, typer.Option("--include-superseded", help="Rejected and superseded atoms too.")]
Topic = Annotated[str, typer.Argument(metavar="TP_ID", help="tp_…, or its last 8 digits.")]


def _one_line(line: str) -> str:
    return " ".join(line.split())


def _fetched(here: Workspace, name: str, *, transcript: bool = False) -> Workspace:
    """The project, once the discussion's files that are LFS pointers have been fetched."""
    folder = read.find(here, name).path("").rstrip("/")
    syncing.fetch_texts(here, here.checkout("team"), folder, () if transcript else [TRANSCRIPT])
    return here


def _heading(row: Record) -> str:
    counts = (wording.count(row["decision_count"], "decision"), wording.count(row["action_item_count"], "action item"))
    day = (row["recorded_at"] or "undated")[:10]
    return f"{row['recording_id']}  {day}  {_one_line(row['title'])} ({', '.join(counts)})"


def _atom_lines(data: Record) -> Iterator[str]:
    for atom in data["atoms"]:
        marks = (atom["kind"], atom["signal"], "closed" if atom["valid_to"] is not None else "")
        yield f"{atom['id']}  [{', '.join(filter(None, marks))}] {_one_line(atom['text'])}"
        if "quote" in atom:
            quote = atom["quote"]
            speaker = atom["source"].get("speaker", "someone")
            yield "    " + _one_line(f'cue {quote["cue_ref"]}, {speaker}: "{quote["text"]}"')


def _cue_line(cue: Record) -> str:
    time = (cue.get("start") or "").partition(".")[0]
    speaker = f"{cue['speaker']}:" if cue.get("speaker") else ""
    return _one_line(f"{time} {speaker} {cue['text']}")


@app.command("list")
def list_discussions(limit: Limit = 20, since: Since = "", form: Format = "json", text: Text = False) -> None:
    """List discussions, newest first.

    Example: `ox conversation list --since 30d --text`
    """
    respond(lambda here: read.listed(here, limit, since), lambda data: map(_heading, data["conversations"]), form, text)


@app.command()
def show(name: Id, closed: Closed = False, form: Format = "json", text: Text = False) -> None:
    """Show a discussion's summary and its current atoms.

    Example: `ox conversation show 5f0c9a1e --text`
    """

    def lines(data: Record) -> Iterator[str]:
        yield _heading(data)
        status = json_values.string(data, "episode", "status")
        rows = {"with": ", ".join(data["participants"]), "topics": ", ".join(data["topics"]), "status": status}
        yield from (f"{label}: {_one_line(value)}" for label, value in rows.items() if value)
        yield from (f"\n{part}" for part in (data["summary"], "\n".join(_atom_lines(data))) if part)

    respond(lambda here: read.show(_fetched(here, name), name, closed), lines, form, text)


@app.command()
def topics(name: Id, closed: Closed = False, form: Format = "json", text: Text = False) -> None:
    """List a discussion's topics.

    Example: `ox conversation topics 5f0c9a1e --text`
    """

    def lines(data: Record) -> Iterator[str]:
        for each in data["topics"]:
            yield f"{each['id']}  {_one_line(each['title'])} ({wording.count(each['atom_count'], 'atom')})"

    respond(lambda here: read.topics(_fetched(here, name), name, closed), lines, form, text)


@app.command()
def topic(name: Id, topic_id: Topic, closed: Closed = False, form: Format = "json", text: Text = False) -> None:
    """Show a topic's atoms, with their quotes.

    Example: `ox conversation topic 5f0c9a1e 77b2d04c --include-superseded`
    """

    def lines(data: Record) -> Iterator[str]:
        return filter(None, (data["topic"]["title"], data["topic"]["summary"], *_atom_lines(data)))

    respond(lambda here: read.topic(_fetched(here, name), name, topic_id, closed), lines, form, text)


@app.command()
def transcript(
    name: Id,
    cues: Annotated[str, typer.Option(metavar="N-M", help="These cues, counted from 1.")] = "",
    start: Annotated[str, typer.Option("--from", metavar="TIME", help="Such as 12:30 or 12m30s.")] = "",
    end: Annotated[str, typer.Option("--to", metavar="TIME", help="As --from.")] = "",
    full: Annotated[bool, typer.Option("--full", help="Every cue, not only the first 100.")] = False,
    form: Format = "json",
    text: Text = False,
) -> None:
    """Show what was said.

    Example: `ox conversation transcript 5f0c9a1e --cues 3-5 --text`
    """

    def lines(data: Record) -> Iterator[str]:
        return (f"[{cue['cue']}] {_cue_line(cue)}" for cue in data["cues"])

    respond(
        lambda here: read.transcript(_fetched(here, name, transcript=True), name, cues, start, end, full),
        lines,
        form,
        text,
    )


@app.command()
def search(
    query: Annotated[list[str], typer.Argument(metavar="WORDS", help="Each matches the start of a word.")],
    participant: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Who took part; repeatable.")] = None,
    speaker: Annotated[str, typer.Option(metavar="NAME", help="Only what this person said.")] = "",
    since: Since = "",
    until: Until = "",
    limit: Annotated[int, typer.Option(min=1, help="How many; at most 50.")] = 10,
    closed: Closed = False,
    form: Format = "json",
    text: Text = False,
) -> None:
    """Search titles, summaries, topics, atoms and transcripts.

    Example: `ox conversation search print queue --speaker ana --text`
    """

    def lines(data: Record) -> Iterator[str]:
        for row in data["results"]:
            yield _heading(row)
            for match in row["matches"]:
                place = f"cue {match['cue']}" if "cue" in match else match["in"]
                yield f"    {place}: {_cue_line(match)[:300]}"

    find = partial(search_discussions, participants=participant or (), speaker=speaker, since=since, until=until)
    respond(lambda here: find(here, " ".join(query), limit=limit, superseded=closed), lines, form, text)


app.add_typer(writing.app)
