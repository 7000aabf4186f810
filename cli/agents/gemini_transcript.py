"""Reads Gemini CLI's transcript: a log of messages, or in older versions one JSON document that lists them."""

import re

from cli.agents.agent import Agent, message_text
from cli.agents.transcript import Transcript
from core.json_values import Record, at, items, string

_NOTICES = ("info", "warning", "error")
_HEADER_KEYS = {"sessionId", "projectHash", "startTime", "lastUpdated", "kind", "summary", "directories", "messages"}


def read(agent: Agent, path: str, into: Transcript) -> None:
    order: dict[str, None] = {}  # the messages' ids
    for line in into.records(path, "messages"):
        message = string(line, "id")
        target = string(line, "$rewindTo")
        if target in order:  # that message goes too
            ids = list(order)
            position = ids.index(target)
            into.rewind(set(ids[position:]))
            order = dict.fromkeys(ids[:position])
        elif message:
            order[message] = None
        if _is_bookkeeping(line):
            into.expect_nothing()
        elif string(line, "type") in ("user", "gemini"):
            into.turn = message or into.turn
            into.again(message)  # a message is appended again whenever it changes
            _read_message(agent, line, into)


def _is_bookkeeping(line: Record) -> bool:
    is_header = line.keys() <= _HEADER_KEYS
    is_revision = any(key in line for key in ("$set", "$patch", "$rewindTo"))
    return is_header or is_revision or string(line, "type") in _NOTICES


def _read_message(agent: Agent, message: Record, into: Transcript) -> None:
    time = string(message, "timestamp")
    # A slash command is sent as its whole prompt, and displayed as it was typed.
    content = message_text(message.get("displayContent")) or message_text(message.get("content"))
    text = into.without("hook_context", content)
    into.model = string(message, "model") or into.model
    if content:
        into.expect_nothing()
    if not text.lstrip().startswith("<session_context>"):
        typed = text.partition("--- Content from referenced files ---")[0]
        into.message(string(message, "type"), typed, time)
    for call in items(message, "toolCalls"):
        tool = string(call, "name")
        status = string(call, "status")
        if tool == "run_shell_command" and status != "cancelled":
            into.command(string(call, "args", "command"), time, _exit_code(call))
        elif tool in ("write_file", "replace") and status == "success":
            into.files(agent.files(at(call, "args")), time)


def _exit_code(call: object) -> int | None:
    output = "\n".join(string(part, "functionResponse", "response", "output") for part in items(call, "result"))
    codes = re.findall(r"(?m)^Exit Code: (-?\d{1,9})$", output)
    if codes:
        return int(codes[-1])
    return 0 if string(call, "status") == "success" else None
