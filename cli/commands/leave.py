"""`ox leave`."""

from typing import Annotated

import typer

from cli import output, syncing
from cli.options import Json, Yes
from core import wording
from core.errors import BadInput
from core.workspace.workspace import Workspace
from flows.setup import init as setup
from flows.setup import purge as purging

_Purge = Annotated[bool, typer.Option("--purge", help="Push, then remove this machine's checkouts, caches and state.")]


def leave(as_json: Json = False, purge: _Purge = False, yes: Yes = False) -> None:
    """Unbind this project on this machine. No record is deleted.

    Example: `ox leave --purge`
    """
    if purge:
        _purge(yes, as_json)
        return
    left, warnings = setup.leave() or (None, [])
    if as_json:
        output.document({"left": left.key if left else None, "warnings": warnings})
    elif left:
        output.result(f"Left {left.key}. New records stay on this machine until you run `ox init` again.")
    else:
        output.result("This project is not bound.")
    for warning in warnings:
        output.message(f"warning: {warning}", "yellow")
    if warnings:
        output.message("To push them: `ox init`, `ox sync`, then `ox leave` again.")


def _purge(yes: bool, as_json: bool) -> None:
    plan = purging.plan()
    if plan is None:
        if as_json:
            output.document({"left": None, "warnings": [], "removed": [], "remaining": []})
        else:
            output.result("This project is not bound, and this machine has nothing of it.")
        return
    removed = [str(each) for each in plan.folders()]
    for line in _preview(plan):
        output.message(line)
    if not (yes or output.confirm("Go ahead?")):
        raise BadInput(
            "Nothing was changed.", "" if output.has_terminal() else "There is no terminal to ask in. Add --yes."
        )
    with output.showing_progress():
        warnings = purging.carry_out(plan, syncing.mode())
    remaining = _remaining(plan.here)
    if as_json:
        output.document({"left": plan.here.key, "warnings": warnings, "removed": removed, "remaining": remaining})
    else:
        output.result(f"Left {plan.here.key}, and removed it from this machine.")
        for line in remaining:
            output.result(line)
    for warning in warnings:
        output.message(f"warning: {warning}", "yellow")


def _preview(plan: purging.Purge) -> list[str]:
    lines = [
        f"Push    {wording.count(len(files), 'file')} to {each.remote}: {wording.some(files, 10)}"
        for each, files in plan.to_push()
    ]
    private = {each.path for each in plan.local if each.kind == "local"}
    lines += [
        f"Remove  {path}" + (" (sessions that were never shared)" if path in private else "") for path in plan.folders()
    ]
    if plan.removes_heartbeat:
        lines.append("Remove  this machine's heartbeat, from the team's remote")
    lines += [f"Keep    {each.path}, which another project uses" for each in plan.shared]
    personal = plan.here.checkout("personal")
    return [*lines, f"Keep    {personal.path}, your personal memories"] if personal.exists else lines


def _remaining(here: Workspace) -> list[str]:
    from cli.agents import table, wiring
    from flows.timer import control

    installed = [
        each for agent in table.every() for each in wiring.scopes(agent, here.root) if each.state()[0] != "absent"
    ]
    lines = [
        f"The {each.scope} hooks for {each.agent.name} remain. To remove them: ox agent uninstall {each.agent.name}"
        + (" --user" if each.scope == "user" else "")
        for each in installed
    ]
    if control.status().installed:
        lines.append("The timer remains. To remove it: ox timer remove")
    return lines or ["No hook and no timer remains."]
