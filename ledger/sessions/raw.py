"""`raw.jsonl`: a header, the entries, and a footer once the session has ended."""

import hashlib
from collections.abc import Iterator, Sequence
from string import ascii_letters, digits

from core import json_values
from core.json_values import Record, string
from ledger.digest import Entry

_TOOLS = {"command": "bash", "file": "file"}
_HEADER = ("version", "created_at", "agent_id", "agent_type", "model", "username")
_LETTERS = ascii_letters + digits


def tag(seed: str, length: int) -> str:
    """Letters and digits derived from `seed`, so that saving again changes nothing."""
    digest = hashlib.sha256(seed.encode(errors="replace")).digest()
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:length])


def dump(meta: Record, entries: Sequence[Entry]) -> bytes:
    lines: list[Record] = [{"type": "header", "metadata": {key: meta[key] for key in _HEADER if key in meta}}]
    time = meta["created_at"]
    for number, entry in enumerate(entries):
        line: Record = {"type": entry.type, "content": entry.text}
        if entry.type in _TOOLS:
            line = {"type": "tool", "content": "", "tool_name": _TOOLS[entry.type], "tool_input": entry.text}
        if entry.exit_code is not None:
            line["exit_code"] = entry.exit_code
        time = entry.time or time
        lines.append(line | {"timestamp": time, "seq": number, "eid": tag(f"{meta['session_id']}.{number}", 5)})
    if "stopped_at" in meta:
        lines.append({"type": "footer", "closed_at": meta["stopped_at"], "entry_count": len(entries)})
    return b"".join(map(json_values.line, lines))


def parse(data: bytes) -> Iterator[Entry]:
    """SageOx's system messages and tool output are left out, as are lines that cannot be read."""
    for _, line in json_values.lines(data):
        kind = string(line, "type")
        time = json_values.time(line, "timestamp") or json_values.time(line, "ts")
        tool = string(line, "tool_name")
        tool_input = string(line, "tool_input")
        if kind == "user":
            yield Entry("user", string(line, "content"), time)
        elif kind == "assistant":
            yield Entry("assistant", string(line, "content"), time)
        elif kind == "tool" and tool == _TOOLS["file"]:
            yield Entry("file", tool_input, time)
        elif kind == "tool" and (tool or tool_input):
            command = tool_input if tool.lower() == _TOOLS["command"] else f"{tool} {tool_input}".strip()
            yield Entry("command", command, time, json_values.number(line, "exit_code"))
