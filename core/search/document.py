"""A record as search sees it, and the sources that record types hand in to say which files hold their records.

The prompt hook has about 25 ms of its own, so the modules that it loads import neither `typing`, `dataclasses` nor
`pathlib`. That is why these are plain classes.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SUPERSEDED = "superseded"  # found only on request
STALE = "stale"  # found, but never above its successor
DISTILLED = "distilled"  # it repeats observations, so it ranks below them and is never offered unasked
RETRACTION = "retraction"  # a kind that is never found: the `how` and `other` of a `standing.Effect` are its details


class Document:
    def __init__(
        self,
        *,
        id: str,
        kind: str,
        path: str,
        text: str,
        title: str = "",
        author: str = "",
        time: str = "",
        project: str = "",
        files: Sequence[str] = (),
        state: str = "",
        note: str = "",
        until: str = "",
        details: "Mapping[str, Any] | None" = None,
        keys: Sequence[tuple[str, str]] = (),
        digest: int = 0,
    ) -> None:
        self.id = id
        self.kind = kind
        self.path = path  # inside its repository
        self.text = text
        self.title = title  # empty when the first line of the text is the title
        self.author = author
        self.time = time  # as `clock.stamp` spells it
        self.project = project  # empty when it belongs to every project that sees the repository
        self.files = files  # paths or globs in the project's code
        self.state = state
        self.note = note  # shown with it, such as "superseded by push-jobs"
        self.until = until  # the last day on which it is current, if it has one
        # What else its kind needs, as JSON. Search itself reads these:
        #   successor, points_to: the id of a record that it must not outrank
        #   weight: a factor for its score
        #   curated: people look after it, so its use is counted and no other kind of record stands in for it
        #   only_for, not_for: the names of the people who alone see it, or who see another document in its place
        #   credit_last_commit: it names no author or time, so its file's last commit gives them
        self.details = details or {}
        # (name, value) pairs that `core.search.records` finds and sorts it by. They are stored, and not read back.
        self.keys = keys
        self.digest = digest  # of a passage's title and text, which the index gives it; 0 if it is to get no vector

    def remark(self, text: str) -> None:
        self.note = f"{text}; {self.note}" if self.note else text

    @property
    def heading(self) -> str:
        return self.title or self.text.strip().partition("\n")[0]


def id_keys(*names: str) -> list[tuple[str, str]]:
    """The keys that let `core.search.records` find a record by one of these ids, or by its start or its end."""
    return [key for name in names if name for key in (("id", name.lower()), ("id_reversed", name.lower()[::-1]))]


Reader = Callable[[str, Mapping[str, bytes]], Iterable[Document]]


class Source:
    """One record type's files, and how they become documents.

    A unit is what is indexed together: one file, or a folder, which ends in `/`. It is the first group of `pattern`,
    or else the whole path. `load_reader` imports the reader only when a unit has changed. The reader gets the unit and
    its files by path, skips what is malformed, and never raises.
    """

    def __init__(self, name: str, pattern: str, load_reader: Callable[[], Reader]) -> None:
        self.name = name
        self.pattern = pattern
        self.load_reader = load_reader


class Units:
    """Sorts files into the units of some sources."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._patterns = [(re.compile(source.pattern), source) for source in sources]

    def unit_of(self, path: str) -> str | None:
        """None for a file that no source reads."""
        for pattern, _ in self._patterns:
            match = pattern.fullmatch(path)
            if match:
                return match[match.lastindex or 0]
        return None

    def documents(self, unit: str, files: Mapping[str, bytes]) -> list[Document]:
        for pattern, source in self._patterns:
            if pattern.fullmatch(next(iter(files), "")):
                return list(source.load_reader()(unit, files))
        return []
