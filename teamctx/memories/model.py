"""A curated memory: its fields, and the versions that it goes through."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

FOLDER = "memory/notes"
CATEGORIES = (
    "architecture", "bugfix", "config", "pattern", "context", "reference",
    "note", "preference", "decision", "gotcha", "howto",
)  # fmt: skip
SCOPES = ("project", "team", "personal")
SHOWN = ("always", "files", "title", "search")
STATES = ("active", "stale", "retired", "deleted", "moved")
GONE = ("deleted", "moved")
CHOICES = {"category": CATEGORIES, "scope": SCOPES, "shown": SHOWN, "state": STATES}
PROSE = ("text", "rationale", "alternatives")
PEOPLE_ONLY = ("pinned", "shown", "paths", "enabled", "expires", "scope", "project")
_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})(?:[|#][^\[\]\n]{0,200})?\]\]")
_CODE = re.compile(r"^```.*?(?:^```|\Z)|`[^`\n]*`", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Citation:
    path: str  # a file, folder or glob, from the project's root
    lines: str = ""  # "10-20"
    commit: str = ""  # empty outside git
    hash: str = ""  # of the cited text, so that checking needs no commit that a teammate may lack
    size: int = 0
    project: str = ""

    def __str__(self) -> str:
        return f"{self.path}:{self.lines}" if self.lines else self.path


@dataclass(frozen=True)
class Fields:
    """All that an edit can change. Concurrent edits merge field by field."""

    text: str = ""
    title: str = ""  # empty takes the start of the text
    slug: str = ""  # made once, so that links outlive a change of title
    category: str = "note"
    tags: tuple[str, ...] = ()
    scope: str = "project"
    project: str = ""  # only with the scope `project`
    rationale: str = ""
    alternatives: str = ""
    citations: tuple[Citation, ...] = ()
    state: str = "active"
    reason: str = ""  # why it is stale or retired
    successor: str = ""
    pinned: bool = False
    shown: str = "always"
    paths: tuple[str, ...] = ()  # the globs for `shown: files`
    enabled: bool = True
    expires: str = ""  # the last UTC day on which agents see it
    unreviewed: bool = False  # saved from a suggestion that no person looked at
    origin: str = ""  # what it was imported from, so that importing again adds nothing
    extra: Mapping[str, Any] = field(default_factory=dict)  # fields of a newer ox, kept as they are

    @property
    def heading(self) -> str:
        line = self.title or self.text.strip().partition("\n")[0].lstrip("# ").strip()
        return line if self.title or len(line) <= 80 else line[:79].rsplit(" ", 1)[0] + "…"

    @property
    def links(self) -> list[str]:
        """The targets of `[[id]]`, `[[slug]]` and `[[slug|label]]`, outside code."""
        prose = _CODE.sub("", "\n".join((self.text, self.rationale, self.alternatives)))
        return list(dict.fromkeys(found[1].strip() for found in _LINK.finditer(prose)))


NAMES = tuple(each.name for each in fields(Fields))


@dataclass(frozen=True)
class Version:
    id: str
    fields: Fields
    replaces: tuple[str, ...] = ()
    at: str = ""
    author: str = ""
    agent: str = ""  # empty when a person wrote it
    branch: str = ""
    commit: str = ""


@dataclass(frozen=True)
class Memory:
    id: str
    versions: tuple[Version, ...]  # each after those that it replaces
    heads: tuple[Version, ...]  # those that nothing replaces
    now: Fields  # the heads read as one
    forks: Mapping[str, tuple[Version, ...]]  # for each field that was changed two ways at once, who changed it

    @property
    def path(self) -> str:
        return path_of(self.id, self.heads[-1].id)

    @property
    def forked_texts(self) -> list[str]:
        """Each concurrent edit's text, while they clash. Empty otherwise."""
        rivals = self.forks.get("text") or [version for each in self.forks.values() for version in each]
        return [version.fields.text for version in {version.id: version for version in rivals}.values()]

    def said(self, name: str, between: str = "\n\nOr, edited at the same time:\n\n") -> str:
        """One of the `PROSE` fields, with each rival wording while they clash."""
        return between.join(getattr(each.fields, name) for each in self.forks.get(name, ())) or getattr(self.now, name)

    @property
    def by_agent(self) -> bool:
        """Whether no person has written any of its texts."""
        writers = {version.fields.text: version.agent for version in reversed(self.versions) if version.fields.text}
        return all(writers.values())

    @property
    def edited(self) -> str:
        return max(version.at for version in self.heads)


def path_of(memory: str, version: str) -> str:
    return f"{FOLDER}/{memory}/{version}.md"


def slug_of(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.casefold()))[:80].rstrip("-")
