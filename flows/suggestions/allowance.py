"""What suggestions may cost: the machine's calls for the day, and how long a failing model is left alone."""

from dataclasses import asdict, dataclass, field
from datetime import timedelta
from typing import Any

from core import clock, durable
from core.workspace.workspace import Workspace
from flows.suggestions import storage

CALLS_PER_DAY = 10
_FIRST_PAUSE, _LONGEST_PAUSE = 15, 24 * 60  # minutes
_WEEK, _HOUR = timedelta(7), timedelta(hours=1)
_MOST_ENTRIES = 20_000


def calls_left() -> int:
    used = durable.read_state(storage.root() / "calls.json").get(clock.stamp()[:10], 0)
    return max(CALLS_PER_DAY - used, 0) if type(used) is int else CALLS_PER_DAY


def take_call() -> bool:
    """Counts a call before it is made, so that one that hangs or is killed counts too."""
    with storage.locked(storage.root(), "calls"):
        if left := calls_left():
            durable.write_json(storage.root() / "calls.json", {clock.stamp()[:10]: CALLS_PER_DAY - left + 1})
    return bool(left)


@dataclass(frozen=True)
class Progress:
    """What one project's runs have done. Each table maps text to text."""

    read: dict[str, str] = field(default_factory=dict)  # a session, file or memory: how it stood when it was sent
    answered: dict[str, str] = field(default_factory=dict)  # an input's digest: when a reply came, valid or not
    due: dict[str, str] = field(default_factory=dict)  # a weekly source: when it next runs
    failed: dict[str, str] = field(default_factory=dict)  # a request's origin: when its call last failed
    paused: dict[str, str] = field(default_factory=dict)  # a program: until when the timer leaves it alone
    pauses: dict[str, str] = field(default_factory=dict)  # a program: that pause's minutes
    noted: dict[str, str] = field(default_factory=dict)  # a skip that the timer has logged: when

    @classmethod
    def of(cls, here: Workspace) -> "Progress":
        def table(rows: Any) -> dict[str, str]:
            return {key: it for key, it in rows.items() if isinstance(it, str)} if isinstance(rows, dict) else {}

        stored = durable.read_state(storage.folder(here) / "progress.json")
        return cls(**{name: table(stored.get(name)) for name in cls.__annotations__})

    def save(self, here: Workspace) -> None:
        newest = {name: dict(list(rows.items())[-_MOST_ENTRIES:]) for name, rows in asdict(self).items()}
        durable.write_json(storage.folder(here) / "progress.json", newest)

    def is_due(self, source: str) -> bool:
        return not clock.stamp() < self.due.get(source, "") <= clock.stamp(clock.now() + _WEEK)

    def put_off(self, source: str, finished: bool) -> None:
        """Even one that did not finish waits a while, since each try reads every memory."""
        self.due[source] = clock.stamp(clock.now() + (_WEEK if finished else _HOUR))

    def is_paused(self, program: str) -> bool:
        return clock.stamp() < self.paused.get(program, "")

    def pause(self, program: str) -> None:
        last = self.pauses.get(program, "")
        minutes = min(2 * int(last), _LONGEST_PAUSE) if last.isdecimal() else _FIRST_PAUSE
        self.pauses[program] = str(minutes)
        self.paused[program] = clock.stamp(clock.now() + timedelta(minutes=minutes))

    def resume(self, program: str) -> None:
        self.pauses.pop(program, None)
        self.paused.pop(program, None)
