"""What this machine keeps about agents' tool calls: a log of them, and each project's allowance of memory writes."""

import json
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from core import durable, folders, locks, log
from core.errors import OxError
from core.workspace import project

LOG = "mcp"
WRITES_AN_HOUR = 20
_HOUR = 3600

T = TypeVar("T")


def record(key: str, agent: str, tool: str, identifier: str, outcome: str) -> None:
    """Nothing that the caller wrote belongs here: it may be the very secret that was refused."""
    fields = {"project": key, "agent": agent, "tool": tool, "id": identifier, "outcome": outcome}
    log.append(LOG, [" ".join(f"{name}={'_'.join(value.split()) or '-'}" for name, value in fields.items())])


def within_allowance(key: str, write: Callable[[], T], wrote: Callable[[T], bool] = lambda _: True) -> T:
    """Runs one write at a time for the project, whichever process asks.

    The write is counted first, so that a killed server cannot gain one. It is given back if it changed nothing.
    """
    path = folders.state() / "allowances" / f"{project.short_name(key)}.json"
    with locks.held(path.with_suffix(".lock"), 60):
        now = time.time()
        recent = _recent_writes(path, now)
        if len(recent) >= WRITES_AN_HOUR:
            minutes = math.ceil((recent[-WRITES_AN_HOUR] + _HOUR - now) / 60)
            raise OxError(
                f"Agents have made {WRITES_AN_HOUR} memory writes in this project within the hour, which is the limit.",
                f"Nothing was saved. The next is free in {minutes} min. Until then, tell your user what to keep.",
            )
        _save_writes(path, [*recent, now])
        counts = False
        try:
            result = write()
            counts = wrote(result)
        finally:
            if not counts:
                _save_writes(path, recent)
        return result


def _recent_writes(path: Path, now: float) -> list[float]:
    stored = durable.read_state(path).get("writes")
    if not isinstance(stored, list):
        return []
    # A clock that was set back must not shut agents out for longer than the hour.
    return sorted(each for each in stored if isinstance(each, int | float) and now - _HOUR < each < now + 60)


def _save_writes(path: Path, times: list[float]) -> None:
    """Not flushed to disk, which would slow every write: at worst a power cut renews the allowance."""
    draft = path.with_suffix(".tmp")
    draft.write_text(json.dumps({"writes": times}))
    draft.replace(path)
