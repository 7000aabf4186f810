"""`ox status`."""

from typing import Annotated

import typer

from cli import output, syncing
from cli.options import Everything, Json
from core import clock, wording
from core.workspace import workspace
from flows.suggestions import storage
from flows.sync import health
from flows.sync.health import Health

_MOST_LINES = 10


def status(
    everything: Everything = False,
    check: Annotated[bool, typer.Option("--check", help="Exit 3 while anything needs a person.")] = False,
    as_json: Json = False,
) -> None:
    """Show how each repository stands, without using the network.

    Example: `ox status --check`
    """
    repositories = workspace.repositories(everything)
    states = [health.for_projects(checkout, users) for checkout, users in repositories]
    if as_json:
        output.document(document(states, everything))
    else:
        for state, (_, users) in zip(states, repositories, strict=True):
            _show(state, ", ".join(each.key for each in users) if everything else "")
        waiting = _count_suggestions(everything)
        if waiting:
            command = "ox suggestions review --all" if everything else "ox suggestions review"
            output.result(f"{wording.count(waiting, 'suggestion')} to review: run `{command}`", "yellow")
    if not repositories:
        output.message("No project on this machine is bound yet. Run `ox init` in one.")
    elif not everything:
        _, users = repositories[0]
        here = users[0]
        syncing.announce_heartbeats(here)
        if not here.binding.team:
            output.message(here.notice or "To share this project's memory, run `ox init --team URL`.")
    raise typer.Exit(3 if check and any(state.needs_person for state in states) else 0)


def document(states: list[Health], everything: bool = False) -> dict[str, object]:
    return {"repos": [_as_json(state) for state in states], "suggestions": _count_suggestions(everything)}


def _count_suggestions(everything: bool) -> int:
    projects = storage.projects() if everything else [workspace.current()]
    return sum(len(storage.names(here)) for here in projects)


def _as_json(state: Health) -> dict[str, object]:
    checkout = state.checkout
    return {
        "kind": checkout.kind,
        "path": str(checkout.path),
        "remote": str(checkout.remote) if checkout.remote else None,
        "branch": checkout.branch,
        "ahead": state.ahead,
        "behind": state.behind,
        "waiting": state.waiting,
        "edited": state.edited,
        "conflicts": len(state.conflicts),
        "oldest_conflict": min((each.since for each in state.conflicts), default=None),
        "last_sync": state.sync.last_sync,
        "last_error": state.sync.error,
        "problems": [problem.message for problem in state.problems],
    }


def _show(state: Health, projects: str) -> None:
    checkout = state.checkout
    output.result(f"{checkout.kind:<7} {checkout.remote or 'on this machine only'}", "bold")
    facts = []
    if checkout.remote:
        facts.append(f"{state.ahead} ahead, {state.behind} behind")
        facts.append(f"synced {clock.ago(state.sync.last_sync)}" if state.sync.last_sync else "never synced")
    if state.waiting:
        facts.append(f"{wording.count(state.waiting, 'write')} waiting")
    if state.edited:
        facts.append(f"{wording.count(state.edited, 'file')} edited by hand")
    place = str(checkout.path) if checkout.exists else "nothing here yet"
    for line in filter(None, (projects, ", ".join(facts), place)):
        output.result(f"        {line}")
    for conflict in state.conflicts[:_MOST_LINES]:
        how = "parked" if conflict.parked else "stopped the sync"
        output.result(f"        conflict in {conflict.path}, {how} {clock.ago(conflict.since)}", "yellow")
    if state.conflicts:
        output.result(f"        {wording.count(len(state.conflicts), 'conflict')} to decide: run `ox conflicts list`")
    for problem in state.problems[:_MOST_LINES]:
        output.result(f"        {problem.message}", "red" if problem.needs_person else "dim")
    if len(state.problems) > _MOST_LINES:
        output.result(f"        and {len(state.problems) - _MOST_LINES:,} more: run `ox doctor`")
