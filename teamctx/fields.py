"""JSON as discussions and documents store it. A field of the wrong type reads as a missing one."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from core import clock, secrets, text
from core.errors import BadInput

Record = dict[str, Any]
LONGEST_TITLE = 200


def loads(source: str) -> Any:
    """None when it is not JSON."""
    try:
        return json.loads(source)
    except (ValueError, RecursionError):
        return None


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def record(data: bytes | None) -> Record:
    return mapping(loads(text.leniently(data or b"")))


def lines(data: bytes | None) -> Iterator[tuple[int, Record | None]]:
    """Each line of a log with its number; None for one that is not a JSON object."""
    for number, line in enumerate(text.leniently(data or b"").split("\n"), 1):
        if line.strip():
            value = loads(line)
            yield number, value if isinstance(value, dict) else None


def string(value: object) -> str:
    # JSON can spell half a surrogate pair, which nothing downstream can store.
    return value.strip().encode(errors="replace").decode() if isinstance(value, str) else ""


def strings(value: object) -> list[str]:
    return list(filter(None, map(string, items(value))))


def time(value: object) -> str:
    moment = clock.parse(value)
    return clock.stamp(moment) if moment else ""


def filled(given: Mapping[str, object]) -> Record:
    """The formats leave out what is empty."""
    return {name: value for name, value in given.items() if value}


def dumps(value: object, indent: int | None = None) -> bytes:
    return json.dumps(value, indent=indent, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def typed(value: str, what: str, longest: int = LONGEST_TITLE) -> str:
    """One line that a person gave, fit to be stored."""
    line = " ".join(string(value).split())
    if not 0 < len(line) <= longest:
        raise BadInput(f"{what} must have 1 to {longest:,} characters, and has {len(line):,}.", "Nothing was stored.")
    secrets.refuse(value, what)
    return line


def without_secrets(source: str, what: str, redact: bool) -> str:
    if redact:
        return secrets.redact(source)
    try:
        secrets.refuse(source, what)
    except BadInput as error:
        raise BadInput(error.message, "Nothing was stored. Take it out, or add --redact to have it masked.") from None
    return source


def folder_name(title: str, identifier: str) -> str:
    """The end of the id keeps two imports of one name apart, on whichever machines they are made."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    return f"{'-'.join(re.findall('[a-z0-9]+', plain))[:40].rstrip('-') or 'untitled'}-{identifier[-8:]}"
