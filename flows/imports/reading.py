"""What every format's reader produces. A reader knows nothing of repositories, and writes nothing."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from core import clock, dates, front_matter
from core.errors import BadInput
from core.front_matter import Page
from teamctx.memories.model import CATEGORIES, Fields, Version

AUTHOR_KEYS = ("author", "authors")
DATE_KEYS = ("modified", "updated", "created", "date")

ALREADY_HERE = "It is already here"  # how the reason starts for skipping what ox has


@dataclass(frozen=True)
class Remark:
    source: str
    reason: str


@dataclass(frozen=True)
class Item:
    """One memory in the source. Its versions and its successor still have the source's ids."""

    source: str  # its file, line or row, for messages
    versions: tuple[Version, ...]
    # The same in every copy of the source and in no other source, so never a path or a row number alone.
    # Empty where the format has no such thing: the memory is then identified by its text.
    identity: str = ""
    project: str = ""  # as the source calls it; empty when it belongs to none
    names: tuple[str, ...] = ()  # what links may call it, the most specific first
    id: str = ""  # its id in ox, if it came from ox
    exact: bool = False  # its versions are ox's own, and are stored as they are
    faults: Mapping[str, str] = field(default_factory=dict)  # why a version could not be read
    # The other forms in which an import may have stored it, such as its whole file, or each of its sections.
    other_forms: tuple[tuple[Fields, ...], ...] = ()
    fragments: tuple[Fields, ...] = ()  # what the first release made of its lines, if it read them as a list
    is_decision_record: bool = False  # a later import may bring a new status for it

    def with_fields(self, **changes: Any) -> "Item":
        versions = (replace(each, fields=replace(each.fields, **changes)) for each in self.versions)
        return replace(self, versions=tuple(versions))


@dataclass(frozen=True)
class Reading:
    items: list[Item] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)
    lost: list[Remark] = field(default_factory=list)  # details that ox has no place for

    @property
    def projects(self) -> list[str]:
        return sorted({item.project for item in self.items} - {""})

    def skip(self, source: str, reason: str) -> None:
        self.skipped.append(Remark(source, reason))

    def note_loss(self, source: str, reason: str) -> None:
        self.lost.append(Remark(source, reason))

    @contextmanager
    def skipping(self, source: str) -> Iterator[None]:
        """Records an error in the block as a skipped item, so that one bad item does not stop the rest."""
        try:
            yield
        except (BadInput, ValueError) as error:
            self.skip(source, reason_of(error))

    def time(self, source: str, spelt: object) -> str:
        """Returns a timestamp. For a date that cannot be read it returns "", and the memory is still imported."""
        try:
            return clock.stamp(dates.parse(str(spelt), "Its date")) if spelt else ""
        except BadInput as error:
            self.note_loss(source, str(error))
            return ""

    def is_private(self, source: str, page: Page) -> bool:
        """Also reports a mark that cannot be read."""
        if page.unread_mark:
            self.note_loss(source, f"Its `{page.unread_mark}` cannot be read, so it stays personal.")
        return page.private

    def category(self, source: str, word: str, default: str = "note") -> str:
        word = word.strip().lower()
        if word in CATEGORIES:
            return word
        if word:
            self.note_loss(source, f"ox has no category {word[:40]!r}, so it is a {default}.")
        return default


def author_of(page: Page) -> str:
    authors = front_matter.words(page.values.get("author") or page.values.get("authors"))
    return ", ".join(authors)[:100]


def reason_of(error: Exception) -> str:
    return error.message if isinstance(error, BadInput) else f"It cannot be read: {error}."
