"""The sessions that could not be recorded lately, one file each, for `ox doctor` to report."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from core import clock, durable, folders
from core.json_values import string

KEPT_DAYS = 7


@dataclass(frozen=True, order=True)
class Failure:
    time: str
    agent: str
    reason: str


def _folder() -> Path:
    return folders.state() / "capture" / "failed"


def _path(agent: str, session: str) -> Path:
    digest = hashlib.sha256(f"{agent}:{session}".encode(errors="replace")).hexdigest()
    return _folder() / f"{digest[:16]}.json"


def _load(path: Path) -> Failure:
    fields = durable.read_state(path)
    return Failure(string(fields, "time"), string(fields, "agent"), string(fields, "reason"))


def _is_recent(failure: Failure) -> bool:
    return failure.time >= clock.stamp(clock.now() - timedelta(days=KEPT_DAYS))


def add(agent: str, session: str, reason: str) -> bool:
    """Returns whether it is news: a session is read again after every turn, and fails the same way."""
    path = _path(agent, session)
    is_new = _load(path).reason != reason
    with suppress(OSError):
        durable.write_json(path, {"time": clock.stamp(), "agent": agent, "reason": reason})
        for other in _folder().glob("*.json"):
            if not _is_recent(_load(other)):
                other.unlink()
    return is_new


def clear(agent: str, session: str) -> None:
    with suppress(OSError):
        _path(agent, session).unlink()


def recent() -> list[Failure]:
    """Oldest first."""
    return sorted(filter(_is_recent, map(_load, _folder().glob("*.json"))))
