"""Tell teammates' running agents what you are working on.

`ox murmur TEXT` is short for `ox murmur send TEXT`, whose help lists the flags.

Example: `ox murmur "Reworking the print worker" --files src/worker.py --importance critical`
"""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from cli import output, writing
from cli.options import Files, Json, Limit, Since, Until
from core import clock
from core.errors import BadInput
from core.workspace import workspace
from ledger.murmurs import lookup
from ledger.murmurs.send import compose, publish


class _SendsByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args[:2] == ["--json", "list"]:
            args = ["list", "--json", *args[2:]]
        known = not args or args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if known else ["send", *args])


app = typer.Typer(cls=_SendsByDefault, no_args_is_help=True, help=__doc__)
Sender = Annotated[str, typer.Option("--agent-id", metavar="ID", envvar="SAGEOX_AGENT_ID", help="The sending agent.")]


@app.command()
def send(
    text: Annotated[list[str] | None, typer.Argument(metavar="TEXT|JSON", help="At most 500 bytes.")] = None,
    topic: Annotated[str, typer.Option(metavar="WORD", help="What it is about; `general` by default.")] = "",
    importance: Annotated[str, typer.Option(metavar="LEVEL", help="critical, normal (the default) or ambient.")] = "",
    scope: Annotated[str, typer.Option(metavar="project|team", help="For this project, or all the team's.")] = "ledger",
    files: Files = None,
    agent: Sender = "",
    as_json: Json = False,
) -> None:
    """Publish a short note on work in progress.

    Example: `ox murmur "Renaming the queue tables" --topic schema --files db/`
    """
    said = " ".join(text or ())
    if said in ("list", "pause", "resume"):
        raise BadInput(f"`{said}` looks like a command, so it was not published.", "To list: `ox murmur list [FLAGS]`.")
    here = workspace.current()
    note = compose(here, said, topic=topic, importance=importance, scope=scope, files=files or (), agent=agent)
    publish(here, note, sync=not writing.always_syncs())
    raise typer.Exit(writing.finish(here, note.scope, note.fields(), f"Murmur published: {note.id}", as_json))


@app.command("list")
def list_murmurs(
    about: Annotated[str, typer.Argument(metavar="[TOPIC]", help="As --topic.", show_default=False)] = "",
    limit: Limit = 10,
    since: Since = "12h",
    until: Until = "",
    topic: Annotated[str, typer.Option(metavar="WORD", help="Only this topic.")] = "",
    scope: Annotated[str, typer.Option(metavar="project|team", help="Only this scope.")] = "",
    agent: Annotated[str, typer.Option("--agent-id", metavar="ID", help="Only this agent's.")] = "",
    as_json: Json = False,
) -> None:
    """List recent murmurs, newest first.

    Example: `ox murmur list schema --since 2d`
    """
    here = workspace.current()
    found = lookup.listed(here, since=since, until=until, topic=topic or about, scope=scope, agent=agent, limit=limit)
    if as_json:
        output.document({"murmurs": [each.fields() for each in found], "total": found.total})
        return
    for each in found:
        marks = [mark for mark in (each.topic, each.importance, each.scope) if mark not in ("normal", "ledger")]
        files = f" ({', '.join(each.files)})" if each.files else ""
        line = f"{clock.ago(each.time)}, {each.author or each.agent or 'someone'} [{', '.join(marks)}]: {each.text}"
        output.result(" ".join((line + files).split()), "yellow" if each.importance == "critical" else "")
    if not found:
        output.message(f"No murmurs since {since}. --since looks further back.")
    elif len(found) < found.total:
        output.message(f"{found.total - len(found):,} more: --limit 0 shows them all.")
