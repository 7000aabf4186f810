"""One page of a long list, for `parts.pager`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from cli.ui.request import Visit

SIZE, CARDS = 50, 25  # rows on a page, and where each is a card of its own
T = TypeVar("T")


@dataclass(frozen=True)
class Paged(Generic[T]):
    rows: Sequence[T]
    number: int
    more: bool
    total: int


def asked(visit: Visit) -> int:
    return max(visit.number("page"), 1)


def of(visit: Visit, every: Sequence[T], size: int = SIZE) -> Paged[T]:
    """A page past the end is the last one, since a list may have shrunk since its link was made."""
    last = max(-(-len(every) // size), 1)
    number = min(asked(visit), last)
    return Paged(every[(number - 1) * size : number * size], number, number < last, len(every))
