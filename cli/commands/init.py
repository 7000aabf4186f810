"""`ox init`."""

import re
import shlex
from pathlib import Path
from typing import Annotated

import typer

from cli import output, syncing
from cli.commands import status
from cli.options import Json, Yes
from core import wording
from core.workspace import cache, project
from flows.setup import init as setup
from flows.sync import health
from recall import project_docs

_DOCS = {"decision": "decision record", "rule": "rules file", "guide": "other page"}


def init(
    team: Annotated[str | None, typer.Option(metavar="URL", help="The team context: a git URL, or URL#branch.")] = None,
    ledger: Annotated[
        str | None, typer.Option(metavar="URL", help="This project's ledger: a git URL, or URL#branch.")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
    move: Annotated[
        bool, typer.Option("--move", help="Take the history and the unpushed records to that URL.")
    ] = False,
) -> None:
    """Bind this project to a team context and a ledger.

    With no URL it follows the project's `.ox.toml`, or keeps everything on this machine.

    Example: `ox init --team git@example.com:acme/memory.git`
    """
    with output.showing_progress():
        bound = setup.bind(team, ledger, syncing.mode(), lambda question: yes or output.confirm(question), move)
    here = bound.here
    say = output.message if as_json else output.result
    say(f"Bound {here.key}")
    for checkout in here.checkouts():
        say(f"  {checkout.kind:<7} {checkout.remote or 'on this machine only'}")
        carried = bound.carried[checkout.kind]
        if carried:
            say(f"          Carried {wording.count(carried, 'record')} over to {checkout.remote or checkout.path}")
    for report in bound.moves:
        say(f"Moved the {report.checkout.kind} repository. Commit {project.FILE}, and teammates are told what to do.")
        syncing.warn(report)
    for warning in bound.left_behind:
        output.message(f"warning: {warning} To push them, bind to that URL again and sync.", "yellow")
    for warning in bound.not_moved:
        output.message(f"warning: {warning}", "yellow")
    if here.binding.team and not here.binding.ledger:
        say("The ledger (sessions, plans and murmurs) stays on this machine.")
        say(f"To share it without a second repository: ox init --ledger {shlex.quote(str(setup.ledger_branch(here)))}")
    counts, heading = project_docs.found(cache.of_workspace(here))
    steps = _next_steps(bound)
    if counts:
        files = " and ".join(wording.count(counts[kind], noun) for kind, noun in _DOCS.items() if kind in counts)
        say(f"Found {files}. Agents and searches get them from where they are, and nothing of them is pushed.")
        words = " ".join(re.findall(r"[^\W\d_][\w-]*", heading)[:5])
        steps = [(f'ox query "{words}"', "search them"), *steps] if words else steps
    say("Next:")
    for command, purpose in steps:
        say(f"  {command:<24} {purpose}")
    if as_json:
        output.document(status.document([health.of(checkout) for checkout in here.checkouts()]))


def _has_an_agent(root: Path) -> bool:
    """As when a teammate has committed the hooks."""
    from cli.agents import table, wiring

    return any(wiring.status(agent, root).installed for agent in table.every())


def _next_steps(bound: setup.Bound) -> list[tuple[str, str]]:
    shared = bool(bound.here.binding.team or bound.here.binding.ledger)
    steps = []
    if shared and bound.wrote_file:
        steps.append((f"git add {project.FILE}", "commit it, and a teammate needs only `ox init`"))
    if not _has_an_agent(bound.here.root):
        steps.append(("ox agent install", "let your coding agents read and write it"))
    steps.append(('ox memory put "…"', "record something"))
    if shared:
        steps.append(("ox sync", "exchange records with the team"))
        steps.append(("ox timer install", "do that every five minutes"))
    else:
        steps.append(("ox init --team URL", "share with a team, whenever you like"))
    return steps
