"""`ox team`."""

from dataclasses import asdict
from typing import Annotated

import typer

from cli import output
from cli.options import Json, Limit
from core import clock, ids, wording
from core.workspace import team_settings, workspace
from core.workspace.workspace import Workspace
from flows.lead import members, own_heartbeat
from flows.lead.members import Member, Usage

_Heartbeat = Annotated[bool, typer.Option("--heartbeat", help="Print exactly what this machine sends.")]


def team(heartbeat: _Heartbeat = False, limit: Limit = 10, as_json: Json = False) -> None:
    """List the team's members, with their last write and, from heartbeats, how their syncs are going.

    It shows what the last sync brought, and uses no network.

    Example: `ox team`
    """
    here = workspace.current()
    if heartbeat:
        _show_own_heartbeat(here)
        return
    found = members.of(here)
    usage = members.usage(here, found, limit)
    if as_json:
        output.document({"members": [_as_json(each) for each in found.members], "usage": usage and asdict(usage)})
    else:
        width = min(max((len(each.name) for each in found.members), default=0), 30)
        for member in found.members:
            _show(member, width)
        if usage:
            _show_usage(usage)
        _explain(here, found)
    if found.unreadable:
        output.message(f"A heartbeat is too large or cannot be read: {wording.some(found.unreadable)}.", "yellow")


def _show_own_heartbeat(here: Workspace) -> None:
    output.raw(own_heartbeat.current(here).encoded())
    if own_heartbeat.level(here) == "off":
        output.message("Heartbeats are off on this machine, so nothing is sent. This is what `health` would send.")


def _as_json(member: Member) -> dict[str, object]:
    machines = [{name: value for name, value in asdict(each).items() if name != "usage"} for each in member.machines]
    fields = {name: getattr(member, name) for name in ("name", "last_write", "last_sync", "problems")}
    return fields | {"machines": machines}


def _show(member: Member, width: int) -> None:
    wrote = f"wrote {clock.ago(member.last_write)}" if member.last_write else "has not written"
    lead_in = f"{member.name.ljust(width)}  {wrote.ljust(22)}"
    if not member.machines:
        output.result(lead_in.rstrip())
    for beat in member.machines:
        synced = f"synced {clock.ago(beat.last_sync)}" if beat.last_sync else "never synced"
        unpushed = f", {wording.count(beat.unpushed, 'change')} not pushed" if beat.problems and beat.unpushed else ""
        output.result(f"{lead_in}{synced}, ox {beat.version}{unpushed}", "red" if beat.problems else "")
        for problem in beat.problems:
            output.result(f"{'':{width}}  {problem.text} (machine {beat.machine}, as of {clock.ago(beat.at)})")
        lead_in = " " * len(lead_in)


def _show_usage(usage: Usage) -> None:
    machines = wording.count(usage.machines, "machine")
    output.result(f"\nGiven to agents: {wording.count(usage.given_count, 'memory', 'memories')}, on {machines}", "bold")
    for each in usage.given:
        output.result(output.one_line(f"  {ids.short(each.id)}  {each.count:>6,}x  {each.title}"))
    output.result(f"Never given: {usage.never_count:,}", "bold")
    for each in usage.never:
        output.result(output.one_line(f"  {ids.short(each.id)}  {each.title}"))


def _explain(here: Workspace, found: members.Team) -> None:
    if not found.members:
        output.message("Nobody has written yet.")
    elif team_settings.of(here.checkout("team")).values.get("team.heartbeat", "off") == "off":
        output.message("To see whose sync is stuck: `ox config set --team team.heartbeat health`.")
    elif not all(each.machines for each in found.members):
        output.message("A member with no sync shown has an older ox, has opted out, or cannot push a heartbeat.")
    refusal = own_heartbeat.last_error(here)
    if refusal:
        output.message(f"This machine's heartbeat was not sent: {refusal}", "yellow")
