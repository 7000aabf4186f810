"""The JSON of a plan's folder. Reading is lenient, since other programs and people write there too."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from core import clock, text

Record = dict[str, Any]
NEVER = datetime.min.replace(tzinfo=UTC)


def loads(source: str | bytes) -> object:
    """None when it is not JSON."""
    try:
        return json.loads(source if isinstance(source, str) else text.leniently(source))
    except (ValueError, RecursionError):
        return None


def dumps(value: object, indent: int | None = 2) -> bytes:
    # Half a surrogate pair in a field that is being kept goes back as the escape that it came from.
    return json.dumps(value, indent=indent, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def string(record: Mapping[str, object], name: str) -> str:
    value = record.get(name)
    return value.strip() if isinstance(value, str) else ""


def time(record: Mapping[str, object], name: str) -> datetime:
    return clock.parse(record.get(name)) or NEVER


def shown(moment: datetime) -> str:
    return "" if moment == NEVER else clock.stamp(moment)


def exact(moment: datetime) -> str:
    """With the fraction, so that the union tier never takes two people's lines for one."""
    return moment.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"


def filled(**fields: object) -> Record:
    """The formats leave out what is empty."""
    return {name: value for name, value in fields.items() if value}
