"""Codex."""

from __future__ import annotations

import os
import re

from cli.agents.agent import SUBAGENT, Agent, folder_from
from core.json_values import Record, load, number, string, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from cli.agents.edits import Edit
    from cli.agents.transcript import Transcript

# Codex gives a server little more than HOME and PATH. Without these, the tools would use another store than the hooks.
_FORWARDED_VARIABLES = (
    "OX_HOME", "OX_TEAM_URL", "OX_LEDGER_URL", "OX_SYNC", "OX_BACKGROUND",
    "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME",
    "GIT_CONFIG_GLOBAL", "GIT_SSH_COMMAND", "SSH_AUTH_SOCK",
)  # fmt: skip
_PUT_RULE = """\
# The sandbox makes ox's folders read-only, so this one command runs outside it, without asking.
# To be asked each time, delete the first line of this file and change "allow" to "prompt".
prefix_rule(pattern = ["ox", "memory", "put"], decision = "allow")
"""
_TRANSCRIPT_TAIL = 256 * 1024  # bytes


class Codex(Agent):
    name = "codex"
    title = "Codex"
    recorded_as = "codex"
    programs = ("codex",)
    signs = (".codex",)
    loads = ("AGENTS.md",)
    events = Agent.events | {"SubagentStart": SUBAGENT}
    newer_events = ("SubagentStart",)
    project_trust = ("Start `codex` in the project and trust the folder.",)
    trust = ("In Codex, type /hooks and approve ox's hooks. It skips them silently until you do.",)
    remark = "`ox memory put` may run outside Codex's sandbox, without asking (rules/ox.rules)."

    def has_failed(self, event: str, call: Record) -> bool:
        """Only the transcript has the exit code. Where that does not tell, the output is searched all the same."""
        return bool(self.command(call)) and _exit_code(call) != 0

    def home(self) -> Path:
        return folder_from("CODEX_HOME", ".codex")

    def edits(self, root: Path | None) -> list[Edit]:
        from cli.agents.entries import hook_groups

        # Any change to an entry voids each user's approval of it. Codex allows an end hook 3 seconds at most.
        return hook_groups(self, self.settings(root) / "hooks.json", end_timeout=3)

    def tools(self, root: Path | None) -> list[Edit]:
        import json

        from cli.agents.toml_edits import Server, Setting

        path = self.settings(root) / "config.toml"
        body = f'command = "ox"\nargs = ["mcp"]\nenv_vars = {json.dumps(_FORWARDED_VARIABLES)}'
        # Codex starts the first turn without a slow server. `required` would make it wait too, but would stop it from
        # starting for a teammate who has no ox. The write tools ask because of their annotations.
        return [Server(path, ("mcp_servers", "ox"), body), Setting(path, "mcp_optional_startup_grace_ms", 10_000)]

    def extras(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import SIGNATURE, OwnFile

        return [OwnFile(self.settings(root) / "rules/ox.rules", f"# {SIGNATURE}\n{_PUT_RULE}", optional=True)]

    def refusals(self, root: Path | None) -> list[Edit]:
        from cli.agents.toml_edits import Table
        from cli.mcp.names import READS

        path = self.settings(root) / "config.toml"
        return [Table(path, ("mcp_servers", "ox", "tools", tool), 'approval_mode = "prompt"') for tool in READS]

    def obstacles(self, root: Path | None) -> Iterator[str]:
        import tomllib

        from core.durable import read_state
        from core.text import leniently
        from core.workspace import project

        try:
            config = tomllib.loads(leniently((self.home() / "config.toml").read_bytes()))
        except (OSError, ValueError):
            config = {}
        # A worktree is trusted along with its main checkout.
        folders = (root, project.git_folder(root).parent) if root else ()
        if folders and not any(string(config, "projects", str(each), "trust_level") == "trusted" for each in folders):
            yield f"The project is not trusted yet. {self.project_trust[0]}"
        approved = table(config, "hooks", "state")
        hooks = self.settings(root) / "hooks.json"
        installed = table(read_state(hooks), "hooks").keys() & self.events.keys()
        events = (re.sub(r"\B([A-Z])", r"_\1", event).lower() for event in installed)
        if not all(any(key.startswith(f"{hooks}:{event}:") for key in approved) for event in events):
            yield f"Some of the hooks have no approval on record. {self.trust[0]}"

    def read(self, path: str, session: str, into: Transcript) -> None:
        from cli.agents.codex_transcript import Reader

        Reader(self, into).read(path)


def _exit_code(call: Record) -> int | None:
    identifier = string(call, "tool_use_id")
    try:
        with open(string(call, "transcript_path"), "rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - _TRANSCRIPT_TAIL, 0))
            lines = file.read().split(b"\n")
    except (OSError, ValueError):
        return None
    for line in reversed(lines):
        if identifier and identifier.encode(errors="replace") in line and b"CommandExecution" in line:
            return number(load(line), "payload", "item", "exit_code")
    return None


AGENT: Agent = Codex()
