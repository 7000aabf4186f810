"""`ox memory retract`, and `ox memory restore --session`."""

import shlex
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from cli import output, writing
from cli.commands.memory.distillation import DryRun, Reason, show_fact
from cli.commands.memory.options import new_editor
from cli.options import Json
from core import dates, wording
from core.errors import BadInput
from core.ids import short
from flows.corrections import choosing, retraction
from flows.corrections.retraction import Plan
from teamctx.memories import lookup
from teamctx.memories.editor import Editor


def retract(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Observations' ids.")] = None,
    session: Annotated[
        str, typer.Option(metavar="ID", help="All that a session wrote; a start of its id will do.")
    ] = "",
    author: Annotated[str, typer.Option(metavar="NAME", help="With --since: all that they recorded.")] = "",
    since: Annotated[str, typer.Option(metavar="TIME", help="A date, or an age such as 1d.")] = "",
    until: Annotated[str, typer.Option(metavar="TIME", help="As --since; the default is now.")] = "",
    reason: Reason = "",
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Take back observations, or all that a session wrote. What they replaced comes back, and their files stay.

    Example: `ox memory retract --session 5e1f02c4 --dry-run`
    """
    writer = new_editor()
    here = writer.here
    if session and not (ids or author or since or until):
        plan = retraction.of_session(here, session)
        if not (plan.retracted or plan.memories or plan.restored or plan.left):
            raise BadInput("That session has nothing to retract.", "`ox memory show ID` names a record's session.")
    elif session:
        raise BadInput("Say what to retract.", "Give --session ID by itself.")
    else:
        start = dates.bound(since, "--since") if since else ""
        end = dates.bound(until, "--until", end=True) if until else ""
        try:
            facts = choosing.by_id_or_author(here, ids or (), author, start, end)
        except BadInput:
            _refuse_memories(writer, ids or ())
            raise
        plan = retraction.of_facts(here, facts)
    if not dry_run:
        retraction.apply(writer, plan, reason)
    if not as_json:
        _list(plan)
    line = f"{'Would retract' if dry_run else 'Retracted'} {wording.count(len(plan.facts), 'observation')}"
    if session and plan.memories:
        line += f" and the session's part in {wording.count(len(plan.memories), 'memory', 'memories')}"
    if plan.memories and writer.needs_review:
        output.message("Teammates keep those memories as they are, until a person approves the changes.", "yellow")
    if not dry_run and (session or plan.facts):
        undone = f"--session {shlex.quote(session)}" if session else short(plan.facts[0].id)
        line += f"\nTo undo {'it' if session or len(plan.facts) == 1 else 'one'}: ox memory restore {undone}"
    report = {"retracted": len(plan.facts), "ids": [each.id for each in plan.facts], **_report(plan)}
    raise typer.Exit(writing.finish(here, "personal" if dry_run else "team", report, line, as_json))


def _refuse_memories(writer: Editor, names: Sequence[str]) -> None:
    for name in names:
        try:
            memory = lookup.find(writer.here, name).memory
        except BadInput:
            continue
        raise BadInput(f"{name} is a curated memory.", f"To hide it from agents: ox memory retire {short(memory.id)}")


def undo(writer: Editor, session: str, as_json: bool) -> NoReturn:
    plan = retraction.of_session(writer.here, session, undo=True)
    if not (plan.memories or plan.restored):
        raise BadInput("Nothing of that session is retracted.", "To bring back one record: ox memory restore ID")
    retraction.apply(writer, plan)
    if not as_json:
        _list(plan)
    line = f"Restored {wording.count(len(plan.restored) + len(plan.memories), 'record')}"
    raise typer.Exit(writing.finish(writer.here, "team", _report(plan), line, as_json))


def _report(plan: Plan) -> dict[str, object]:
    return {
        "memories": [stored.memory.id for stored, _ in plan.memories],
        "documents": plan.documents,
        "restored": plan.restored,
        "left": [each.memory.id for each in plan.left],
    }


def _list(plan: Plan) -> None:
    for fact in plan.facts:
        show_fact(fact)
    for stored, changes in plan.memories:
        what = f"now {changes['state']}" if "state" in changes else f"back to its earlier {', '.join(changes)}"
        what += ", in a draft" if stored.memory.drafts else ""
        output.result(f"  {output.one_line(stored.memory.now.heading)}")
        output.result(f"    memory {short(stored.memory.id)}: {what}", "dim")
    for name in plan.documents:
        output.result(f"  the document {name}")
    for name in plan.restored:
        output.result(f"  {short(name)} is current again")
    for stored in plan.left:
        memory = stored.memory
        output.message(
            f"Memory {short(memory.id)} stays, as someone has changed it since: {memory.now.heading}", "yellow"
        )
