"""Claude Code."""

from __future__ import annotations

import os
import re

from cli.agents import table
from cli.agents.agent import END, PROMPT, START, STOP, TOOL, Agent, folder_from
from cli.agents.fields import prose
from core.json_values import Record, at, items, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path
    from typing import ClassVar

    from cli.agents.edits import Edit
    from cli.agents.transcript import Transcript

_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
# Claude Code files these under the user's name: slash commands, the output of `!` commands, and notices.
_NOT_TYPED = ("<command-", "<local-command-", "<bash-std", "<task-notification>", "[Request interrupted")


class Claude(Agent):
    name, title, recorded_as = "claude", "Claude Code", "claude-code"
    programs, signs = ("claude",), (".claude", "CLAUDE.md")
    # SessionStart comes again after a compaction.
    events: ClassVar = {
        "SessionStart": START,
        "UserPromptSubmit": PROMPT,
        "PostToolUse": TOOL,
        "PostToolUseFailure": TOOL,
        "Stop": STOP,
        "SessionEnd": END,
    }
    project_trust = ("Start `claude` in the project and accept its question about trusting the folder.",)

    def caller(self, call: Record) -> Agent | None:
        """Cursor runs Claude Code's hooks too, and must not hear everything twice if it has its own."""
        if "cursor_version" not in call:
            return self
        cursor = table.named("cursor")
        for folder in (cursor.folder(call), os.path.expanduser("~")):
            if os.path.isfile(path := os.path.join(folder, ".cursor/hooks.json")):
                with open(path, "rb") as file:
                    if b"ox agent hook" in file.read():
                        return None
        return cursor

    def folder(self, call: Record) -> str:
        # `cwd` follows the agent's `cd`, which could carry a session into another team's project.
        return os.environ.get("CLAUDE_PROJECT_DIR") or super().folder(call)

    def home(self) -> Path:
        return folder_from("CLAUDE_CONFIG_DIR", ".claude")

    def edits(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import hook_groups

        return hook_groups(self, self.settings(root) / "settings.json")

    def tools(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import mcp_server, remember_command

        path = root / ".mcp.json" if root else folder_from("CLAUDE_CONFIG_DIR", "") / ".claude.json"
        return [mcp_server(path), remember_command(self.settings(root))]

    def approvals(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import Item
        from cli.mcp.names import READS

        path = self.settings(root) / "settings.json"
        starting = [Item(path, ("enabledMcpjsonServers",), "ox")] if root else []
        return [*starting, *(Item(path, ("permissions", "allow"), f"mcp__ox__{tool}") for tool in READS)]

    def obstacles(self, root: Path | None) -> Iterator[str]:
        from core.durable import read_state

        for path in (self.settings(root) / name for name in ("settings.json", "settings.local.json")):
            if read_state(path).get("disableAllHooks") is True:
                yield f"{path} switches all hooks off. Remove `disableAllHooks` from it."

    def read(self, path: str, session: str, into: Transcript) -> None:
        for line in into.lines(path):
            role, time, content = string(line, "type"), string(line, "timestamp"), at(line, "message", "content")
            if role not in ("user", "assistant") or any(map(line.get, ("isMeta", "isCompactSummary", "isSidechain"))):
                continue
            if (model := string(line, "message", "model")) == "<synthetic>":  # an API error, shown as a reply
                continue
            into.model = model or into.model
            said = into.without("system-reminder", prose(content))
            if role == "assistant" or not said.lstrip().startswith(_NOT_TYPED):
                into.message(role, said, time)
            for block in items(content):
                self._block(block, time, into)

    def _block(self, block: object, time: str, into: Transcript) -> None:
        if string(block, "type") == "tool_result":
            call, failure = string(block, "tool_use_id"), re.match(r"Exit code (\d{1,9})", prose(at(block, "content")))
            if not at(block, "is_error"):
                into.ended(call, 0)
            elif failure:
                into.ended(call, int(failure[1]))
            else:
                into.refused(call)
        elif string(block, "name") == "Bash":
            into.command(string(block, "input", "command"), time, call=string(block, "id"))
        elif string(block, "name") in _EDITORS:
            into.files(self.files(at(block, "input")), time, call=string(block, "id"))


AGENT = Claude()
