"""OpenCode. It has no command hooks, so a plugin, `opencode.js`, calls ox in Claude Code's protocol."""

from __future__ import annotations

from cli.agents.agent import END, PROMPT, START, STOP, TOOL, Agent, folder_from
from cli.agents.fields import prose
from cli.mcp.names import READS, WRITES
from core.json_values import at, number, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import ClassVar

    from cli.agents.edits import Edit
    from cli.agents.transcript import Transcript

_EDITORS = ("write", "edit", "multiedit", "apply_patch")
_PARTS = """
    SELECT message.data, part.data, strftime('%Y-%m-%dT%H:%M:%SZ', message.time_created / 1000, 'unixepoch')
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""


class OpenCode(Agent):
    name, title, recorded_as = "opencode", "OpenCode", "opencode"
    programs, signs = ("opencode",), (".opencode", "opencode.json", "opencode.jsonc")
    events: ClassVar = {
        "SessionStart": START,
        "UserPromptSubmit": PROMPT,
        "PostToolUse": TOOL,
        "Stop": STOP,
        "SessionEnd": END,
    }

    def home(self) -> Path:
        return folder_from("XDG_CONFIG_HOME", ".config") / "opencode"

    def edits(self, root: Path | None) -> list[Edit]:
        from importlib.resources import files

        from cli.agents.edits import OwnFile

        return [
            OwnFile(self.settings(root) / "plugins/ox.js", (files("cli.agents") / "opencode.js").read_text("utf-8"))
        ]

    def _config(self, root: Path | None) -> Path:
        plain, commented = ((root or self.home()) / name for name in ("opencode.json", "opencode.jsonc"))
        return commented if commented.exists() and not plain.exists() else plain

    def _permissions(self, root: Path | None, tools: tuple[str, ...], answer: str) -> list[Edit]:
        from cli.agents.edits import Entry

        return [Entry(self._config(root), ("permission", f"ox_{tool}"), answer) for tool in tools]

    def tools(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import Server, remember_command

        server = Server(self._config(root), ("mcp", "ox"), {"type": "local", "command": ["ox", "mcp"]})
        # OpenCode runs every tool unasked until it is told otherwise.
        return [server, *self._permissions(root, WRITES, "ask"), remember_command(self.settings(root))]

    def approvals(self, root: Path | None) -> list[Edit]:
        return self._permissions(root, READS, "allow")

    def refusals(self, root: Path | None) -> list[Edit]:
        return self._permissions(root, READS, "ask")

    def read(self, path: str, session: str, into: Transcript) -> None:
        import sqlite3
        from contextlib import closing

        database = folder_from("XDG_DATA_HOME", ".local/share") / "opencode/opencode.db"
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, timeout=30)) as connection:
            for message, part, time in connection.execute(_PARTS, (session,)):
                self._part(into.parsed(message), into.parsed(part), time or "", into)

    def _part(self, message: object, part: object, time: str, into: Transcript) -> None:
        role, tool, state = string(message, "role"), string(part, "tool"), at(part, "state")
        if role not in ("user", "assistant") or at(message, "summary") is True:
            return
        into.model = string(message, "modelID") or into.model
        into.message(role, prose([part]), time)
        if tool == "bash" and string(state, "status") != "error":
            into.command(string(state, "input", "command"), time, number(state, "metadata", "exit"))
        elif tool in _EDITORS and string(state, "status") == "completed":
            into.files(self.files(at(state, "input")), time)


AGENT = OpenCode()
