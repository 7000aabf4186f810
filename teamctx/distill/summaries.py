"""Reads MEMORY.md and the summaries in pieces, so that each distilled line can be traced."""

import re
from dataclasses import dataclass
from itertools import groupby

from core import markdown, text
from core.errors import BadInput
from core.repo import lfs
from core.repo.snapshot import Snapshot
from core.search import marks
from core.workspace.workspace import Workspace
from teamctx.distill import block
from teamctx.handbook import source as handbook

PERIODS = ("daily", "weekly", "monthly")
_PATH = re.compile(rf"MEMORY\.md|memory/(?:{'|'.join(PERIODS)})/[^/\0]+\.md")


@dataclass(frozen=True)
class Piece:
    """One distilled line, or else the Markdown between two of them."""

    text: str
    ids: tuple[str, ...] = ()
    key: str = ""  # names the line for as long as it stays the same, wherever it moves in the page
    nested: bool = False


def listed(here: Workspace, period: str) -> list[str]:
    """Returns the paths of the daily, weekly or monthly summaries, newest first."""
    paths = (f"memory/{period}/{name}" for name in Snapshot.of(here.checkout("team")).names(f"memory/{period}"))
    return sorted(filter(_PATH.fullmatch, paths), reverse=True)


def read(here: Workspace, path: str) -> list[Piece]:
    """A team that has no MEMORY.md has an empty one."""
    is_page = _PATH.fullmatch(path) or re.fullmatch(handbook.SOURCE.pattern, path)
    data = Snapshot.of(here.checkout("team")).read(path) if is_page else None
    if data is None and path != block.PATH:
        raise BadInput(f"There is no summary {path[:100]!r}.", "`ox memory distill` writes them.")
    if data is None or lfs.is_pointer(data):
        return []
    page = markdown.without_front_matter(text.leniently(data))
    pieces: list[Piece] = []
    for is_distilled, lines in groupby(page.split("\n"), lambda line: bool(marks.cited(line))):
        if is_distilled:
            pieces += map(_distilled_piece, lines)
        else:
            pieces.append(Piece(marks.stripped("\n".join(lines))))
    return [each for each in pieces if each.text.strip()]


def _distilled_piece(line: str) -> Piece:
    return Piece(marks.statement(line), tuple(marks.cited(line)), marks.checksum(line), line.startswith(" "))


def line(here: Workspace, path: str, key: str) -> Piece:
    for piece in read(here, path):
        if piece.ids and piece.key == key:
            return piece
    raise BadInput(f"That line is no longer in {path}.", "Go back and reload the page.")
