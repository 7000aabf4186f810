"""Claude Code."""

from __future__ import annotations

import os
import re

from cli.agents.agent import SUBAGENT, TOOL, Agent, folder_from, message_text
from core.json_values import Record, at, items, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from cli.agents.edits import Edit
    from cli.agents.transcript import Transcript

_EDITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
# Claude Code records these as the user's messages: slash commands, the output of `!` commands, and notices.
_NOT_TYPED = ("<command-", "<local-command-", "<bash-std", "<task-notification>", "[Request interrupted")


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
        for line in into.lines(path):
            role = string(line, "type")
            model = string(line, "message", "model")
            is_internal = any(map(line.get, ("isMeta", "isCompactSummary", "isSidechain")))
            is_api_error = model == "<synthetic>"
            if role not in ("user", "assistant") or is_internal or is_api_error:
                continue
            into.model = model or into.model
            time = string(line, "timestamp")
            content = at(line, "message", "content")
            text = into.without("system-reminder", message_text(content))
            if role == "assistant" or not text.lstrip().startswith(_NOT_TYPED):
                into.message(role, text, time)
            for block in items(content):
                self._read_tool_block(block, time, into)

    def _read_tool_block(self, block: object, time: str, into: Transcript) -> None:
        if string(block, "type") == "tool_result":
            call = string(block, "tool_use_id")
            failure = re.match(r"Exit code (\d{1,9})", message_text(at(block, "content")))
            if not at(block, "is_error"):
                into.ended(call, 0)
            elif failure:
                into.ended(call, int(failure[1]))
            else:
                into.refused(call)
        elif string(block, "name") == "Bash":
            into.command(string(block, "input", "command"), time, call=string(block, "id"))
        elif string(block, "name") in _EDITING_TOOLS:
            into.files(self.files(at(block, "input")), time, call=string(block, "id"))


AGENT: Agent = Claude()
