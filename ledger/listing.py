"""What the lists of murmurs, plans and sessions share."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


class Page(list[T]):
    """Some records of a list that has `total` in all."""

    def __init__(self, rows: Iterable[T], total: int) -> None:
        super().__init__(rows)
        self.total = total


def newest_first(time: str, name: str) -> str:
    """A key that sorts the latest time first, then the last name. The index sorts keys only in rising order."""
    inverted = bytes(255 - byte for byte in f"{time} {name} ".encode(errors="replace"))
    return inverted.hex()
