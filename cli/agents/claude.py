"""Claude Code."""

from __future__ import annotations

import os

from cli.agents.agent import SUBAGENT, TOOL, Agent, folder_from
from core.json_values import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from cli.agents.edits import Edit
    from cli.agents.transcript import Transcript


class Claude(Agent):
    name = "claude"
    title = "Claude Code"
    recorded_as = "claude-code"
    programs = ("claude",)
    signs = (".claude", "CLAUDE.md")
    loads = ("CLAUDE.md", ".claude/rules/*")
    events = Agent.events | {"PostToolUseFailure": TOOL, "SubagentStart": SUBAGENT}
    newer_events = ("SubagentStart",)
    project_trust = ("Start `claude` in the project and accept its question about trusting the folder.",)

    def caller(self, call: Record) -> Agent | None:
        """Cursor and Copilot run Claude Code's hooks too. If they also have their own, only those answer."""
        if "cursor_version" in call:
            from cli.agents import cursor

            return None if cursor.AGENT.is_installed(call) else cursor.AGENT
        if "timestamp" in call:
            from cli.agents import copilot

            return None if copilot.AGENT.is_installed(call) else copilot.AGENT
        return self

    def folder(self, call: Record) -> str:
        # `cwd` follows the agent's `cd`, which could carry a session into another team's project.
        return os.environ.get("CLAUDE_PROJECT_DIR") or super().folder(call)

    def home(self) -> Path:
        return folder_from("CLAUDE_CONFIG_DIR", ".claude")

    def edits(self, root: Path | None) -> list[Edit]:
        from cli.agents.entries import hook_groups

        return hook_groups(self, self.settings(root) / "settings.json")

    def tools(self, root: Path | None) -> list[Edit]:
        from cli.agents.entries import mcp_server, remember_command

        path = root / ".mcp.json" if root else folder_from("CLAUDE_CONFIG_DIR", "") / ".claude.json"
        return [mcp_server(path), remember_command(self.settings(root))]

    def approvals(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import Item
        from cli.mcp.names import READS

        path = self.settings(root) / "settings.json"
        enable_server = [Item(path, ("enabledMcpjsonServers",), "ox")] if root else []
        return [*enable_server, *(Item(path, ("permissions", "allow"), f"mcp__ox__{tool}") for tool in READS)]

    def obstacles(self, root: Path | None) -> Iterator[str]:
        from core.durable import read_state

        for name in ("settings.json", "settings.local.json"):
            path = self.settings(root) / name
            if read_state(path).get("disableAllHooks") is True:
                yield f"{path} switches all hooks off. Remove `disableAllHooks` from it."

    def read(self, path: str, session: str, into: Transcript) -> None:
        from cli.agents.claude_transcript import Reader

        Reader(self, path, into).read()


AGENT: Agent = Claude()
