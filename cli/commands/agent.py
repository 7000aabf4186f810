"""`ox agent`: connects coding agents to the memory."""

import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli import hooks, output
from cli.agents import table, wiring
from cli.agents.agent import Agent
from cli.agents.wiring import Wiring
from cli.commands import agent_explain
from cli.fast import prime as prime_command
from cli.mcp.names import READS
from cli.options import Json
from core import log, programs, settings
from core.errors import BadInput, OxError
from core.workspace import workspace

app = typer.Typer(no_args_is_help=True, help="Connect coding agents to the memory.\n\nExample: `ox agent install`")

_KNOWN = ", ".join(table.NAMES)
Names = Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help=f"{_KNOWN}.", show_default=False)]
User = Annotated[bool, typer.Option("--user", help="Your own settings, for every project, and not this project's.")]
Approve = Annotated[
    bool | None,
    typer.Option("--approve/--no-approve", help="Let the tools that only read run without asking.", show_default=False),
]
AgentName = Annotated[str, typer.Option("--agent", metavar="NAME", help="The agent whose protocol to use.")]

_RECORDING = {
    "off": "Session recording is off. To keep a digest of each session on this machine, run "
    "`ox config set sessions.record local --project`; with `shared`, digests go to the ledger, for the team.",
    "local": "Session recording is `local`: digests stay on this machine.",
    "shared": "Session recording is `shared`: digests go to the ledger, for the team.",
}


@app.command()
def install(names: Names = None, user: User = False, approve: Approve = None, as_json: Json = False) -> None:
    """Add ox's hooks, tools and /remember to the agents that you name, or to those in use here. Your settings are kept.

    Example: `ox agent install codex`
    """
    here = workspace.current()
    agents = _agents_named(names) or [each for each in table.every() if wiring.in_use(each, here.root)]
    if not agents:
        hint = f"Name yours, as in `ox agent install claude`. ox knows {_KNOWN}."
        raise BadInput("No coding agent was found on PATH, in your home folder or in this project.", hint)
    targets = [Wiring(agent, None if user else here.root) for agent in agents]
    answers = _ask_approval(targets) if approve is None else dict.fromkeys(targets, approve)
    rows, status = _change_each(targets, lambda each: each.install(answers.get(each)), installing=True, quiet=as_json)
    recording = settings.text("sessions.record", here.key)
    warnings = wiring.install_warnings(agents, here.root)
    if as_json:
        output.document({"agents": rows, "recording": recording, "warnings": warnings})
    elif any(not row["error"] for row in rows):
        if not user and any(row["changed"] for row in rows):
            output.result("Commit these files to connect your teammates' agents too. Without ox they do no harm.")
        output.result(_RECORDING[recording])
    for warning in warnings:
        output.message(f"warning: {warning}", "yellow")
    raise typer.Exit(status)


def _ask_approval(targets: list[Wiring]) -> dict[Wiring, bool]:
    """Asks once, for the agents where nobody has chosen yet. With no terminal, the answer is yes."""
    undecided = [target for target in targets if target.approved() is None]
    if undecided and output.has_terminal():
        question = f"Let agents run {', '.join(READS)} without asking? Tools that write will still ask."
        return dict.fromkeys(undecided, typer.confirm(question, default=True, err=True))
    return dict.fromkeys(undecided, True)


@app.command()
def uninstall(names: Names = None, user: User = False, as_json: Json = False) -> None:
    """Remove ox's entries, and nothing else, from the agents that you name or from all. The memory stays.

    Example: `ox agent uninstall gemini`
    """
    root = workspace.current().root
    agents = _agents_named(names) or table.every()
    targets = [Wiring(agent, None if user else root) for agent in agents]
    rows, status = _change_each(targets, Wiring.uninstall, installing=False, quiet=as_json)
    if as_json:
        output.document({"agents": rows})
    for agent in agents:
        other = Wiring(agent, root if user else None)
        state, _ = other.state()
        if state != "absent":
            command = other.command.replace("install", "uninstall")
            output.message(f"{agent.title} still has hooks in the {other.scope}'s settings: `{command}`.")
    raise typer.Exit(status)


def _agents_named(names: list[str] | None) -> list[Agent]:
    return list(dict.fromkeys(map(table.named, names or ())))


