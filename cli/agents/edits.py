"""The kinds of change that the installer makes to an agent's files.

An edit is a pair of pure functions on a file's text, in which an absent file is empty. Adding twice changes nothing,
so the same functions tell whether it is there. A ValueError says why a file cannot take the edit.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from cli.agents import json_text
from core.json_values import Record, items, string

SIGNATURE = "Written by `ox agent install`"
# A teammate may have no ox, or another program of that name, and neither may disturb their agent.
IGNORE_FAILURE = " 2>/dev/null || true"
_PLAIN_COMMAND = rf"(?:\S*/)?ox agent hook \w+(?: --agent[ =][\w-]+)?(?:{re.escape(IGNORE_FAILURE)})?"
_HOOK_COMMAND = re.compile(rf"{_PLAIN_COMMAND}|\{{ {_PLAIN_COMMAND}; \}}")


class Edit(Protocol):
    @property
    def path(self) -> Path: ...

    def added(self, source: str) -> str: ...

    def removed(self, source: str) -> str: ...


@dataclass(frozen=True)
class Hook:
    """One of an event's hooks. An entry that the user has adjusted, such as in its timeout, is kept."""

    path: Path
    event: str
    entry: Record
    replaces: str = ""  # the command that an earlier release wrote for it

    def added(self, source: str) -> str:
        if self.replaces:
            source = source.replace(json.dumps(self.replaces), json.dumps(self.entry["command"]))
        if any(self._find_ours(source)):
            return source
        return json_text.add(source, ("hooks", self.event), self.entry, to_list=True)

    def removed(self, source: str) -> str:
        while keys := next(self._find_ours(source), None):
            source = json_text.remove(source, keys)
        return source

    def _find_ours(self, source: str) -> Iterator[json_text.Keys]:
        """The keys of each hook of ox's: a whole group, or one hook in a group that also has the user's."""
        keys = ("hooks", self.event)
        for number, entry in enumerate(json_text.listed(source, keys)):
            hooks = items(entry, "hooks") or [entry]
            is_ours = [bool(_HOOK_COMMAND.fullmatch(string(hook, "command") or string(hook, "bash"))) for hook in hooks]
            if all(is_ours):
                yield (*keys, number)
            elif any(is_ours):
                yield (*keys, number, "hooks", is_ours.index(True))


@dataclass(frozen=True)
class Default:
    """A key that the file must have. It is removed only when nothing else is left."""

    path: Path
    key: str
    value: object

    def added(self, source: str) -> str:
        present = json_text.value(source, (self.key,)) is not None
        return source if present else json_text.add(source, (self.key,), self.value)

    def removed(self, source: str) -> str:
        return json_text.remove(source, (self.key,)) if json_text.value(source) == {self.key: self.value} else source


@dataclass(frozen=True)
class Entry:
    """A key and its value. If the user has set another value, theirs is kept."""

    path: Path
    keys: tuple[str, ...]
    value: object

    def added(self, source: str) -> str:
        return json_text.add(source, self.keys, self.value) if json_text.value(source, self.keys) is None else source

    def removed(self, source: str) -> str:
        return json_text.remove(source, self.keys) if self._is_ours(json_text.value(source, self.keys)) else source

    def _is_ours(self, found: object) -> bool:
        return found == self.value


class Server(Entry):
    """The entry that starts `ox mcp`. Uninstalling removes it even if the user has adjusted it."""

    def added(self, source: str) -> str:
        check_server(json_text.value(source, self.keys))
        return super().added(source)

    def _is_ours(self, found: object) -> bool:
        return runs_ox(found)


@dataclass(frozen=True)
class Item:
    """A member of a list."""

    path: Path
    keys: tuple[str, ...]
    value: str
    starts_list: bool = True  # whether to create the list if it is missing or empty

    def added(self, source: str) -> str:
        listed = json_text.listed(source, self.keys)
        if self.value in listed or not (listed or self.starts_list):
            return source
        return json_text.add(source, self.keys, self.value, to_list=True)

    def removed(self, source: str) -> str:
        while self.value in json_text.listed(source, self.keys):
            index = json_text.listed(source, self.keys).index(self.value)
            source = json_text.remove(source, (*self.keys, index))
        return source


@dataclass(frozen=True)
class OwnFile:
    """A whole file, which holds the `SIGNATURE`."""

    path: Path
    content: str
    optional: bool = False  # whether the user's own file of that name is accepted instead

    def added(self, source: str) -> str:
        if source.strip() and SIGNATURE not in source:
            if self.optional:
                return source
            raise ValueError("ox did not write it")
        return source if source.split() == self.content.split() else self.content

    def removed(self, source: str) -> str:
        return "" if SIGNATURE in source else source


def runs_ox(server: object) -> bool:
    words = (string(server, "command"), *map(string, items(server, "command")), *map(string, items(server, "args")))
    return bool(re.search(r"\box(?:\.py)? mcp\b", " ".join(filter(None, words))))


def check_server(server: object) -> None:
    """Refuses another program's server named `ox`: approvals go by name, so it would get ox's."""
    if server is not None and not runs_ox(server):
        raise ValueError("it has an MCP server named `ox` that does not run `ox mcp`")
