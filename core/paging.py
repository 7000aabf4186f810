"""Which rows of a list are on a page.

Rows come, go and move while a person reads. So the next page is the first rows that they have not been shown, and its
number decides only where nothing is known of that, as after a bookmark.
"""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

Shown = frozenset[Hashable]  # the keys of the rows on earlier pages


class Window(NamedTuple):
    number: int
    positions: Sequence[int]
    more: bool
    shown: Shown  # with this page's rows


def needed(number: int, size: int, shown: Shown) -> int:
    """How many of a list's first rows `window` has to be given."""
    return max(len(shown), (number - 1) * size) + size + 1


def window(keys: Sequence[Hashable], number: int, size: int, shown: Shown) -> Window:
    """A page past the end is the last one, since a list may shrink after its link was made."""
    rest: Sequence[int] = [position for position, key in enumerate(keys) if key not in shown]
    if not (shown and rest):
        number = min(number, max(math.ceil(len(keys) / size), 1))
        rest = range((number - 1) * size, len(keys))
    positions = rest[:size]
    end = positions[-1] + 1 if positions else 0
    return Window(number, positions, len(rest) > size, shown.union(keys[:end]))
