"""One page of a long list, for `parts.pager`."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from cli.ui.request import Visit
from core import paging

SIZE, CARDS = 50, 25  # rows on a page, and where each is a card of its own
T = TypeVar("T")


@dataclass(frozen=True)
class Paged(Generic[T]):
    rows: Sequence[T]
    number: int
    more: bool
    total: int
    shown: paging.Shown = frozenset()


def asked(visit: Visit) -> int:
    return max(visit.number("page"), 1)


def needed(visit: Visit, size: int = SIZE) -> int:
    """How many of a list's first rows `of` has to be given, where reading them all would be slow."""
    return paging.needed(asked(visit), size, visit.shown_rows)


def of(visit: Visit, every: Sequence[T], size: int = SIZE, key: Callable[[T], Hashable] | None = None) -> Paged[T]:
    """Give a `key` unless the list only ever grows at its end."""
    first = every[: needed(visit, size)]
    keys: Sequence[Hashable] = [key(each) for each in first] if key else range(len(first))
    page = paging.window(keys, asked(visit), size, visit.shown_rows)
    return Paged([every[position] for position in page.positions], page.number, page.more, len(every), page.shown)
