"""A curated memory: its fields, and the versions that it goes through."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from core import formats, letters, markdown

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
# Beside the versions in a memory's folder, each named by a version's id. The first release reads only `.md` files.
DRAFT = ".draft"  # a version that waits for review
REJECTED = ".rejected"
SESSION = ".session"  # the id of the agent's session that wrote it
UNTITLED = "(untitled)"
_LONGEST_HEADING = 80
# A target may start with `#`, as wadachi's `[[#12]]` does before it is imported.
LINK = re.compile(r"\[\[(#?[^\[\]|#\n]{1,200})(#[^\[\]|\n]{0,200})?(?:\|([^\[\]\n]{0,200}))?\]\]")


class Link(NamedTuple):
    """`[[target#anchor|label]]`. The three parts are also the three groups of `LINK`."""

    target: str
    anchor: str = ""  # with its `#`
    label: str = ""

    def __str__(self) -> str:
        label = f"|{self.label}" if self.label else ""
        return f"[[{self.target}{self.anchor}{label}]]"


def replace_links(text: str, replacement: Callable[[Link], Link | str | None]) -> str:
    """Replaces each link outside code. Where `replacement` returns None, the link stays as it was written."""

    def replaced(found: re.Match[str]) -> str:
        target, anchor, label = found.groups("")
        new = replacement(Link(target.strip(), anchor, label))
        return found[0] if new is None else str(new)

    if "[[" not in text:
        return text
    return "".join(piece if is_code else LINK.sub(replaced, piece) for piece, is_code in markdown.split_code(text))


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
        """The title, else the start of the text. Only a deletion, which has neither, has an empty heading."""
        if self.title.strip():
            return self.title
        lines = (line.lstrip("# ").strip() for line in self.text.strip().split("\n"))
        first = next(filter(None, lines), "")
        if not first:
            return "" if self.state in GONE else UNTITLED
        if len(first) > _LONGEST_HEADING:
            return first[: _LONGEST_HEADING - 1].rsplit(" ", 1)[0] + "…"
        return first

    @property
    def links(self) -> list[str]:
        """The targets of `[[id]]`, `[[slug]]` and `[[slug|label]]`, outside code."""
        prose = (markdown.without_code(text) for text in (self.text, self.rationale, self.alternatives) if "[[" in text)
        targets = (found[1].strip() for text in prose for found in LINK.finditer(text))
        return list(dict.fromkeys(target for target in targets if not target.startswith("#")))

    def differences(self, other: "Fields") -> list[str]:
        """The names of the fields in which the two differ."""
        return [name for name in NAMES if getattr(self, name) != getattr(other, name)]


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
    fault: str = ""  # why its file cannot be read whole; the rest is then what could be salvaged
    session: str = ""
    is_draft: bool = False


@dataclass(frozen=True)
class Memory:
    id: str
    versions: tuple[Version, ...]  # each after those that it replaces
    heads: tuple[Version, ...]  # those that nothing replaces
    now: Fields  # the heads read as one
    forks: Mapping[str, tuple[Version, ...]]  # for each field that was changed two ways at once, who changed it
    newer_format: bool = False  # a newer ox wrote one of its versions, so `now` must not be shown as current

    @property
    def head_ids(self) -> tuple[str, ...]:
        """Sorted. They name the state that it is in."""
        return tuple(sorted(head.id for head in self.heads))

    @property
    def unreadable(self) -> list[Version]:
        """The heads whose files cannot be read whole."""
        return [head for head in self.heads if head.fault]

    @property
    def faults(self) -> list[str]:
        """What is wrong with it as it stands, each as "path: reason". An edit or a deletion can mend it."""
        if self.newer_format:
            newer = (version for version in self.versions if version.fault == formats.NEWER)
            return [f"{path_of(self.id, version.id)}: {version.fault}" for version in newer]
        if self.now.state in GONE:
            return []
        faults = [f"{path_of(self.id, head.id)}: {head.fault}" for head in self.unreadable]
        for name, choices in CHOICES.items():
            value = getattr(self.now, name)
            if value not in choices:
                faults.append(f"{self.path}: its {name}, {value[:40]!r}, is unknown")
        if not (faults or self.now.title.strip() or self.now.text.replace("#", "").strip()):
            faults.append(f"{self.path}: it has no title and no text")
        return faults

    @property
    def path(self) -> str:
        head = self.heads[-1]
        return path_of(self.id, head.id, DRAFT if head.is_draft else ".md")

    @property
    def drafts(self) -> list[Version]:
        """Its versions that wait for review. It has some only as their author reads it."""
        return [version for version in self.versions if version.is_draft]

    @property
    def forked_texts(self) -> list[str]:
        """Each concurrent edit's text, while they clash. Empty otherwise."""
        rivals = self.forks.get("text") or [version for clash in self.forks.values() for version in clash]
        return list({version.id: version.fields.text for version in rivals}.values())

    def said(self, name: str, between: str = "\n\nOr, edited at the same time:\n\n") -> str:
        """One of the `PROSE` fields, with each rival wording while they clash."""
        wordings = [getattr(version.fields, name) for version in self.forks.get(name, ())]
        return between.join(wordings) or getattr(self.now, name)

    @property
    def by_agent(self) -> bool:
        """Whether no person has written any of its texts."""
        writers = {version.fields.text: version.agent for version in reversed(self.versions) if version.fields.text}
        return all(writers.values())

    @property
    def edited(self) -> str:
        return max(version.at for version in self.heads)


def path_of(memory: str, version: str, ending: str = ".md") -> str:
    return f"{FOLDER}/{memory}/{version}{ending}"


def slug_of(title: str) -> str:
    return first_slug_of(title) if title.isascii() else "-".join(letters.words(title))[:80].rstrip("-")


def first_slug_of(title: str) -> str:
    """As the first release made it, splitting words at combining marks. Stored slugs and import keys hold these."""
    return "-".join(re.findall(r"[^\W_]+", title.casefold()))[:80].rstrip("-")
