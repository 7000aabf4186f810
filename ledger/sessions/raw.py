"""`raw.jsonl`: a header, the entries, and a footer once the session has ended."""

import hashlib
import string
from collections.abc import Iterator, Sequence

from core import json_values, text
from ledger.digest import Entry

_TOOLS = {"command": "bash", "file": "file"}
_HEADER = ("version", "created_at", "agent_id", "agent_type", "model", "username")
_LETTERS = string.ascii_letters + string.digits


def tag(seed: str, length: int) -> str:
    """Letters and digits that are the same each time, so that saving again changes nothing."""
    digest = hashlib.sha256(seed.encode(errors="replace")).digest()
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:length])


def dump(meta: json_values.Record, entries: Sequence[Entry]) -> bytes:
    lines: list[json_values.Record] = [
        {"type": "header", "metadata": {key: meta[key] for key in _HEADER if key in meta}}
    ]
    time = meta["created_at"]
    for number, entry in enumerate(entries):
        line: json_values.Record = {"type": entry.type, "content": entry.text}
        if entry.type in _TOOLS:
            line = {"type": "tool", "content": "", "tool_name": _TOOLS[entry.type], "tool_input": entry.text}
        if entry.exit_code is not None:
            line["exit_code"] = entry.exit_code
        time = entry.time or time
        lines.append(line | {"timestamp": time, "seq": number, "eid": tag(f"{meta['session_id']}.{number}", 5)})
    if "stopped_at" in meta:
        lines.append({"type": "footer", "closed_at": meta["stopped_at"], "entry_count": len(entries)})
    return b"".join(json_values.dump(line, indent=None) for line in lines)


def parse(data: bytes) -> Iterator[Entry]:
    """SageOx's system messages and tool output are left out, as are lines that cannot be read."""
    for line in text.leniently(data).split("\n"):
        fields = json_values.load(line.encode()) or {}
        kind, time = (
            json_values.string(fields, "type"),
            json_values.time(fields, "timestamp") or json_values.time(fields, "ts"),
        )
        tool, given, code = (
            json_values.string(fields, "tool_name"),
            json_values.string(fields, "tool_input"),
            fields.get("exit_code"),
        )
        if kind in ("user", "assistant"):
            yield Entry("user" if kind == "user" else "assistant", json_values.string(fields, "content"), time)
        elif kind == "tool" and tool == _TOOLS["file"]:
            yield Entry("file", given, time)
        elif kind == "tool" and (tool or given):
            line = given if tool.lower() == _TOOLS["command"] else f"{tool} {given}".strip()
            yield Entry("command", line, time, code if type(code) is int else None)
