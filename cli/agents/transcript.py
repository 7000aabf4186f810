"""Collects a session's entries as a reader finds them, so that no reader holds a whole transcript in memory."""

import json
import re
from collections.abc import Container, Iterator
from dataclasses import replace
from io import TextIOWrapper
from pathlib import Path
from typing import Literal

from core import json_values, text
from core.json_values import Record
from ledger.digest import Entry

LONGEST_LINE = 32 << 20  # characters; a longer one holds a tool's output or an image, and is skipped
LARGEST_DOCUMENT = 256 << 20  # bytes of a transcript that is one JSON document, and so is read whole
_Kind = Literal["user", "assistant", "command", "file"]


class Transcript:
    def __init__(self) -> None:
        self.model = ""
        self.turn = ""  # the entries added next belong to it, and a rewind drops them with it
        self.rewound: list[Entry] = []
        self.is_whole = False  # whether the source is sure to hold the session from its start
        # Entries in order, grouped under the id of the tool call or message that a later line may revise.
        self._groups: dict[object, list[Entry]] = {}
        self._turn_of_group: dict[object, str] = {}
        self._message_id = ""
        self._unexplained = 0  # records that may have held conversation

    def __contains__(self, call: str) -> bool:
        return call in self._groups

    def entries(self) -> list[Entry]:
        return [entry for group in self._groups.values() for entry in group]

    @property
    def is_unreadable(self) -> bool:
        """Whether it yielded nothing, though it holds more than a session does before its first prompt."""
        return self._unexplained > 0 and not self.entries() and not self.rewound

    def count_record(self) -> None:
        self._unexplained += 1

    def expect_nothing(self) -> None:
        """Says that the last record was understood, so it is no failure if it yields no entry."""
        self._unexplained -= 1

    def lines(self, path: str) -> Iterator[Record]:
        """The objects of a JSON Lines file. A session that never had a prompt may have no file."""
        if not Path(path).is_file():
            return
        with open(path, "rb") as data:
            encoding = json.detect_encoding(data.peek(4)[:4])
            file = TextIOWrapper(data, encoding, "replace")
            while line := file.readline(LONGEST_LINE):
                record = self.parsed(line)
                is_half_written = not record and line.startswith("{") and not line.endswith("\n")
                if line.strip() and not is_half_written:
                    self.count_record()
                if record:
                    yield record

    def records(self, path: str, key: str) -> Iterator[Record]:
        """Like `lines`, for an agent that may also write one document, with the records in a list under `key`."""
        document = _indented_document(Path(path))
        if document:
            self.count_record()
        for record in [document] if document else self.lines(path):
            yield record
            for inner in json_values.items(record, key, of=dict):
                self.count_record()
                yield inner

    @staticmethod
    def parsed(source: str) -> Record:
        """One record. A damaged or half-written one reads as empty."""
        return json_values.load(source) or {}

    @staticmethod
    def without(tag: str, said: str) -> str:
        """The text without the blocks that an agent adds under that tag."""
        return re.sub(rf"(?s)<{tag}>(?:(?!</?{tag}>).)*+</{tag}>", "", said)

    def message(self, role: str, said: str, time: str = "", call: str = "") -> None:
        self._add("user" if role == "user" else "assistant", said, time, call=call)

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

    def rewind(self, turns: Container[str]) -> None:
        """Moves the entries of those turns to `rewound`."""
        for group in list(self._groups):
            if self._turn_of_group.get(group, "") in turns:
                self.rewound += self._groups.pop(group)

    def again(self, message: str) -> None:
        """Starts a message again: the entries added next replace its earlier ones."""
        self._message_id = message
        if message:
            self._groups[message] = []

    def _add(self, kind: _Kind, said: str, time: str, exit_code: int | None = None, call: str = "") -> None:
        if said.strip():
            group = call or self._message_id or object()
            self._turn_of_group[group] = self.turn
            self._groups.setdefault(group, []).append(Entry(kind, said.strip(), time, exit_code))


def _indented_document(path: Path) -> Record | None:
    if not path.is_file() or path.stat().st_size > LARGEST_DOCUMENT:
        return None
    with path.open("rb") as file:
        start = file.read(64)
        if not re.match(r"\s*\{\s*\n", text.leniently(start)):
            return None
        return json_values.load(start + file.read())
