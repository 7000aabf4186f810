"""MEMORY.md and the summaries for reading, with each distilled line apart so that it can be traced."""

import re
from dataclasses import dataclass
from itertools import groupby

from core import text
from core.errors import BadInput
from core.repo import lfs
from core.repo.snapshot import Snapshot
from core.search import marks
from core.workspace.workspace import Workspace
from teamctx.distill import block

PERIODS = ("daily", "weekly", "monthly")
_PATH = re.compile(rf"MEMORY\.md|memory/(?:{'|'.join(PERIODS)})/[^/\0]+\.md")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


@dataclass(frozen=True)
class Piece:
    """One distilled line, or else the Markdown between two of them."""

    text: str
    ids: tuple[str, ...] = ()
    key: str = ""  # names the line for as long as it stays the same, wherever it moves in the page
    nested: bool = False


def listed(here: Workspace, period: str) -> list[str]:
    """Their paths, newest first."""
    paths = (f"memory/{period}/{name}" for name in Snapshot.of(here.checkout("team")).names(f"memory/{period}"))
    return sorted(filter(_PATH.fullmatch, paths), reverse=True)


def read(here: Workspace, path: str) -> list[Piece]:
    """A team that has no MEMORY.md has an empty one."""
    data = Snapshot.of(here.checkout("team")).read(path) if _PATH.fullmatch(path) else None
    if data is None and path != block.PATH:
        raise BadInput(f"There is no summary {path[:100]!r}.", "`ox memory distill` writes them.")
    page = "" if data is None or lfs.is_pointer(data) else _FRONT_MATTER.sub("", text.leniently(data))
    pieces: list[Piece] = []
    for distilled, run in groupby(page.split("\n"), lambda line: bool(marks.cited(line))):
        lines = list(run)
        pieces += map(_distilled, lines) if distilled else [Piece(marks.stripped("\n".join(lines)))]
    return [each for each in pieces if each.text.strip()]


def _distilled(line: str) -> Piece:
    said = marks.stripped(line).strip().removeprefix("- ")
    return Piece(said, tuple(marks.cited(line)), marks.checksum(line), line.startswith(" "))


def line(here: Workspace, path: str, key: str) -> Piece:
    if found := next((each for each in read(here, path) if each.ids and each.key == key), None):
        return found
    raise BadInput(f"That line is no longer in {path}.", "Go back and reload the page.")
