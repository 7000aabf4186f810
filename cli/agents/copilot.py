"""GitHub Copilot CLI. VS Code's agent and the cloud agent read the same file of hooks."""

from __future__ import annotations

import os
import re

from cli.agents.agent import COMPACT, END, PROMPT, START, STOP, SUBAGENT, TOOL, Agent, folder_from
from core.json_values import Record, at, load, number, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import ClassVar

    from cli.agents.edits import Edit
    from cli.agents.transcript import Transcript

_EDITING_TOOLS = ("create", "edit", "apply_patch")
# Its own hooks get these names, and Claude Code's hooks get Claude Code's.
_FIELDS = {
    "sessionId": "session_id",
    "agentId": "agent_id",
    "parentAgentId": "parent_agent_id",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
    "transcriptPath": "transcript_path",
}
_EVENTS_IN_VS_CODE = {"userPromptSubmitted": "UserPromptSubmit"}


class Copilot(Agent):
    name = "copilot"
    title = "Copilot CLI"
    recorded_as = "copilot"
    programs = ("copilot",)
    signs = (".github/hooks", ".github/copilot-instructions.md")
    loads = ("AGENTS.md", ".github/copilot-instructions.md", ".github/instructions/*")
    events: ClassVar = {
        "sessionStart": START,
        "subagentStart": SUBAGENT,
        "userPromptSubmitted": PROMPT,
        "postToolUse": TOOL,
        "preCompact": COMPACT,
        "agentStop": STOP,
        "sessionEnd": END,
    }
    other_events: ClassVar = Agent.events
    project_trust = ("Start `copilot` in the project and trust the folder.",)

    def is_installed(self, call: Record) -> bool:
        home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
        return self.has_own_hooks(os.path.join(self.folder(call), ".github/hooks/ox.json"), f"{home}/hooks/ox.json")

    def translated(self, call: Record) -> Record:
        fields = {_FIELDS.get(name, name): value for name, value in call.items()}
        if isinstance(fields.get("tool_input"), str):
            fields["tool_input"] = load(fields["tool_input"]) or {"patchText": fields["tool_input"]}
        return fields

    def folder(self, call: Record) -> str:
        return os.environ.get("COPILOT_PROJECT_DIR") or super().folder(call)

    def session(self, call: Record) -> str:
        return string(call, "parent_agent_id") or super().session(call)

    def prompt(self, call: Record) -> str:
        # A subagent's prompt starts with its priming.
        return super().prompt(call).rpartition("</ox-memory>")[2].strip()

    def tool_output(self, call: Record) -> object:
        result = call.get("tool_result")
        return at(result, "textResultForLlm") or at(result, "text_result_for_llm") or super().tool_output(call)

    def has_failed(self, event: str, call: Record) -> bool:
        ending = string(self.tool_output(call))[-200:]
        return bool(self.command(call) and re.search(r"exit code -?[1-9]\d*>\s*$", ending))

    def answer(self, event: str, moment: str, said: str) -> Record:
        """The CLI reads the first key, and VS Code the second."""
        event = _EVENTS_IN_VS_CODE.get(event, event[0].upper() + event[1:])
        return {"additionalContext": said, **super().answer(event, moment, said)}

    def home(self) -> Path:
        return folder_from("COPILOT_HOME", ".copilot")

    def settings(self, root: Path | None) -> Path:
        return root / ".github" if root else self.home()

    def edits(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import Default, Hook

        path = self.settings(root) / "hooks/ox.json"
        entries = {
            event: {"type": "command", "bash": self.hook_command(event), "timeoutSec": 10} for event in self.events
        }
        return [Default(path, "version", 1), *(Hook(path, event, entry) for event, entry in entries.items())]

    def tools(self, root: Path | None) -> list[Edit]:
        from cli.agents.entries import mcp_server

        # Not the project's `.mcp.json`, which it reads too: that entry is Claude Code's to add and to remove.
        return [mcp_server(self.settings(root) / ("mcp.json" if root else "mcp-config.json"))]

    def read(self, path: str, session: str, into: Transcript) -> None:
        # The end hook names no transcript.
        for line in into.lines(path or str(self.home() / "session-state" / session / "events.jsonl")):
            kind = string(line, "type")
            is_edit = string(line, "data", "toolName") in _EDITING_TOOLS
            if kind.startswith(("session.", "system.", "hook.")):
                into.expect_nothing()
            elif not line.get("agentId") or is_edit or kind == "tool.execution_complete":  # of a subagent, only edits
                self._read_event(kind, line.get("data"), string(line, "timestamp"), into)

    def _read_event(self, kind: str, data: object, time: str, into: Transcript) -> None:
        call = string(data, "toolCallId")
        if kind in ("user.message", "assistant.message"):
            into.model = string(data, "model") or into.model
            into.message(kind.partition(".")[0], string(data, "content"), time)
        elif kind == "tool.execution_start" and string(data, "toolName") == "bash":
            into.command(string(data, "arguments", "command"), time, call=call)
        elif kind == "tool.execution_start" and string(data, "toolName") in _EDITING_TOOLS:
            into.files(self.files(at(data, "arguments")), time, call=call)
        elif kind == "tool.execution_complete" and at(data, "success") is False:
            into.refused(call)
        elif kind == "tool.execution_complete":
            into.ended(call, number(data, "shellExecution", "exitCode") or 0)


AGENT = Copilot()
