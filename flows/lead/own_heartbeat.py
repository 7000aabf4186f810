"""Sends this machine's heartbeat after a sync: when its health has changed, and otherwise once a day."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from core import clock, durable, folders, log, settings, wording
from core.errors import OxError
from core.repo import blockers, history, pending, transport
from core.repo.checkout import BASE_REF, RESCUE_REFS, Checkout
from core.repo.git import Network
from core.settings import Value
from core.workspace import bindings, machine, team_settings, workspace
from core.workspace.workspace import Workspace
from flows.lead import heartbeat
from flows.lead.heartbeat import Heartbeat, Trouble
from flows.sync import notice, runner, state
from flows.sync.runner import Mode, Report
from merge import conflicts, outgoing

_DAY = 86400  # seconds
_LEVELS: list[Value] = ["off", "health", "usage"]
_TOLD = "heartbeat-told.json"
_MOST_COUNTED = 4000  # memories, which keeps a heartbeat below its limit
_SENT = {
    "health": "your name, ox's version, your last good sync, and what keeps a sync from going through",
    "usage": "your name, ox's version, your last good sync, what keeps a sync from going through, "
    "and how often agents were given each team memory",
}


def level(here: Workspace) -> str:
    """A job that is bound by its environment is a new machine each time, so it sends none."""
    if here.from_environment or not here.binding.team:
        return "off"
    of_team = team_settings.of(here.checkout("team")).values.get("team.heartbeat", "off")
    own = settings.read("team.heartbeat", here.key)
    # A person may send less than the team asks for, but never more.
    return str(of_team if own.source == "default" else min(of_team, own.value, key=_LEVELS.index))


def machine_id(here: Workspace) -> str:
    """Another for each team, so that two teams on one remote keep apart."""
    return history.blob_id(f"{machine.identifier()} {here.checkout('team').path.name}".encode())[:16]


def _state_file(here: Workspace) -> Path:
    return here.checkout("team").own / "heartbeat.json"


def _projects_of_the_team(here: Workspace) -> list[Workspace]:
    """The heartbeat is the same whichever of them is being synced."""
    team = here.checkout("team").path
    others = (each for each in bindings.read() if each.home != here.binding.home)
    return [
        here,
        *(
            workspace.of_binding(each)
            for each in others
            if workspace.checkout_of("team", each.team, each.home).path == team
        ),
    ]


def _level_of_all(projects: Sequence[Workspace]) -> str:
    """Opting out in one project holds for the team."""
    return min(map(level, projects), key=_LEVELS.index)


def after_sync(report: Report, here: Workspace, mode: Mode) -> None:
    """`report` is the team context's. Nothing that goes wrong here fails the sync."""
    result = report.result
    if result.skipped or runner.is_outage(result.error) or not (report.checkout.remote and report.checkout.exists):
        return
    try:
        _beat(here, mode.network(here.key))
    except (OxError, OSError) as error:
        log.append("sync", [f"team {report.checkout.remote}: no heartbeat was sent: {error}"])


def _beat(here: Workspace, network: Network) -> None:
    last = durable.read_state(_state_file(here))
    if level(here) == "off" and not last.get("health"):
        return
    projects = _projects_of_the_team(here)
    wanted = _level_of_all(projects)
    # Times and a host's own words change from try to try, so they are no change of health.
    kinds = sorted(each.kind for each in _troubles(projects))
    health = [] if wanted == "off" else [wanted, machine.version(), *kinds]
    is_due = not 0 < last.get("due", 0) - time.time() <= _DAY
    if health == last.get("health", []) and not (is_due and health):
        return
    if health and wanted not in (*last.get("health", [])[:1], _level_told(here)):
        (here.checkout("team").own / notice.HEARTBEAT_NEWS).touch()
    sent = {"health": health, "due": time.time() + _DAY}
    try:
        if health:
            _push(here, network, current(here))
        else:
            withdraw(here, network)
    except transport.PushRejected as error:
        durable.write_json(_state_file(here), sent | {"error": error.message})
        raise
    durable.write_json(_state_file(here), sent)


def _push(here: Workspace, network: Network, beat: Heartbeat | None) -> None:
    checkout = here.checkout("team")
    commit = None
    if beat:
        message = outgoing.with_prefix("heartbeat\n", runner.commit_prefix(here))
        blobs = history.Blobs()
        files = {heartbeat.FILE: blobs.add(beat.encoded())}
        commit = history.write(checkout, None, [history.Commit(here.author, message, dict(files))], blobs)
    transport.push_heartbeat(checkout, network, machine_id(here), commit)


