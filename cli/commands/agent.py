"""`ox agent`: connects coding agents to the memory."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from cli import hooks, output
from cli.agents import table, wiring
from cli.agents.agent import Agent
from cli.agents.wiring import Wiring
from cli.fast import prime as priming
from cli.mcp.names import READS
from cli.options import Json
from core import log, programs, settings
from core.errors import BadInput, OxError
from core.workspace import workspace

app = typer.Typer(no_args_is_help=True, help="Connect coding agents to the memory.\n\nExample: `ox agent install`")

Names = Annotated[
    list[str] | None, typer.Argument(metavar="[NAME]...", help=f"{', '.join(table.NAMES)}.", show_default=False)
]
User = Annotated[bool, typer.Option("--user", help="Your own settings, for every project, and not this project's.")]
Approve = Annotated[
    bool | None,
    typer.Option("--approve/--no-approve", help="Let the tools that only read run without asking.", show_default=False),
]
AgentName = Annotated[str, typer.Option("--agent", metavar="NAME", help="Whose protocol to speak.")]

_RECORDING = {
    "off": "Session recording is off. To keep a digest of each session on this machine, run "
    "`ox config set sessions.record local --project`; with `shared`, digests go to the ledger, for the team.",
    "local": "Session recording is `local`: digests stay on this machine.",
    "shared": "Session recording is `shared`: digests go to the ledger, for the team.",
}
_APPROVAL = {
    True: "ox's read tools are pre-approved (`--no-approve` undoes that), and its write tools are not.",
    False: "None of ox's tools is pre-approved.",
}
_OUTCOMES = {  # by whether it was adding, and whether anything changed
    (True, True): "installed",
    (True, False): "already installed",
    (False, True): "removed",
    (False, False): "not installed",
}


@app.command()
def install(names: Names = None, user: User = False, approve: Approve = None, as_json: Json = False) -> None:
    """Add ox's hooks, tools and /remember to the agents that you name, or to those in use here. Your settings are kept.

    Example: `ox agent install codex`
    """
    here = workspace.current()
    agents = _named(names) or [each for each in table.every() if wiring.in_use(each, here.root)]
    if not agents:
        hint = f"Name yours, as in `ox agent install claude`. ox knows {', '.join(table.NAMES)}."
        raise BadInput("No coding agent was found on PATH, in your home folder or in this project.", hint)
    root = None if user else here.root
    answers = dict.fromkeys(agents, approve)
    if approve is None and (new := [each for each in agents if Wiring(each, root).approved() is None]):
        question = f"Let agents run {', '.join(READS)} without asking? Tools that write will still ask."
        answers |= dict.fromkeys(new, not output.has_terminal() or typer.confirm(question, default=True, err=True))
    rows, status = _change(agents, root, lambda each: each.install(answers[each.agent]), True, as_json)
    recording, warnings = settings.text("sessions.record", here.key), [] if programs.find("ox") else [wiring.OFF_PATH]
    for agent in agents:
        if [each.state()[0] for each in wiring.scopes(agent, here.root)] == ["installed"] * 2:
            twice = f"{agent.title} has the hooks in both the project's settings and yours, and may run them twice."
            warnings.append(f"{twice} `ox agent uninstall {agent.name} --user` removes yours.")
    if as_json:
        output.document({"agents": rows, "recording": recording, "warnings": warnings})
    elif any(not row["error"] for row in rows):
        if not user and any(row["changed"] for row in rows):
            output.result("Commit these files to connect your teammates' agents too. Without ox they do no harm.")
        output.result(_RECORDING[recording])
    for warning in warnings:
        output.message(f"warning: {warning}", "yellow")
    raise typer.Exit(status)


@app.command()
def uninstall(names: Names = None, user: User = False, as_json: Json = False) -> None:
    """Remove ox's entries, and nothing else, from the agents that you name or from all. The memory stays.

    Example: `ox agent uninstall gemini`
    """
    root = workspace.current().root
    agents = _named(names) or table.every()
    rows, status = _change(agents, None if user else root, Wiring.uninstall, False, as_json)
    if as_json:
        output.document({"agents": rows})
    for other in (Wiring(agent, root if user else None) for agent in agents):
        if other.state()[0] != "absent":
            command = other.command.replace("install", "uninstall")
            output.message(f"{other.agent.title} still has hooks in the {other.scope}'s settings: `{command}`.")
    raise typer.Exit(status)


def _named(names: list[str] | None) -> list[Agent]:
    return list(dict.fromkeys(map(table.named, names or ())))


def _change(
    agents: list[Agent], root: Path | None, change: Callable[[Wiring], list[Path]], adding: bool, quiet: bool
) -> tuple[list[dict[str, object]], int]:
    """One agent's broken file does not hold up the others. Returns a row for each, and the exit status."""
    rows: list[dict[str, object]] = []
    status = 0
    for each in (Wiring(agent, root) for agent in agents):
        changed, failure, steps = list[str](), None, each.trust if adding else []
        try:
            changed = [str(path) for path in change(each)]
        except OxError as error:
            failure, status = str(error), max(status, error.exit_status)
            output.message(f"error: {error.message}", "red")
            output.message(f"hint: {error.hint}")
        if not (quiet or failure):
            files = ", ".join(os.path.relpath(path, root) if root else path for path in changed)
            output.result(f"{each.agent.title}: {_OUTCOMES[adding, bool(changed)]}{files and f' ({files})'}")
            if adding:
                output.result(f"  {_APPROVAL[bool(each.approved())]}")
            for step in steps:
                output.result(f"  next: {step}", "yellow")
        rows.append(
            {"name": each.agent.name, "scope": each.scope, "changed": changed, "trust": steps, "error": failure}
        )
    return rows, status


@app.command()
def status(as_json: Json = False) -> None:
    """Show which agents are in use, which have ox's hooks and tools, and what keeps those from running.

    Example: `ox agent status --json`
    """
    here, rows = workspace.current(), []
    for agent in table.every():
        states = {each.scope: each.state() for each in wiring.scopes(agent, here.root)}
        present = {scope: state for scope, (state, _) in states.items() if state != "absent"}
        problems = [problem for _, found in states.values() for problem in found]
        used, installed = wiring.in_use(agent, here.root), "installed" in present.values()
        approved = any(each.approved() for each in wiring.scopes(agent, here.root))
        row = {"name": agent.name, "in_use": used, "installed": installed, "scopes": present, "problems": problems}
        rows.append({**row, "approved": approved})
        if not as_json:
            summary = ", ".join(f"{state} for the {scope}" for scope, state in present.items())
            missing = f"not installed; run `{Wiring(agent, here.root).command}`" if used else "not found"
            output.result(f"{agent.title}: {summary or missing}{', read tools pre-approved' * approved}")
            for problem in problems:
                output.result(f"  problem: {problem}", "yellow")
    recording, program = settings.text("sessions.record", here.key), programs.find("ox")
    failures = log.tail(hooks.LOG, 3)
    if as_json:
        return output.document({"agents": rows, "recording": recording, "ox": program, "recent_failures": failures})
    output.result(_RECORDING[recording])
    if not program:
        output.result(f"problem: {wiring.OFF_PATH}", "yellow")
    if failures:
        output.result("\n  ".join((f"The hooks' last failures, from {log.path(hooks.LOG)}:", *failures)), "dim")
    return None


@app.command()
def prime(
    explain: Annotated[bool, typer.Option("--explain", help="Also say why each memory is shown or left out.")] = False,
    as_json: Json = False,
) -> None:
    """Print what an agent is told at the start of a session.

    Example: `ox agent prime`
    """
    raise typer.Exit(priming.run(as_json, explain))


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
