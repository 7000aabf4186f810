"""Collects a session's entries as a reader finds them, so that no reader holds a whole transcript in memory."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from io import TextIOWrapper
from pathlib import Path
from typing import Literal

from core import json_values
from core.json_values import Record
from ledger.digest import Entry

LONGEST_LINE = 32 << 20  # characters; a longer one holds a tool's output or an image, and is skipped
_Kind = Literal["user", "assistant", "command", "file"]


class Transcript:
    def __init__(self) -> None:
        self.model = ""
        # Entries in order, grouped under the id of the tool call or message that a later line may revise.
        self._groups: dict[object, list[Entry]] = {}
        self._message_id = ""

    def entries(self) -> list[Entry]:
        return [entry for group in self._groups.values() for entry in group]

    def lines(self, path: str) -> Iterator[Record]:
        """The objects of a JSON Lines file. A session that never had a prompt has no file."""
        if not Path(path).is_file():
            return
        with open(path, "rb") as data:
            encoding = json.detect_encoding(data.peek(4)[:4])
            file = TextIOWrapper(data, encoding, "replace")
            while line := file.readline(LONGEST_LINE):
                record = self.parsed(line)
                if record:
                    yield record

    @staticmethod
    def parsed(source: str) -> Record:
        """One record. A damaged or half-written one reads as empty."""
        return json_values.load(source) or {}

    @staticmethod
    def without(tag: str, said: str) -> str:
        """The text without the blocks that an agent adds under that tag."""
        return re.sub(rf"(?s)<{tag}>(?:(?!</?{tag}>).)*+</{tag}>", "", said)

    def message(self, role: str, said: str, time: str = "") -> None:
        self._add("user" if role == "user" else "assistant", said, time)

    def command(self, line: str, time: str = "", exit_code: int | None = None, call: str = "") -> None:
        self._add("command", line, time, exit_code, call)

    def files(self, paths: list[str], time: str = "", call: str = "") -> None:
        for path in paths:
            self._add("file", path, time, call=call)

    def ended(self, call: str, exit_code: int) -> None:
        """Gives a tool call's command its exit code."""
        group = self._groups.get(call, [])
        group[:] = [replace(each, exit_code=exit_code) if each.type == "command" else each for each in group]

    def refused(self, call: str) -> None:
        """Drops a tool call that did not run."""
        self._groups.pop(call, None)

    def again(self, message: str) -> None:
        """Starts a message again: the entries added next replace its earlier ones."""
        self._message_id = message
        if message:
            self._groups[message] = []

    def _add(self, kind: _Kind, text: str, time: str, exit_code: int | None = None, call: str = "") -> None:
        if text.strip():
            group = call or self._message_id or object()
            self._groups.setdefault(group, []).append(Entry(kind, text.strip(), time, exit_code))
