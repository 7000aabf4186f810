"""Ids as people type them."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from core.errors import BadInput

T = TypeVar("T")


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
