"""Collects a session's entries as a reader finds them, so that no reader holds a whole transcript in memory."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from io import TextIOWrapper
from pathlib import Path
from typing import Literal

from core.json_values import Record
from ledger.digest import Entry

LONGEST_LINE = 32 << 20  # characters; a longer one holds a tool's output or an image, and is skipped


class Transcript:
    def __init__(self) -> None:
        self.model = ""
        # Entries in order, grouped under the id of the tool call or message that a later line may revise.
        self._groups: dict[object, list[Entry]] = {}
        self._message = ""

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
                if found := self.parsed(line):
                    yield found

    @staticmethod
    def parsed(source: str) -> Record:
        """One record. A damaged or half-written one reads as empty."""
        try:
            value = json.loads(source)
        except (ValueError, TypeError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}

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
        group = self._groups.get(call, [])
        group[:] = [replace(each, exit_code=exit_code) if each.type == "command" else each for each in group]

    def refused(self, call: str) -> None:
        self._groups.pop(call, None)

    def again(self, message: str) -> None:
        """What is added next replaces what this message held so far."""
        self._message = message
        if message:
            self._groups[message] = []

    def _add(
        self,
        kind: Literal["user", "assistant", "command", "file"],
        said: str,
        time: str,
        exit_code: int | None = None,
        call: str = "",
    ) -> None:
        if said := said.strip():
            self._groups.setdefault(call or self._message or object(), []).append(Entry(kind, said, time, exit_code))
