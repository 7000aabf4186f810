"""Which rows of a list are on a page."""

import math
from collections.abc import Sequence


def window(
    count: int, number: int, size: int, keys: Sequence[str] = (), after: str = "", first: int = 0
) -> tuple[int, slice]:
    """A page's number and its rows. One past the end is the last, since a list may shrink after its link was made.

    `after` is the key of the last row on the page before. The page follows that row, so that rows which have arrived
    since do not push it back. A row that has itself moved far up, as after an edit, is no guide. `keys` are
    those of the rows from position `first` on.
    """
    start = (number - 1) * size
    if after and keys:
        following = start - 1  # if that row is gone, the rest have moved up
        if after in keys:
            following = first + keys.index(after) + 1
        if max(start - size // 2, 0) <= following < count:
            return number, slice(following, following + size)
    number = min(number, max(math.ceil(count / size), 1))
    return number, slice((number - 1) * size, number * size)
