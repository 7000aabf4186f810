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
from cli.agents.fields import Fields, items, text

SIGNATURE = "Written by `ox agent install`"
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
    entry: Fields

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
            ours = [bool(_OURS.fullmatch(text(each, "command"))) for each in items(entry, "hooks") or [entry]]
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
class OwnFile:
    """A whole file, which holds the `SIGNATURE`."""

    path: Path
    content: str

    def added(self, source: str) -> str:
        if source.strip() and SIGNATURE not in source:
            raise ValueError("ox did not write it")
        return source if source.split() == self.content.split() else self.content

    def removed(self, source: str) -> str:
        return "" if SIGNATURE in source else source


def hook_command(agent: Agent, event: str) -> str:
    return f"ox agent hook {event} --agent {agent.name}{_HARMLESS}"


def hook_groups(agent: Agent, path: Path, timeout: int = 10, end_timeout: int = 10) -> list[Edit]:
    """The agent's hooks, in the nested shape that Claude Code, Codex and Gemini CLI share."""

    def group(event: str) -> Fields:
        limit = end_timeout if agent.events[event] == END else timeout
        return {"hooks": [{"type": "command", "command": hook_command(agent, event), "timeout": limit}]}

    return [Hook(path, event, group(event)) for event in agent.events]
