"""What this machine keeps about agents' tool calls: a log of them, and each project's allowance of memory writes."""

import math
import time
from collections.abc import Callable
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

    The write is counted first, so that a crash cannot gain one, and given back if it was refused or changed nothing.
    """
    path = folders.state() / "allowances" / f"{project.short_name(key)}.json"
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with locks.held(path.with_suffix(".lock"), 60):
        now, stored = time.time(), durable.read_state(path).get("writes")
        times = (each for each in (stored if isinstance(stored, list) else ()) if isinstance(each, int | float))
        # A clock that was set back must not shut agents out for longer than the hour.
        recent = sorted(each for each in times if now - _HOUR < each < now + 60)
        if len(recent) >= WRITES_AN_HOUR:
            minutes = math.ceil((recent[-WRITES_AN_HOUR] + _HOUR - now) / 60)
            raise OxError(
                f"Agents have made {WRITES_AN_HOUR} memory writes in this project within the hour, which is the limit.",
                f"Nothing was saved. The next is free in {minutes} min. Until then, tell your user what to keep.",
            )
        durable.write_json(path, {"writes": [*recent, now]})
        counts = False
        try:
            counts = wrote(result := write())
        finally:
            if not counts:
                durable.write_json(path, {"writes": recent})
        return result
