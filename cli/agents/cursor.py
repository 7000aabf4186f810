"""Cursor, as its documentation describes it. Nothing here has been run against the real program."""

from __future__ import annotations

import os

from cli.agents.agent import COMPACT, END, PROMPT, START, STOP, TOOL, Agent, message_text
from core.json_values import Record, at, items, load, number, string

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
    loads = ("AGENTS.md", ".cursorrules", ".cursor/rules/*")
    events: ClassVar = {
        "sessionStart": START,
        "beforeSubmitPrompt": PROMPT,
        "postToolUse": TOOL,
        "postToolUseFailure": TOOL,
        "preCompact": COMPACT,
        "stop": STOP,
        "sessionEnd": END,
    }
    newer_events = ("preCompact",)
    project_trust = ("Open the project in Cursor as a trusted workspace.",)

    def is_installed(self, call: Record) -> bool:
        folders = (self.folder(call), os.path.expanduser("~"))
        return self.has_own_hooks(*(os.path.join(folder, ".cursor/hooks.json") for folder in folders))

    def folder(self, call: Record) -> str:
        # A user's hooks start in ~/.cursor.
        return next(map(string, items(call, "workspace_roots")), "") or super().folder(call)

    def session(self, call: Record) -> str:
        return string(call, "conversation_id") or super().session(call) or os.environ.get("CURSOR_CONVERSATION_ID", "")

    def tool_output(self, call: Record) -> object:
        output = call.get("tool_output")
        return call.get("error_message") or (isinstance(output, str) and load(output)) or output

    def has_failed(self, event: str, call: Record) -> bool:
        return super().has_failed(event, call) or bool(number(self.tool_output(call), "exitCode"))

    def hook_command(self, event: str) -> str:
        """Cursor's CLI appends the payload as a here-document, which without the braces would go to `true`."""
        return f"{{ {super().hook_command(event)}; }}"

    def answer(self, event: str, moment: str, said: str) -> Record:
        return {"continue": True, "additional_context": said} if moment == PROMPT else {"additional_context": said}

    def edits(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import Default, Hook

        path = self.settings(root) / "hooks.json"
        edits: list[Edit] = [Default(path, "version", 1)]
        for event in self.events:
            entry = {"command": self.hook_command(event), "timeout": 10}
            edits.append(Hook(path, event, entry, replaces=super().hook_command(event)))
        return edits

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


AGENT = Cursor()
