"""A part of priming, which shrinks to the room that it is given and says what it left out."""

from collections.abc import Callable, Sequence


def size(lines: Sequence[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


class Section:
    """`left_out` gets the numbers of the items that fit, and returns a line about the rest, or nothing.

    With `skips`, an item that is too large does not keep the later ones out.
    """

    def __init__(
        self, title: str, items: list[str], left_out: Callable[[list[int]], str], *, total: int = 0, skips: bool = False
    ) -> None:
        self.title = title
        self.items = items
        self.left_out = left_out
        self.total = total or len(items)  # of which `items` may be only the first
        self.skips = skips
        self.kept = list(range(len(items)))

    def lines(self) -> list[str]:
        if not self.total:
            return []
        return [
            "",
            self.title,
            *(self.items[number] for number in self.kept),
            *filter(None, [self.left_out(self.kept)]),
        ]

    @property
    def least_size(self) -> int:
        """Its title, and the line that says that nothing fits, with some bytes to spare for another wording."""
        return size(["", self.title, self.left_out([])]) + 60 if self.total else 0

    def fit(self, room: int) -> None:
        """Keeps the items that fit in `room` bytes. Its title and last line have room of their own."""
        self.kept = []
        for number, item in enumerate(self.items):
            if size([item]) <= room:
                self.kept.append(number)
                room -= size([item])
            elif not self.skips:
                break
