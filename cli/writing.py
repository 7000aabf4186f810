"""What commands that write a record share: who is writing, the push that OX_SYNC asks for, the result, the notice."""

import os

from cli import output
from core.errors import NeedsPerson
from core.workspace import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from core.workspace.workspace import Workspace

# What each agent sets in the shells that it starts. Not CODEX_HOME and the like, which people set too.
_AGENT_SIGNS = {
    "claude": ("CLAUDECODE",),
    "codex": ("CODEX_THREAD_ID", "CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
    "gemini": ("GEMINI_CLI",),
    "opencode": ("OPENCODE",),
    "cursor": ("CURSOR_AGENT", "CURSOR_CONVERSATION_ID"),
    "copilot": ("COPILOT_CLI",),
}


def shell_agent() -> str:
    """The agent whose shell this is; empty for a person's."""
    return next((name for name, signs in _AGENT_SIGNS.items() if any(map(os.environ.get, signs))), "")


def shell_session() -> str:
    """The agent's id for the session whose shell this is, where it says."""
    names = map(
        os.environ.get, ("OX_SESSION_ID", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "CURSOR_CONVERSATION_ID")
    )
    return next((name for name in names if name and name.isprintable() and len(name) <= 100), "")


def refuse_agent(deed: str, way_out: str) -> None:
    agent = shell_agent()
    if agent:
        raise NeedsPerson(f"Only a person {deed}, and this is {agent}'s shell. Nothing was changed.", way_out)


def always_syncs() -> bool:
    return os.environ.get("OX_SYNC", "").strip().lower() == "always"


def finish(
    here: "Workspace",
    kind: str,
    report: dict[str, object],
    line: str,
    as_json: bool,
    sync: bool = False,
    share: bool = False,
) -> int:
    """Reports a write to the repository `kind`, and returns the exit status. `share` adds SageOx's field."""
    shared = kind != "personal"
    pushing = shared and (sync or always_syncs())
    failure = None
    if pushing:
        from cli import syncing

        failure = syncing.publish(here, kind)
        report = {**report, "pushed": failure is None}
    if share:
        report = {**report, "share": _share(here, kind, pushing and not failure, failure)}
    cache.prepare(str(here.root))
    if as_json:
        output.document(report)
    else:
        output.result(line)
    if shared and here.notice:
        output.message(here.notice, "yellow")
    elif shared and here.binding.team and not here.checkout(kind).remote and not failure:
        output.message("not shared: this project has no ledger remote; run `ox init --ledger URL`", "yellow")
    if failure is None:
        return 0
    output.message(f"error: Recorded on this machine, but not pushed. {failure}", "red")
    output.message("hint: Do not write it again: the next `ox sync` that reaches the remote sends it.")
    return 1


def _share(here: "Workspace", kind: str, pushed: bool, failure: str | None) -> dict[str, object]:
    if pushed:
        return {"shared": True, "reason": "", "fix": ""}
    if here.checkout(kind).remote is None:
        return {"shared": False, "reason": failure or f"This project has no {kind} remote.", "fix": "ox init"}
    return {"shared": False, "reason": failure or "It goes out with the next sync.", "fix": "ox sync"}