def withdraw(here: Workspace, network: Network) -> None:
    if has_sent(here):
        _push(here, network, None)


def has_sent(here: Workspace) -> bool:
    own = transport.HEARTBEAT_COPIES + machine_id(here)
    return here.checkout("team").exists and here.checkout("team").resolve(own) is not None


def last_error(here: Workspace) -> str:
    return str(durable.read_state(_state_file(here)).get("error", ""))


def current(here: Workspace) -> Heartbeat:
    """Exactly what would be sent now."""
    projects = _projects_of_the_team(here)
    return Heartbeat(
        machine=machine_id(here),
        branch=here.checkout("team").branch,
        name=here.author.name,
        version=machine.version(),
        at=clock.stamp(),
        last_sync=state.read(here.checkout("team")).last_sync or "",
        unpushed=sum(map(_unpushed, _shared_checkouts(projects))),
        problems=[_for_the_team(each) for each in _troubles(projects)][: heartbeat.MOST_PROBLEMS],
        usage=_usage(here) if _level_of_all(projects) == "usage" else None,
    )


def _shared_checkouts(projects: Sequence[Workspace]) -> list[Checkout]:
    by_path = {each.path: each for project in projects for each in project.checkouts()}
    return [each for _, each in sorted(by_path.items(), reverse=True) if each.remote and each.exists]


def _unpushed(checkout: Checkout) -> int:
    pushed = [checkout.resolve(checkout.tracking_ref), checkout.resolve(BASE_REF)]
    return history.count(checkout, checkout.head(), pushed) + len(pending.names(checkout))


def _troubles(projects: Sequence[Workspace]) -> Iterator[Trouble]:
    """What keeps this machine's records from the team. It is cheap to find, since every sync asks."""
    for checkout in _shared_checkouts(projects):
        kind = checkout.kind
        undecided = [each.conflict for each in conflicts.all_aborted(checkout) if each.conflict.is_open]
        if undecided:
            paths = wording.some([each.path for each in undecided]) if kind == "team" else "a project's files"
            since = min(each.since for each in undecided)
            yield Trouble(f"{kind} aborted", f"The {kind} sync is aborted by a conflict in {paths}.", since)
        last = state.read(checkout)
        if last.error:
            # Not everyone in the team may know of a ledger, and git's own words name it.
            words = last.error.partition(" Your records are safe")[0] if kind == "team" else _cause(last)
            yield Trouble(f"{kind} failing", f"The {kind} sync is failing: {words}", last.failing_since or "")
        work = blockers.unfinished_work(checkout)
        if work:
            yield Trouble(f"{kind} unfinished", f"In the {kind} checkout, {work}, so nothing syncs.")
        if checkout.refs(RESCUE_REFS):
            yield Trouble(f"{kind} rewritten", f"The {kind} remote was rewritten, and what it dropped waits there.")


def _cause(last: state.State) -> str:
    if last.refused:
        return "the host refuses the push."
    if last.remote_failures:
        return "the remote cannot be reached."
    return "see `ox doctor` there."


def _for_the_team(trouble: Trouble) -> Trouble:
    from core import secrets

    text = trouble.text.replace(str(folders.data()), "…").replace(f"{Path.home()}/", "~/")
    return Trouble(trouble.kind, secrets.redact(text)[: heartbeat.LONGEST_TEXT], trouble.since)


def _usage(here: Workspace) -> dict[str, int]:
    """Only this team's memories: the ids of personal ones and of other teams' stay here."""
    from core.search import records, usage
    from teamctx.memories.source import SOURCE

    given = usage.given()
    with records.opened(here, SOURCE, "team") as searcher:
        own = records.ids(searcher, records.Query("memory", {"id": [name.lower() for name in given]}))
    most_used = sorted((name for name in own if name in given and len(name) <= 40), key=given.__getitem__)
    return {name: given[name] for name in sorted(most_used[-_MOST_COUNTED:])}


def _level_told(here: Workspace) -> str:
    return str(durable.read_state(here.checkout("team").own / _TOLD).get("level", "off"))


def announcement(here: Workspace) -> str | None:
    """What to tell the person, the first time that it is asked for after a change in what is sent."""
    checkout = here.checkout("team")
    now = level(here)
    if now == _level_told(here) or not checkout.exists:
        return None
    with suppress(OSError):
        durable.write_json(checkout.own / _TOLD, {"level": now})
        (checkout.own / notice.HEARTBEAT_NEWS).unlink()
    if now == "off":
        return None
    return (
        f"Heartbeats are on. This machine tells your team {_SENT[now]}. "
        "`ox team --heartbeat` prints exactly that, and `ox config set team.heartbeat off` opts out."
    )
