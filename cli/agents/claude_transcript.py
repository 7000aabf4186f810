"""Reads Claude Code's transcript, and those of its subagents for the files that they edited."""

import re
from functools import cached_property
from pathlib import Path

from cli.agents.agent import Agent, message_text
from cli.agents.transcript import Transcript
from core.json_values import Record, at, items, string

_EDITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
# Claude Code records these as the user's messages: the output of commands, and notices.
_NOT_TYPED = ("<local-command-", "<bash-std", "<task-notification>", "[Request interrupted")
# Commands that ask nothing of the model. Others of that sort are known by the output that follows them.
_BUILT_IN = ("clear", "compact", "config", "context", "cost", "effort", "exit", "help", "login", "model", "resume")
_BUILT_IN_WITH_REQUEST = ("plan", "goal")
_PLAN_OPENING = "Implement the following plan:"
_PLAN_CLOSING = "If you need specific details from before exiting plan mode"
# Lines that a session may have before its first prompt.
_BOOKKEEPING = re.compile(
    r"attachment|system|summary|progress|queue-operation|last-prompt|tag|(file-history|agent)-.*"
    r"|(.*-)?(mode|title|snapshot|state|latch|link)"
)


class _Turns:
    """Which turns were rewound. Lines form a tree, and the conversation is the path to the last message.

    The path is followed by whole turns, since the results of parallel tool calls branch off it inside a turn.
    """

    def __init__(self) -> None:
        self.of_line: dict[str, str] = {}
        self._previous: dict[str, str] = {}
        self._last = ""

    def place(self, line: Record) -> str:
        """Adds a line, and returns its turn: the id of the prompt that it follows."""
        uuid = string(line, "uuid")
        parent = string(line, "parentUuid") or string(line, "logicalParentUuid")  # the second crosses a compaction
        turn = self.of_line.get(parent, self._last)  # a lost parent is no sign of a rewind
        if uuid and _is_prompt(line):
            starts_again = "parentUuid" in line and not parent
            self._previous[uuid] = "" if starts_again else turn
            turn = uuid
        if uuid:
            self.of_line[uuid] = turn
        if string(line, "type") in ("user", "assistant"):
            self._last = turn
        return turn

    def rewound(self) -> set[str]:
        off_the_path = dict(self._previous)
        turn = self._last
        while turn:
            turn = off_the_path.pop(turn, "")
        return set(off_the_path)


