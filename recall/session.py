"""What the hooks remember of one agent's session, so that they say nothing twice.

It is machine state: a file that hooks append to, under a lock. A line is the name of a record that was shown, or
starts with `+` and a word that says what it holds.
"""

import os
import time
from binascii import crc32

from core import clock, folders
from core.search import quoting
from core.search.document import Document
from core.search.ranking import Hit

_KEPT_SECONDS = 30 * 86400
_TOPIC_PROMPTS = 3
_LOCK_SECONDS = 1
_SAME_START_SECONDS = 15


def name(hit: Hit) -> str:
    return quoting.inert(f"{hit.document.kind}:{hit.document.id}")


class Session:
    """A subagent has a memory of its own, and borrows only its parent's prompts. With no id, nothing is kept."""

    def __init__(self, id: str = "", subagent: str = "") -> None:
        self.id = id
        self.subagent = subagent
        self.path = _path(f"{id}/{subagent}" if subagent else id)
        self.reload()

    def reload(self) -> None:
        self.shown: set[str] = set()
        self.spent: dict[str, int] = {}  # bytes of notes, by moment
        self.primed: tuple[str, float] = ("", 0)  # through which hook, and when
        self.prompts: list[str] = []
        self.compacted_at = ""
        for line in self._read_lines():
            word, _, rest = line.partition(" ")
            first, _, number = rest.partition(" ")
            if word == "+compacted":
                # A murmur is news, so it does not come again.
                self.shown = {each for each in self.shown if each.startswith("murmur:")}
                self.spent = {}
                self.compacted_at = rest
                self.primed = ("", 0)
            elif word == "+prompt":
                self.prompts.append(rest)
            elif word == "+spent" and number.isdecimal():
                self.spent[first] = self.spent.get(first, 0) + int(number)
            elif word == "+primed" and number.isdecimal():
                self.primed = (first, int(number))
            else:
                self.shown.add(line)

    def _read_lines(self) -> list[str]:
        try:
            with open(self.path, encoding="utf-8", errors="replace") as file:
                return file.read().split("\n") if self.id else []
        except OSError:
            return []

    @property
    def topic(self) -> list[str]:
        """The telling words of its last prompts."""
        if self.subagent and not self.prompts:
            return Session(self.id).topic
        return " ".join(self.prompts[-_TOPIC_PROMPTS:]).split()

    def wrote(self, note: Document) -> bool:
        """Since its last compaction."""
        is_own = bool(self.id) and not self.subagent and note.details.get("agent") == self.id
        return is_own and note.time > self.compacted_at

    def locked(self) -> "_Update":
        """Parallel tool calls run their hooks at once, and only one of them may say each thing."""
        return _Update(self)

    def claim_priming(self, hook: str, afresh: bool) -> bool:
        """False if another tool's hook has just primed it. `afresh` says that the agent has lost what it was shown."""
        with self.locked() as update:
            by, at = self.primed
            if by not in ("", hook) and time.time() - at < _SAME_START_SECONDS:
                return False
            if afresh:
                update.compacted()
            update.primed(hook)
        return True

    def compacted(self) -> None:
        """The agent has lost what it was shown."""
        with self.locked() as update:
            update.compacted()


class _Update:
    """Holds the session's lock, with the session read anew. If its file cannot be written, things are said twice."""

    def __init__(self, session: Session) -> None:
        from core import locks

        self.lines: list[str] = []
        try:
            self._file = locks.held(session.path, _LOCK_SECONDS) if session.id else None
        except (OSError, locks.Busy):
            self._file = None
        session.reload()

    def __enter__(self) -> "_Update":
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            with self._file:
                self._file.write("".join(f"{line}\n" for line in self.lines).encode(errors="replace"))

    def shown(self, names: list[str]) -> None:
        self.lines += names

    def spent(self, moment: str, size: int) -> None:
        self.lines.append(f"+spent {moment} {size}")

    def compacted(self) -> None:
        self.lines.append(f"+compacted {clock.stamp()}")

    def primed(self, hook: str) -> None:
        self.lines.append(f"+primed {hook} {int(time.time())}")

    def prompted(self, words: list[str]) -> None:
        """Pass only words that some record holds, so that no secret in a prompt is kept."""
        self.lines.append(f"+prompt {' '.join(words)}")


def _folder() -> str:
    return os.path.join(folders.named("state"), "shown")


def _path(key: str) -> str:
    readable = "".join(each for each in key[:60] if each.isascii() and each.isalnum())
    return os.path.join(_folder(), f"{readable}-{crc32(key.encode(errors='replace')):08x}")


def forget_old_sessions() -> None:
    if os.path.isdir(_folder()):
        for entry in os.scandir(_folder()):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                os.unlink(entry.path)
