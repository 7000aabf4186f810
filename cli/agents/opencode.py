"""OpenCode. It has no command hooks, so a plugin, `opencode.js`, calls ox in Claude Code's protocol."""

from __future__ import annotations

from cli.agents.agent import Agent, folder_from
from cli.mcp.names import READS, WRITES
from core.json_values import Record, number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from cli.agents.edits import Edit
    from cli.agents.transcript import Transcript


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    recorded_as = "opencode"
    programs = ("opencode",)
    signs = (".opencode", "opencode.json", "opencode.jsonc")
    loads = ("AGENTS.md",)

    def has_failed(self, event: str, call: Record) -> bool:
        """The first release's plugin sends no exit code, and then the output is searched all the same."""
        return bool(self.command(call)) and number(call, "exit_code") != 0

    def home(self) -> Path:
        return folder_from("XDG_CONFIG_HOME", ".config") / "opencode"

    def edits(self, root: Path | None) -> list[Edit]:
        from importlib.resources import files

        from cli.agents.edits import OwnFile

        plugin = (files("cli.agents") / "opencode.js").read_text("utf-8")
        return [OwnFile(self.settings(root) / "plugins/ox.js", plugin)]

    def _config_file(self, root: Path | None) -> Path:
        plain = (root or self.home()) / "opencode.json"
        commented = plain.with_suffix(".jsonc")
        return commented if commented.exists() and not plain.exists() else plain

    def _permissions(self, root: Path | None, tools: tuple[str, ...], answer: str) -> list[Edit]:
        from cli.agents.edits import Entry

        return [Entry(self._config_file(root), ("permission", f"ox_{tool}"), answer) for tool in tools]

    def tools(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import Server
        from cli.agents.entries import remember_command

        server = Server(self._config_file(root), ("mcp", "ox"), {"type": "local", "command": ["ox", "mcp"]})
        # OpenCode runs every tool without asking, unless it is told otherwise.
        return [server, *self._permissions(root, WRITES, "ask"), remember_command(self.settings(root))]

    def approvals(self, root: Path | None) -> list[Edit]:
        return self._permissions(root, READS, "allow")

    def refusals(self, root: Path | None) -> list[Edit]:
        return self._permissions(root, READS, "ask")

    def read(self, path: str, session: str, into: Transcript) -> None:
        from cli.agents import opencode_transcript

        opencode_transcript.read(self, session, into)


AGENT: Agent = OpenCode()
