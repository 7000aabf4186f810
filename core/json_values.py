"""JSON that teammates, other programs and agents wrote. A value of the wrong type reads as a missing one.

Each reader takes a value, and the keys that lead from it to the field.
"""

import json
from collections.abc import Iterator, Mapping

from core import clock
from core.strings import encodable

TYPE_CHECKING = False  # the hooks read JSON too, and cannot wait for `typing` or `pathlib` to load
if TYPE_CHECKING:
    from typing import Any

Record = dict[str, "Any"]


def _decoded(data: bytes) -> str:
    if data.isascii() and data.endswith((b"}", b"}\n")) and b"\0" not in data and b"\r" not in data:
        return data.decode()
    from core import text

    return text.leniently(data)


def loads(source: str | bytes) -> "Any":
    """None when it is not JSON."""
    try:
        return json.loads(source if isinstance(source, str) else _decoded(source))
    except (ValueError, RecursionError):
        return None


def load(source: str | bytes | None) -> Record | None:
    """None unless it is a JSON object."""
    value = loads(source or "")
    return value if isinstance(value, dict) else None


def lines(data: bytes | None) -> Iterator[tuple[int, Record | None]]:
    """Each line of a log that is not blank, with its number."""
    return ((number, load(line)) for number, line in enumerate(_decoded(data or b"").split("\n"), 1) if line.strip())


def dump(value: object, indent: int | None = 2) -> bytes:
    # Half a surrogate pair in a field that is being kept goes back as the escape that it came from.
    return json.dumps(value, indent=indent, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def line(value: object) -> bytes:
    return dump(value, None)


def filled(given: Mapping[str, object] | None = None, /, **more: object) -> Record:
    """The formats leave out what is empty."""
    return {name: value for name, value in {**(given or {}), **more}.items() if value}


def at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def string(value: object, *keys: str) -> str:
    """Without the half characters that JSON can spell and nothing can store or print."""
    found = at(value, *keys)
    if not isinstance(found, str):
        return ""
    return encodable(found)


def trimmed(value: object, *keys: str) -> str:
    return string(value, *keys).strip()


def number(value: object, *keys: str) -> int | None:
    found = at(value, *keys)
    return found if type(found) is int else None


def time(value: object, *keys: str) -> str:
    moment = clock.parse(at(value, *keys))
    return clock.stamp(moment) if moment else ""


def table(value: object, *keys: str) -> Record:
    found = at(value, *keys)
    return found if isinstance(found, dict) else {}


def items(value: object, *keys: str, of: type = object) -> "list[Any]":
    found = at(value, *keys)
    return [each for each in found if isinstance(each, of)] if isinstance(found, list) else []


def strings(value: object, *keys: str) -> list[str]:
    return list(filter(None, map(trimmed, items(value, *keys))))
