"""The kinds of change that the installer makes to an agent's files.

An edit is a pair of pure functions on a file's text, in which an absent file is empty. Adding twice changes nothing,
so the same functions tell whether it is there. A ValueError says why a file cannot take the edit.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from cli.agents import json_text
from cli.agents.agent import END, Agent
from core.json_values import Record, items, string

SIGNATURE = "Written by `ox agent install`"
REMEMBER = "Save a fact in the team's memory"
# A teammate may have no ox, or another program of that name, and neither may disturb their agent.
_HARMLESS = " 2>/dev/null || true"
_OURS = re.compile(rf"(?:\S*/)?ox agent hook \w+(?: --agent[ =][\w-]+)?(?:{re.escape(_HARMLESS)})?")


class Edit(Protocol):
    @property
    def path(self) -> Path: ...

    def added(self, source: str) -> str: ...

    def removed(self, source: str) -> str: ...


@dataclass(frozen=True)
class Hook:
    """One of an event's hooks. An entry that the user has adjusted, in its timeout say, counts and is kept."""

    path: Path
    event: str
    entry: Record

    def added(self, source: str) -> str:
        if any(self._ours(source)):
            return source
        return json_text.add(source, ("hooks", self.event), self.entry, to_list=True)

    def removed(self, source: str) -> str:
        while keys := next(self._ours(source), None):
            source = json_text.remove(source, keys)
        return source

    def _ours(self, source: str) -> Iterator[json_text.Keys]:
        keys = ("hooks", self.event)
        for number, entry in enumerate(json_text.listed(source, keys)):
            ours = [bool(_OURS.fullmatch(string(each, "command"))) for each in items(entry, "hooks") or [entry]]
            if any(ours):
                yield (*keys, number) if all(ours) else (*keys, number, "hooks", ours.index(True))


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
    """A key and its value. A value of the user's own counts, and is kept."""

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
    """The entry that starts `ox mcp`. It is ox's however the user has adjusted it."""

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
    starts_list: bool = True

    def added(self, source: str) -> str:
        if self.value in (listed := json_text.listed(source, self.keys)) or not (listed or self.starts_list):
            return source
        return json_text.add(source, self.keys, self.value, to_list=True)

    def removed(self, source: str) -> str:
        while self.value in (listed := json_text.listed(source, self.keys)):
            source = json_text.remove(source, (*self.keys, listed.index(self.value)))
        return source


@dataclass(frozen=True)
class OwnFile:
    """A whole file, which holds the `SIGNATURE`."""

    path: Path
    content: str
    optional: bool = False  # a file of the user's own may stand in its place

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
    """Approvals go by the server's name, so they must not land on another program."""
    if server is not None and not runs_ox(server):
        raise ValueError("it has an MCP server named `ox` that does not run `ox mcp`")


def mcp_server(path: Path, *arguments: str) -> Edit:
    """In the shape that Claude Code, Gemini CLI and Cursor share."""
    return Server(path, ("mcpServers", "ox"), {"command": "ox", "args": ["mcp", *arguments]})


def remember_prompt(given: str) -> str:
    return (
        "Save this in the team's memory. First look for it with ox's memory_search tool. If a memory covers it, bring\n"
        "that one up to date with memory_update; otherwise use memory_write. Word it so that it makes sense without\n"
        "this conversation, and cite the files that it rests on. If nothing is given, save the most useful lasting\n"
        f"fact from this conversation. Then tell me what you saved, and its id.\n\nWhat to remember: {given}\n"
    )


def remember_command(settings: Path, given: str = "$ARGUMENTS") -> Edit:
    content = f"---\n# {SIGNATURE}\ndescription: {REMEMBER}\n---\n{remember_prompt(given)}"
    return OwnFile(settings / "commands/remember.md", content, optional=True)


def hook_command(agent: Agent, event: str) -> str:
    return f"ox agent hook {event} --agent {agent.name}{_HARMLESS}"


def hook_groups(agent: Agent, path: Path, timeout: int = 10, end_timeout: int = 10) -> list[Edit]:
    """The agent's hooks, in the nested shape that Claude Code, Codex and Gemini CLI share."""

    def group(event: str) -> Record:
        limit = end_timeout if agent.events[event] == END else timeout
        return {"hooks": [{"type": "command", "command": hook_command(agent, event), "timeout": limit}]}

    return [Hook(path, event, group(event)) for event in agent.events]