class Reader:
    def __init__(self, agent: Agent, path: str, into: Transcript) -> None:
        self._agent = agent
        self._path = Path(path)
        self._into = into
        self._slash_command = ""  # the id of the entry, if the last message was one

    def read(self) -> None:
        turns = _Turns()
        for number, line in enumerate(self._into.lines(str(self._path))):
            if string(line, "uuid") in turns.of_line:  # written again by a compaction, or on resuming
                self._into.expect_nothing()
            elif line.get("isSidechain"):  # older versions keep a subagent's lines here
                self._read_tools(line, self._into, with_commands=False)
            else:
                self._into.turn = turns.place(line)
                self._read_line(line, f"line {number}")
        self._into.rewind(turns.rewound())

    def _read_line(self, line: Record, key: str) -> None:
        kind = string(line, "type")
        time = string(line, "timestamp")
        model = string(line, "message", "model")
        content = at(line, "message", "content")
        is_api_error = model == "<synthetic>"
        if _is_typed_mid_turn(line):
            self._read_typed(at(line, "attachment", "prompt"), time, key)
        elif _BOOKKEEPING.fullmatch(kind) or line.get("isMeta") or line.get("isCompactSummary") or is_api_error:
            self._into.expect_nothing()
        elif kind in ("user", "assistant"):
            self._into.model = model or self._into.model
            if kind == "user":
                self._read_typed(content, time, key)
            else:
                self._slash_command = ""
                self._into.message(kind, Transcript.without("system-reminder", message_text(content)), time)
            self._read_tools(line, self._into, with_commands=True)
            self._into.files(self._files_of_subagents(_subagents(line)), time)

    def _read_typed(self, content: object, time: str, key: str) -> None:
        text = _without_added_context(content)
        previous_command = self._slash_command
        self._slash_command = ""
        if message_text(content):
            self._into.expect_nothing()
        if text.startswith("<local-command-std"):
            self._into.refused(previous_command)
        elif text.startswith("<command-"):
            self._read_slash_command(text, time, key)
        elif text.startswith("<bash-input>"):
            self._into.command(_inside("bash-input", text), time)
        elif text.startswith(_PLAN_OPENING):
            self._into.message("user", text.removeprefix(_PLAN_OPENING).partition(_PLAN_CLOSING)[0], time)
        elif not text.startswith(_NOT_TYPED):
            self._into.message("user", text, time)

    def _read_slash_command(self, text: str, time: str, key: str) -> None:
        command = _inside("command-name", text)
        arguments = _inside("command-args", text)
        name = command.removeprefix("/")
        if name in _BUILT_IN or not (arguments or command.startswith("/")):
            return
        self._into.message("user", f"{command} {arguments}", time, call=key)
        if not (arguments and name in _BUILT_IN_WITH_REQUEST):
            self._slash_command = key

    def _read_tools(self, line: Record, into: Transcript, with_commands: bool) -> None:
        time = string(line, "timestamp")
        for block in items(line, "message", "content"):
            tool = string(block, "name")
            if string(block, "type") == "tool_result":
                _read_result(block, into)
            elif tool == "Bash" and with_commands:
                into.command(string(block, "input", "command"), time, call=string(block, "id"))
            elif tool in _EDITING_TOOLS:
                into.files(self._agent.files(at(block, "input")), time, call=string(block, "id"))

    def _files_of_subagents(self, subagents: list[str]) -> list[str]:
        """What they edited, and what the subagents that they started did."""
        edits = Transcript()
        waiting = list(subagents)
        seen = set()
        while waiting:
            path = self._subagent_transcripts.get(f"agent-{waiting.pop(0)}.jsonl")
            if path and path not in seen:
                seen.add(path)
                for line in edits.lines(str(path)):
                    self._read_tools(line, edits, with_commands=False)
                    waiting += _subagents(line)
        return list(dict.fromkeys(entry.text for entry in edits.entries()))

    @cached_property
    def _subagent_transcripts(self) -> dict[str, Path]:
        """By file name. An id is looked up here and never joined to a folder, so it cannot lead elsewhere."""
        older = self._path.parent.glob("agent-*.jsonl")
        current = (self._path.parent / self._path.stem / "subagents").rglob("agent-*.jsonl")
        return {path.name: path for path in (*older, *current)}


def _results(line: Record) -> list[object]:
    return [block for block in items(line, "message", "content") if string(block, "type") == "tool_result"]


def _is_prompt(line: Record) -> bool:
    is_internal = line.get("isMeta") or line.get("isCompactSummary")
    return string(line, "type") == "user" and not is_internal and not _results(line)


def _is_typed_mid_turn(line: Record) -> bool:
    attachment = at(line, "attachment")
    is_queued = string(attachment, "type") == "queued_command"
    is_internal = line.get("isMeta") or at(attachment, "isMeta")
    return is_queued and string(attachment, "commandMode") in ("prompt", "") and not is_internal


def _subagents(line: Record) -> list[str]:
    """The ids of those whose result is in the line. Inside a subagent, only the result's text may have the id."""
    named = string(line, "toolUseResult", "agentId")
    if named:
        return [named]
    results = "\n".join(message_text(at(block, "content")) for block in _results(line))
    return re.findall(r"(?m)^agentId: ([\w-]+)", results)


def _read_result(block: object, into: Transcript) -> None:
    call = string(block, "tool_use_id")
    failure = re.match(r"Exit code (\d{1,9})", message_text(at(block, "content")))
    if not at(block, "is_error"):
        into.ended(call, 0)
    elif failure:
        into.ended(call, int(failure[1]))
    else:
        into.refused(call)


def _without_added_context(content: object) -> str:
    """A message's text without reminders, and without what the editor adds: the open file and the selection."""
    blocks = [block for block in items(content) if not _is_from_editor(string(block, "text"))]
    text = message_text(blocks or string(content))
    for tag in ("system-reminder", *dict.fromkeys(re.findall(r"<(ide_[a-z_]{1,30})>", text))):
        text = Transcript.without(tag, text)
    return text.strip()


def _is_from_editor(block: str) -> bool:
    """The whole block, even if the selection holds the tag itself or was cut short."""
    opening = re.match(r"\s*<(ide_[a-z_]+)>", block)
    if not opening:
        return False
    closing = f"</{opening[1]}>"
    return block.rstrip().endswith(closing) or closing not in block


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
