"""Makes ids, and reads them as people type them."""

import os
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from core.errors import BadInput

T = TypeVar("T")
_last_tick = 0


def new() -> str:
    """A UUIDv7 (RFC 9562) that sorts after all that this process made before.

    Importing `uuid6` for it would take a fifth of a put's time.
    """
    global _last_tick
    _last_tick = max(time.time_ns() * 4096 // 10**6, _last_tick + 1)
    milliseconds, fraction = divmod(_last_tick, 4096)
    variant_and_random = 1 << 63 | int.from_bytes(os.urandom(8)) >> 2
    digits = f"{milliseconds:012x}7{fraction:03x}{variant_and_random:016x}"
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def short(identifier: str) -> str:
    """The end of a UUIDv7, since those made at one time all begin alike."""
    return identifier[-8:]


def pick(items: Iterable[T], typed: str, id_of: Callable[[T], str], noun: str, lister: str) -> T:
    """The one item whose id is `typed`, begins with it or ends with it."""
    wanted, every = typed.strip().lower(), list(items)
    found = [item for item in every if id_of(item).lower() == wanted]
    if not found and len(wanted) >= 4:
        found = [item for item in every if (i := id_of(item).lower()).startswith(wanted) or i.endswith(wanted)]
    if len(found) == 1:
        return found[0]
    if found:
        raise BadInput(f"{typed!r} fits more than one {noun}.", f"Give more of the id; `{lister}` shows them.")
    raise BadInput(f"There is no {noun} {typed!r}.", f"`{lister}` shows them.")
