"""Lenient reads of the JSON in murmurs and sessions, where a field of the wrong type counts as absent."""

import json
from typing import Any

from core import clock, text

Fields = dict[str, Any]


def load(data: bytes | None) -> Fields | None:
    """None unless it is a JSON object."""
    try:
        value = json.loads(text.leniently(data or b""))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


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


def items(fields: Fields, key: str, kind: type) -> list[Any]:
    value = fields.get(key)
    return [each for each in value if isinstance(each, kind)] if isinstance(value, list) else []
