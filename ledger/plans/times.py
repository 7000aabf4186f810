"""The times in a plan's records, which keep their fractions of a second."""

from collections.abc import Mapping
from datetime import UTC, datetime

from core import clock

NEVER = datetime.min.replace(tzinfo=UTC)


def read(record: Mapping[str, object], name: str) -> datetime:
    return clock.parse(record.get(name)) or NEVER


def stamp(moment: datetime) -> str:
    return "" if moment == NEVER else clock.stamp(moment)


def exact(moment: datetime) -> str:
    """With the fraction, so that the union tier never takes two people's lines for one."""
    return moment.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"
