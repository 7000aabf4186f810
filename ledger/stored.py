"""Lenient reads of the JSON in murmurs and sessions, where a field of the wrong type counts as absent."""

import json

from core import clock

TYPE_CHECKING = False  # a hook reads new murmurs, and cannot wait for `typing` or `pathlib` to load
if TYPE_CHECKING:
    from typing import Any

Fields = dict[str, "Any"]


def load(data: bytes | None) -> Fields | None:
    """None unless it is a JSON object."""
    try:
        value = json.loads(_decoded(data or b""))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _decoded(data: bytes) -> str:
    if data.isascii() and data.endswith((b"}", b"}\n")) and b"\0" not in data:
        return data.decode()
    from core import text

    return text.leniently(data)


def dump(fields: Fields, indent: int | None = 2) -> bytes:
    return json.dumps(fields, ensure_ascii=False, indent=indent).encode(errors="backslashreplace") + b"\n"


def string(fields: Fields, key: str) -> str:
    """Without the half characters that JSON can spell and nothing can print."""
    value = fields.get(key)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def time(fields: Fields, key: str) -> str:
    moment = clock.parse(fields.get(key))
    return clock.stamp(moment) if moment else ""


def table(fields: Fields, key: str) -> Fields:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def items(fields: Fields, key: str, kind: type) -> "list[Any]":
    value = fields.get(key)
    return [each for each in value if isinstance(each, kind)] if isinstance(value, list) else []
