"""One page of a long list, for `parts.pager`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from cli.ui.request import Visit
from core import paging
from ledger.listing import Page

SIZE, CARDS = 50, 25  # rows on a page, and where each is a card of its own
_NEARBY = 3 * SIZE  # the page before, and room for the rows that have arrived since
T = TypeVar("T")


@dataclass(frozen=True)
class Paged(Generic[T]):
    rows: Sequence[T]
    number: int
    more: bool
    total: int
    last: str = ""  # the key of its last row


def asked(visit: Visit) -> int:
    return max(visit.number("page"), 1)


def of(visit: Visit, every: Sequence[T], size: int = SIZE, key: Callable[[T], str] | None = None) -> Paged[T]:
    """Give a `key` for a list into which new rows may come anywhere but at the end."""
    after = visit.get("after")
    keys = [key(each) for each in every] if key and after else []
    number, shown = paging.window(len(every), asked(visit), size, keys, after)
    rows = every[shown]
    return Paged(rows, number, shown.stop < len(every), len(every), key(rows[-1]) if key and rows else "")


def read(visit: Visit, listed: Callable[[int, int], Page[T]], key: Callable[[T], str]) -> Paged[T]:
    """As `of`, for rows that are slow to read: only those near the page are. `listed` takes a limit and an offset."""
    total = listed(1, 0).total
    after = visit.get("after")
    first = max((asked(visit) - 2) * SIZE, 0)
    nearby = [key(each) for each in listed(_NEARBY, first)] if after and first < total else []
    number, shown = paging.window(total, asked(visit), SIZE, nearby, after, first)
    rows = listed(SIZE, shown.start)
    return Paged(rows, number, shown.stop < total, total, key(rows[-1]) if rows else "")
