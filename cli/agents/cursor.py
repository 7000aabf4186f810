"""Cursor, as its documentation describes it. Nothing here has been run against the real program."""

from __future__ import annotations

from cli.agents.agent import END, PROMPT, START, STOP, TOOL, Agent, message_text
from core.json_values import Record, at, items, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import ClassVar

    from cli.agents.edits import Edit
    from cli.agents.transcript import Transcript

_EDITING_TOOLS = ("Write", "Edit", "StrReplace", "Delete")


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    recorded_as = "cursor"
    programs = ("cursor", "cursor-agent")
    signs = (".cursor", ".cursorrules")
    events: ClassVar = {
        "sessionStart": START,
        "beforeSubmitPrompt": PROMPT,
        "postToolUse": TOOL,
        "postToolUseFailure": TOOL,
        "stop": STOP,
        "sessionEnd": END,
    }
    project_trust = ("Open the project in Cursor as a trusted workspace.",)

    def folder(self, call: Record) -> str:
        # A user's hooks start in ~/.cursor.
        return next(map(string, items(call, "workspace_roots")), "") or super().folder(call)

    def session(self, call: Record) -> str:
        return string(call, "conversation_id") or super().session(call)

    def tool_output(self, call: Record) -> object:
        return call.get("tool_output")

    def answer(self, event: str, moment: str, said: str) -> Record:
        return {"continue": True, "additional_context": said} if moment == PROMPT else {"additional_context": said}

    def edits(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import Default, Hook
        from cli.agents.entries import hook_command

        path = self.settings(root) / "hooks.json"
        hooks = [Hook(path, event, {"command": hook_command(self, event), "timeout": 10}) for event in self.events]
        return [Default(path, "version", 1), *hooks]

    def tools(self, root: Path | None) -> list[Edit]:
        from cli.agents.entries import mcp_server, remember_command

        folder = self.settings(root)
        server = mcp_server(folder / "mcp.json", "--project", "${workspaceFolder}")
        return [server, remember_command(folder, "the words that I typed after the command.")]

    def approvals(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import Item
        from cli.mcp.names import READS

        # Creating this list would override and lock the one that the user keeps in the app.
        path = self.settings(root) / "permissions.json"
        return [Item(path, ("mcpAllowlist",), f"ox:{tool}", starts_list=False) for tool in READS]

    def read(self, path: str, session: str, into: Transcript) -> None:
        for line in into.lines(path):
            role = string(line, "role")
            content = at(line, "message", "content")
            text = message_text(content)
            if role == "user" and "<user_query>" in text:
                text = text.partition("<user_query>")[2].rsplit("</user_query>", 1)[0]
            if role in ("user", "assistant"):
                into.message(role, text)
            for block in items(content):
                if string(block, "name") == "Shell":
                    into.command(string(block, "input", "command"))
                elif string(block, "name") in _EDITING_TOOLS:
                    into.files(self.files(at(block, "input")))


AGENT: Agent = Cursor()
