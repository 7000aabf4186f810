"""Reads Codex's transcript.

Since 0.147 it holds a completed item for each step. Before that, messages were events of their own, and commands and
patches were the model's tool calls. One file may hold both forms, even of one step, and then the item counts.
"""

import os
import re
import shlex

from cli.agents.agent import Agent, message_text
from cli.agents.transcript import Transcript
from core.json_values import Record, at, items, load, number, string, table

_ROLES = {"UserMessage": "user", "AgentMessage": "assistant", "user_message": "user", "agent_message": "assistant"}
_TOOLS = ("shell", "shell_command", "exec_command", "container.exec", "local_shell", "apply_patch")
# Lines and events that a session may have before its first prompt.
_BOOKKEEPING = re.compile(
    r"session_\w+|turn_\w+|thread_\w+|task_started|token_count|world_state|hook_\w+|mcp_startup_\w+|warning|error"
)
_INJECTED = ("<environment_context>", "<user_instructions>", "# AGENTS.md instructions")
_EDITOR_CONTEXT = re.compile(r"(?s)\A\s*(?:# .*?\n)?## My request(?: for Codex)?:")
_DID_NOT_RUN = re.compile(r"rejected|aborted|verification failed|failed (?:to|for|in) ")


class Reader:
    def __init__(self, agent: Agent, into: Transcript) -> None:
        self._agent = agent
        self._into = into
        self._turns: list[str] = []
        self._line = ""  # a key for the line being read
        self._patches: set[str] = set()  # keys of the calls that are patches
        # This turn's steps that came in one form only so far: their keys, by form, kind and text.
        self._unpaired: dict[tuple[bool, str, str], list[str]] = {}
        self._is_answered = False

    def read(self, path: str) -> None:
        for position, line in enumerate(self._into.lines(path)):
            self._line = f"line {position}"
            kind = string(line, "type")
            payload = table(line, "payload")
            time = string(line, "timestamp")
            if _BOOKKEEPING.fullmatch(kind) or _BOOKKEEPING.fullmatch(string(payload, "type")) or _is_injected(payload):
                self._into.expect_nothing()
            if kind == "turn_context":
                self._into.model = string(payload, "model") or self._into.model
            elif kind == "event_msg":
                self._read_event(payload, time)
            elif kind == "response_item":  # its messages say the same again, mixed with injected context
                self._read_tool_call(payload, time)

    def _read_event(self, event: Record, time: str) -> None:
        kind = string(event, "type")
        call = _call_key(string(event, "call_id"))
        if kind == "item_completed":
            self._read_item(table(event, "item"), time)
        elif kind in _ROLES and not string(event, "message").lstrip().startswith(_INJECTED):
            self._add_message(_ROLES[kind], string(event, "message"), time, is_item=False)
        elif kind == "thread_rolled_back":
            kept = max(len(self._turns) - (number(event, "num_turns") or 0), 0)
            self._into.rewind(set(self._turns[kept:]))
            del self._turns[kept:]
        elif kind == "exec_command_end" and string(event, "status") != "declined":
            if call not in self._into:
                self._add_command(_command_line(event.get("command")), time, None, call)
            self._end_call(call, number(event, "exit_code"), "")
        elif kind == "patch_apply_end" and event.get("success") is False:
            self._into.refused(call)
        elif kind == "patch_apply_end" and table(event, "changes"):
            self._into.refused(call)
            self._into.files(list(table(event, "changes")), time, call)

    def _read_item(self, item: Record, time: str) -> None:
        kind = string(item, "type")
        status = string(item, "status")
        self._into.refused(_call_key(string(item, "id")))
        if status == "declined":
            return
        if kind in _ROLES:
            self._add_message(_ROLES[kind], message_text(item.get("content")), time, is_item=True)
        elif kind == "CommandExecution":
            self._add_command(_command_line(item.get("command")), time, number(item, "exit_code"))
        elif kind == "FileChange" and status != "failed":
            self._into.files(list(table(item, "changes")), time)

    def _read_tool_call(self, payload: Record, time: str) -> None:
        kind = string(payload, "type")
        call = _call_key(string(payload, "call_id")) or self._line
        if kind.endswith("_call_output"):
            self._end_call(call, *_parse_output(payload.get("output")))
        elif kind == "local_shell_call" or string(payload, "name") in _TOOLS:
            arguments = load(string(payload, "arguments")) or table(payload, "action") or payload
            command = _command_line(arguments.get("command") or arguments.get("cmd") or arguments.get("input"))
            if "*** Begin Patch" in command:
                paths = self._agent.files({"command": command})
                self._into.files([os.path.join(string(arguments, "workdir"), path) for path in paths], time, call)
                self._patches.add(call)
            elif call not in self._into:
                self._add_command(command, time, None, call)

    def _end_call(self, call: str, exit_code: int | None, output: str) -> None:
        if exit_code is None:
            if _DID_NOT_RUN.search(output.partition("\n")[0]):
                self._into.refused(call)
        elif exit_code and call in self._patches:
            self._into.refused(call)
        else:
            self._into.ended(call, exit_code)

    def _add_message(self, role: str, text: str, time: str, is_item: bool) -> None:
        if role == "user":
            text = _EDITOR_CONTEXT.sub("", text)
            if self._is_answered or not self._unpaired.get((not is_item, role, text.strip())):
                self._start_turn()
        else:
            self._is_answered = True
        if self._claim(is_item, role, text, self._line):
            self._into.message(role, text, time, call=self._line)

    def _add_command(self, command: str, time: str, exit_code: int | None, call: str = "") -> None:
        """Only the older form has a `call`."""
        key = call or self._line
        if self._claim(not call, "command", command, key):
            self._into.command(command, time, exit_code, key)

    def _start_turn(self) -> None:
        self._turns.append(self._line)
        self._into.turn = self._line
        self._unpaired.clear()
        self._is_answered = False

    def _claim(self, is_item: bool, kind: str, text: str, key: str) -> bool:
        """Whether to add this step. If it came in the other form too, the item takes the older one's place."""
        twins = self._unpaired.get((not is_item, kind, text.strip()))
        if not twins:
            self._unpaired.setdefault((is_item, kind, text.strip()), []).append(key)
            return True
        twin = twins.pop(0)
        if is_item:
            self._into.refused(twin)
        return is_item


def _call_key(call_id: str) -> str:
    return f"call {call_id}" if call_id else ""


def _is_injected(payload: Record) -> bool:
    text = string(payload, "message") or "".join(string(block, "text") for block in items(payload, "content"))
    return string(payload, "role") in ("developer", "system") or text.lstrip().startswith(_INJECTED)


def _command_line(command: object) -> str:
    """The command without the shell that Codex wraps it in."""
    match [string(word) for word in items(command)]:
        case []:
            return string(command)
        case [_shell, "-lc" | "-c", script]:
            return script
        case words:
            return shlex.join(words)


def _parse_output(output: object) -> tuple[int | None, str]:
    """A tool call's exit code, and what Codex wrote above the program's own output."""
    text = string(output) or string(output, "content") or "".join(string(block, "text") for block in items(output))
    document = load(text)
    if document:
        return number(document, "metadata", "exit_code"), string(at(document, "output"))
    header = text.partition("Output:")[0]
    found = re.search(r"(?m)^(?:Exit code:|Process exited with code) (-?\d{1,9})$", header)
    return int(found[1]) if found else None, header
