"""Gemini CLI."""

from __future__ import annotations

import re

from cli.agents.agent import END, PROMPT, START, STOP, TOOL, Agent, folder_from, message_text
from core.json_values import Record, at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path
    from typing import ClassVar

    from cli.agents.edits import Edit
    from cli.agents.transcript import Transcript


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    recorded_as = "gemini"
    programs = ("gemini",)
    signs = (".gemini", "GEMINI.md")
    loads = ("GEMINI.md",)
    # PreCompress is of no use: it comes before every model request, compressing or not.
    events: ClassVar = {
        "SessionStart": START,
        "BeforeAgent": PROMPT,
        "AfterTool": TOOL,
        "AfterAgent": STOP,
        "SessionEnd": END,
    }
    project_trust = ("Start `gemini` in the project and trust the folder. It warns once about the new hooks.",)

    def prompt(self, call: Record) -> str:
        # A headless run puts the start hook's own text in front.
        return super().prompt(call).rpartition("</hook_context>")[2].strip()

    def tool_output(self, call: Record) -> object:
        return at(call, "tool_response", "llmContent") or super().tool_output(call)

    def has_failed(self, event: str, call: Record) -> bool:
        output = message_text(self.tool_output(call)) if self.command(call) else ""
        return bool(re.search(r"(?m)^Exit Code: -?[1-9]", output[-2000:]))

    def home(self) -> Path:
        return folder_from("GEMINI_CLI_HOME", "") / ".gemini"

    def edits(self, root: Path | None) -> list[Edit]:
        from cli.agents.entries import hook_groups

        return hook_groups(self, self.settings(root) / "settings.json", timeout=10_000, end_timeout=10_000)  # ms

    def tools(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import SIGNATURE, OwnFile
        from cli.agents.entries import REMEMBER, mcp_server, remember_prompt

        folder = self.settings(root)
        command = f'# {SIGNATURE}\ndescription = "{REMEMBER}"\nprompt = """\n{remember_prompt("{{args}}")}"""\n'
        remember = OwnFile(folder / "commands/remember.toml", command, optional=True)
        return [mcp_server(folder / "settings.json"), remember]

    def approvals(self, root: Path | None) -> list[Edit]:
        from cli.agents.edits import SIGNATURE, Item, OwnFile
        from cli.mcp.names import READS

        folder = self.settings(root)
        if root:  # `tools.allowed` is deprecated, but a project's policies are ignored
            return [Item(folder / "settings.json", ("tools", "allowed"), f"mcp_ox_{tool}") for tool in READS]
        rule = '\n[[rule]]\nmcpName = "ox"\ntoolName = "{}"\ndecision = "allow"\npriority = 100\n'
        rules = "".join(rule.format(tool) for tool in READS)
        return [OwnFile(folder / "policies/ox.toml", f"# {SIGNATURE}\n{rules}", optional=True)]

    def obstacles(self, root: Path | None) -> Iterator[str]:
        from core.durable import read_state

        path = self.settings(root) / "settings.json"
        if at(read_state(path), "hooksConfig", "enabled") is False:
            yield f"{path} switches all hooks off. Remove `hooksConfig.enabled` from it."

    def read(self, path: str, session: str, into: Transcript) -> None:
        from cli.agents import gemini_transcript

        gemini_transcript.read(self, path, into)


AGENT: Agent = Gemini()
