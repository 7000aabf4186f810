"""What a source asks of a model, and the project's memories as the sources see them."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from core import secrets
from core.search import tokens
from core.workspace.workspace import Workspace
from flows.suggestions.allowance import Progress
from teamctx.memories import lookup
from teamctx.memories.model import CATEGORIES, Memory

T = TypeVar("T")
MOST_SUGGESTIONS, LONGEST_TEXT = 10, 4000  # in one reply; characters, also of a memory that is sent whole
_FORMS = {
    "add": '{"action": "add", "title": "a few words", "text": "the fact, complete in itself", "category": "one of '
    + ", ".join(CATEGORIES)
    + '", "tags": ["word"], "cites": ["path:10-20"], "reason": "why it is worth keeping"}',
    "edit": '{"action": "edit", "memory": "its id", "text": "its whole new text", "title": "only if it must change", '
    '"cites": ["path:10-20"], "reason": "what was wrong"}',
    "merge": '{"action": "merge", "memories": ["id", "id"], "reason": "why they are one"}',
    "retire": '{"action": "retire", "memory": "its id", "reason": "why it no longer helps"}',
}


@dataclass(frozen=True)
class Request:
    source: str
    origin: str
    task: str
    actions: tuple[str, ...]
    material: Mapping[str, str]
    memories: Sequence[Memory]  # those that the reply may name
    read: Mapping[str, str]  # for `Progress.read`, once there is a reply
    citable: Collection[str] | None = None  # the files that a reply must cite from; None allows any of the project's
    agent: str = ""  # that ran the session

    @property
    def instructions(self) -> str:
        forms = "\n".join(_FORMS[action] for action in self.actions)
        return (
            f"{self.task}\nLeave out secrets, guesses and what the listed memories already say. Suggesting nothing is "
            f'fine.\nReply with one JSON object and nothing else: {{"suggestions": [...]}}, with at most '
            f"{MOST_SUGGESTIONS} items. Each has one of these forms, and no other key:\n{forms}\n"
            "Name only the ids of listed memories, each at most once."
        )

    @cached_property
    def data(self) -> dict[str, str]:
        return {label: secrets.redact(text) for label, text in self.material.items()}

    @property
    def digest(self) -> str:
        return digest(json.dumps([self.source, self.data]))


@dataclass(frozen=True)
class Survey:
    """One run's view of a project. It reads the memories only if a source needs them."""

    here: Workspace
    progress: Progress
    skipped: list[tuple[str, str]] = field(default_factory=list)  # what, and why

    @cached_property
    def visible(self) -> list[Memory]:
        return [each.memory for each in lookup.every(self.here)]

    @cached_property
    def own(self) -> list[Memory]:
        """Those that a suggestion may change, oldest first. An edit of a forked one would choose between its texts."""
        mine = (each for each in self.visible if (each.now.scope, each.now.project) == ("project", self.here.key))
        current = (each for each in mine if each.now.state in ("active", "stale") and each.now.enabled)
        return sorted((each for each in current if not each.forks), key=lambda each: each.id)

    @cached_property
    def _words(self) -> list[set[str]]:
        return [set(tokens.split(f"{each.now.title} {each.now.text}")) - tokens.STOP_WORDS for each in self.own]

    def related(self, text: str) -> list[Memory]:
        """Its own memories that share words with the text, those with the largest share first."""
        said = set(tokens.split(text))
        shares = (len(held & said) / (len(held) + 3) for held in self._words)
        ranked = sorted(zip(shares, self.own, strict=True), key=lambda pair: -pair[0])
        return [memory for score, memory in ranked if score]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def fitting(items: Iterable[T], spelled: Callable[[T], str], room: int) -> tuple[list[T], str]:
    """The first items that fit in so many characters, and their text."""
    kept, lines = [], []
    for item in items:
        line = spelled(item)
        room -= len(line) + 1
        if room < 0:
            break
        kept.append(item)
        lines.append(line)
    return kept, "\n".join(lines)


def in_full(memories: Iterable[Memory], room: int) -> tuple[list[Memory], str]:
    """As `fitting`, for memories. A long one is left out, not cut: an edit would lose what the model did not see."""

    def spelled(memory: Memory) -> str:
        row = {"id": memory.id, "title": memory.now.title, "text": memory.now.text, "pinned": memory.now.pinned}
        return json.dumps({name: value for name, value in row.items() if value}, ensure_ascii=False)

    return fitting((each for each in memories if len(each.now.text) <= LONGEST_TEXT), spelled, room)