def _change_each(
    targets: list[Wiring], change: Callable[[Wiring], list[Path]], *, installing: bool, quiet: bool
) -> tuple[list[dict[str, object]], int]:
    """Returns a row for each agent, and the exit status. One agent's broken file does not hold up the others."""
    rows: list[dict[str, object]] = []
    status = 0
    for target in targets:
        trust = target.trust if installing else []
        row = {"name": target.agent.name, "scope": target.scope, "changed": [], "trust": trust, "error": None}
        try:
            changed = change(target)
        except OxError as error:
            rows.append({**row, "error": str(error)})
            status = max(status, error.exit_status)
            output.message(f"error: {error.message}", "red")
            output.message(f"hint: {error.hint}")
            continue
        rows.append({**row, "changed": [str(path) for path in changed]})
        if not quiet:
            _show_change(target, changed, installing)
    return rows, status


def _show_change(target: Wiring, changed: list[Path], installing: bool) -> None:
    files = ", ".join(os.path.relpath(path, target.root) if target.root else str(path) for path in changed)
    if not installing:
        output.result(f"{target.agent.title}: " + (f"removed ({files})" if changed else "not installed"))
        return
    output.result(f"{target.agent.title}: " + (f"installed ({files})" if changed else "already installed"))
    if target.approved():
        output.result("  ox's read tools are pre-approved (`--no-approve` undoes that), and its write tools are not.")
    else:
        output.result("  None of ox's tools is pre-approved.")
    if target.agent.remark:
        output.result(f"  {target.agent.remark}")
    for step in target.trust:
        output.result(f"  next: {step}", "yellow")


@app.command()
def status(as_json: Json = False) -> None:
    """Show which agents are in use, which have ox's hooks and tools, and what keeps those from running.

    Example: `ox agent status --json`
    """
    here = workspace.current()
    statuses = {agent: wiring.status(agent, here.root) for agent in table.every()}
    recording = settings.text("sessions.record", here.key)
    program = programs.find("ox")
    failures = log.tail(hooks.LOG, 3)
    if as_json:
        rows = [asdict(each) for each in statuses.values()]
        output.document({"agents": rows, "recording": recording, "ox": program, "recent_failures": failures})
        return
    for agent, found in statuses.items():
        summary = ", ".join(f"{state} for the {scope}" for scope, state in found.scopes.items())
        missing = f"not installed; run `{Wiring(agent, here.root).command}`" if found.in_use else "not found"
        approved = ", read tools pre-approved" if found.approved else ""
        output.result(f"{agent.title}: {summary or missing}{approved}")
        for problem in found.problems:
            output.result(f"  problem: {problem}", "yellow")
    output.result(_RECORDING[recording])
    if not program:
        output.result(f"problem: {wiring.OFF_PATH}", "yellow")
    if failures:
        output.result("\n  ".join((f"The hooks' last failures, from {log.path(hooks.LOG)}:", *failures)), "dim")


@app.command()
def prime(
    explain: Annotated[bool, typer.Option("--explain", help="Also say why each memory is shown or left out.")] = False,
    as_json: Json = False,
    idempotent: Annotated[bool, typer.Option("--idempotent", help="Print nothing if this session has had it.")] = False,
) -> None:
    """Print what an agent is told at the start of a session.

    Example: `ox agent prime`
    """
    raise typer.Exit(prime_command.run(as_json, explain, idempotent))


app.command()(agent_explain.explain)


@app.command()
def hook(
    event: Annotated[str, typer.Argument(help="The agent's own name for the event.")], agent: AgentName = "claude"
) -> None:
    """Answer one of an agent's hooks, given its JSON on stdin. Always exits 0, and does nothing with OX_DISABLE=1.

    Example: `echo '{"prompt": "why did we choose Postgres?"}' | ox agent hook UserPromptSubmit`
    """
    hooks.run([event, "--agent", agent])


@app.command(hidden=True)
def capture(
    agent: AgentName,
    session: Annotated[str, typer.Option()],
    transcript: str = "",
    ended: Annotated[bool, typer.Option("--ended")] = False,
) -> None:
    """Store a session's digest. The stop and end hooks start this, detached.

    Example: `ox agent capture --agent claude --session ID --transcript FILE`
    """
    hooks.capture(table.named(agent), os.getcwd(), session, transcript, ended)
