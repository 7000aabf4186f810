"""What ox needs to know of an agent. The defaults are Claude Code's protocol, which most of the others copied.

The prompt hook loads this module and one agent's, so both import inside their methods whatever the hook does not need.
"""

from __future__ import annotations

import os
import re

from core.json_values import Record, at, items, number, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path
    from typing import ClassVar

    from cli.agents.edits import Edit
    from cli.agents.transcript import Transcript

# The moments of a session, for which each agent has its own event names.
START, PROMPT, TOOL, STOP, END = "start", "prompt", "tool", "stop", "end"
SUBAGENT, COMPACT = "subagent", "compact"


class Agent:
    name: str  # on the command line
    title: str
    recorded_as: str  # in the ledger
    programs: tuple[str, ...]
    signs: tuple[str, ...]  # files which show that a project uses this agent
    loads: tuple[str, ...] = ()  # the rules files that it reads by itself, in any folder
    events: ClassVar[dict[str, str]] = {
        "SessionStart": START,  # it comes again after a compaction
        "UserPromptSubmit": PROMPT,
        "PostToolUse": TOOL,
        "Stop": STOP,
        "SessionEnd": END,
    }
    # Events that the first release did not install. Without them the hooks still work, and can be upgraded.
    newer_events: tuple[str, ...] = ()
    # Events that ox does not install, but answers when another tool's leftover hooks send them.
    other_events: ClassVar[dict[str, str]] = {"PreCompact": COMPACT}
    trust: tuple[str, ...] = ()  # what a user must do before the agent runs the hooks
    project_trust: tuple[str, ...] = ()  # what a user must do before it reads a project's settings at all

    remark = ""  # what else a user should know of the installation

    # Hooks

    def caller(self, call: Record) -> Agent | None:
        """The agent that really ran the hook, or None if the hook should print nothing."""
        return self

    def translated(self, call: Record) -> Record:
        """The call with Claude Code's names for its fields."""
        return call

    def folder(self, call: Record) -> str:
        return string(call, "cwd")

    def session(self, call: Record) -> str:
        return string(call, "session_id")

    def subagent(self, call: Record) -> str:
        """Its id, if the call comes from one. The session is then its parent's."""
        return string(call, "agent_id")

    def prompt(self, call: Record) -> str:
        return string(call, "prompt")

    def files(self, tool_input: object) -> list[str]:
        """The files that a tool call names."""
        paths = [string(tool_input, key) for key in ("file_path", "filePath", "notebook_path", "path")]
        patch = string(tool_input, "command") or string(tool_input, "patchText")
        if "*** Begin Patch" in patch:
            paths += re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", patch)
        return [path for path in paths if path]

    def tool_output(self, call: Record) -> object:
        return at(call, "tool_response") or at(call, "error")

    def command(self, call: Record) -> str:
        """The command line, if the tool is a shell."""
        line = string(call, "tool_input", "command")
        return "" if "*** Begin Patch" in line or at(call, "tool_input", "path") else line

    def command_folder(self, call: Record) -> str:
        """Where the command runs, if the call names a folder for it."""
        return next(filter(None, (string(call, "tool_input", key) for key in ("workdir", "dir_path", "cwd"))), "")

    def has_failed(self, event: str, call: Record) -> bool:
        if event.lower().endswith("failure"):
            return not (call.get("is_interrupt") or self.files(call.get("tool_input")))
        return bool(number(call, "tool_response", "exit_code"))

    def answer(self, event: str, moment: str, said: str) -> Record:
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": said}}

    # Installing

    def home(self) -> Path:
        """The folder of the user's own settings."""
        return folder_from("", f".{self.name}")

    def settings(self, root: Path | None) -> Path:
        """The settings folder of the project at `root`, or with None the user's."""
        return root / f".{self.name}" if root else self.home()

    def hook_command(self, event: str) -> str:
        from cli.agents.edits import IGNORE_FAILURE

        return f"ox agent hook {event} --agent {self.name}{IGNORE_FAILURE}"

    def has_own_hooks(self, *paths: str) -> bool:
        """Whether one of these files calls ox. An agent that also runs Claude Code's hooks must hear things once."""
        for path in filter(os.path.isfile, paths):
            with open(path, "rb") as file:
                if b"ox agent hook" in file.read():
                    return True
        return False

    def edits(self, root: Path | None) -> list[Edit]:
        """The hooks that `ox agent install` puts into that project's settings, or the user's."""
        raise NotImplementedError

    def tools(self, root: Path | None) -> list[Edit]:
        """The MCP server's entry, always first, then edits that make its write tools ask, and `/remember`."""
        raise NotImplementedError

    def extras(self, root: Path | None) -> list[Edit]:
        """Edits that the first release did not make, and that the hooks and tools can do without."""
        return []

    def approvals(self, root: Path | None) -> list[Edit]:
        """Edits that let the read tools run without asking, for an agent that asks by default."""
        return []

    def refusals(self, root: Path | None) -> list[Edit]:
        """Edits that make the read tools ask, for an agent that runs them without asking by default."""
        return []

    def obstacles(self, root: Path | None) -> Iterator[str]:
        """Known reasons why the installed hooks would not run, each with its remedy."""
        yield from ()

    # Recording

    def read(self, path: str, session: str, into: Transcript) -> None:
        """Reads a session. `path` is the transcript file that the agent gave to the hook, if any."""
        raise NotImplementedError


def folder_from(variable: str, default: str) -> Path:
    """The folder that a variable names, else `default` under HOME."""
    from pathlib import Path

    return Path(os.environ.get(variable) or Path.home() / default).expanduser().absolute()


def message_text(content: object) -> str:
    """A message's text, whether it is one string or a list of blocks. Reasoning and injected blocks are left out."""
    if isinstance(content, str):
        return content
    blocks = (block for block in items(content) if not (at(block, "thought") or at(block, "synthetic")))
    texts = (string(block, "text") for block in blocks if string(block, "type") in ("", "text", "Text"))
    return "\n".join(filter(None, texts))
