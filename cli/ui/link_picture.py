"""Lays out the memories around one as a tree from left to right, in which no two labels can overlap."""

import unicodedata
from dataclasses import dataclass
from itertools import accumulate, count

from teamctx.memories.links import Graph, Node

MOST, MOST_BRANCHES, STEPS = 60, 24, 2
WIDTH, HEIGHT = 256, 28  # of a box
_COLUMN, _ROW, _LETTERS = 330, 36, 34


@dataclass(frozen=True)
class Box:
    node: Node
    label: str
    x: float
    y: float  # its middle
    hidden: int  # neighbours that are not drawn


@dataclass(frozen=True)
class Picture:
    boxes: list[Box]  # the centre first
    arrows: list[tuple[str, str]]  # an SVG path, and the kind of tie
    width: float
    height: float


def around(graph: Graph, centre: str) -> Picture:
    steps = {centre: 0}
    children = dict[str, list[str]]()
    order = [centre]
    for name in order:
        room = min(MOST - len(order), MOST_BRANCHES // (1 + 3 * steps[name])) if steps[name] < STEPS else 0
        children[name] = sorted(graph.neighbours.get(name, set()) - steps.keys(), key=graph.rank)[:room]
        steps |= dict.fromkeys(children[name], steps[name] + 1)
        order += children[name]
    rows, heights = count(), dict[str, float]()

    def place(name: str) -> float:
        below = [place(each) for each in children[name]] or [(next(rows) + 0.5) * _ROW]
        heights[name] = (below[0] + below[-1]) / 2
        return heights[name]

    place(centre)
    boxes = {}
    for name in order:
        hidden = len(graph.neighbours.get(name, set()) - steps.keys())
        label = _cut(graph.nodes[name].title or "Untitled", _LETTERS - 5 * bool(hidden))
        boxes[name] = Box(graph.nodes[name], label, 2 + steps[name] * _COLUMN, heights[name], hidden)
    ties = ((name, target, tie) for name in order for target, tie in graph.targets.get(name, {}).items())
    arrows = [(_path(boxes[name], boxes[target]), tie) for name, target, tie in ties if target in boxes]
    return Picture(list(boxes.values()), arrows, STEPS * _COLUMN + WIDTH + 40, next(rows) * _ROW)


def _width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.9
    return 1.3 if letter.isupper() else 1


def _cut(title: str, room: int) -> str:
    """SVG text does not wrap, so this estimates each letter's width."""
    widths = accumulate(map(_width, title))
    fitting = sum(width <= room for width in widths)
    return title if fitting == len(title) else title[: fitting - 1].rstrip() + "…"


def _side_towards(box: Box, other: Box) -> tuple[float, float]:
    """The x of that side of the box, and of the curve's control point. Within a column, it bows out to the right."""
    bow = (_COLUMN - WIDTH) / 2
    if box.x > other.x:
        return box.x, box.x - bow
    return box.x + WIDTH, box.x + WIDTH + bow


def _path(start: Box, end: Box) -> str:
    start_x, start_control = _side_towards(start, end)
    end_x, end_control = _side_towards(end, start)
    return f"M{start_x} {start.y}C{start_control} {start.y} {end_control} {end.y} {end_x} {end.y}"
