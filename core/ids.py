"""Makes ids, and reads them as people type them."""

import os
import time
from collections.abc import Callable, Iterable

from core.errors import Ambiguous, BadInput

TYPE_CHECKING = False  # the hooks load this module
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

_last_tick = 0


def new() -> str:
    """A UUIDv7 (RFC 9562) that sorts after all that this process made before.

    Importing a library for it would take a fifth of a put's time.
    """
    global _last_tick
    _last_tick = max(time.time_ns() * 4096 // 10**6, _last_tick + 1)
    milliseconds, fraction = divmod(_last_tick, 4096)
    return from_bytes(milliseconds.to_bytes(6) + fraction.to_bytes(2) + os.urandom(8))


def from_bytes(data: bytes) -> str:
    """Spells the first 16 bytes as a UUIDv7, setting its version and variant bits. The first 6 are its time in ms."""
    raw = bytearray(data[:16])
    raw[6] = raw[6] & 0x0F | 0x70
    raw[8] = raw[8] & 0x3F | 0x80
    digits = raw.hex()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def short(identifier: str) -> str:
    """The end of a UUIDv7, since those made at one time all begin alike. An observation's keeps its line."""
    name, _, line = identifier.rpartition(".")
    return f"{name[-8:]}.{line}" if name and line.isdecimal() else identifier[-8:]


def pick(items: "Iterable[T]", typed: str, id_of: "Callable[[T], str]", noun: str, lister: str) -> "T":
    """The one item whose id is `typed`, begins with it or ends with it. `lister` is the command that lists them."""
    wanted = typed.strip().lower()
    candidates = [(id_of(item).lower(), item) for item in items]
    found = [item for name, item in candidates if name == wanted]
    if not found and len(wanted) >= 4:
        found = [item for name, item in candidates if name.startswith(wanted) or name.endswith(wanted)]
    if len(found) == 1:
        return found[0]
    if found:
        raise Ambiguous(f"{typed!r} fits more than one {noun}.", f"Give more of the id; `{lister}` shows them.")
    raise BadInput(f"There is no {noun} {typed!r}.", f"`{lister}` shows them.")
