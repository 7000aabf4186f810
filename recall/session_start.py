"""Priming: what recall has to say at the start of a session."""

import re
from collections.abc import Sequence
from pathlib import Path

from core.repo import git
from core.search.document import Source
from core.search.searcher import Searcher
from core.workspace import background
from core.workspace.scope import View
from recall import compose
from recall.compose import Primed
from recall.record_types import RULINGS, SOURCES
from teamctx.handbook import source as handbook
from teamctx.memories import source as memories

_MOST_INDEXED = 5000  # records; about a second, which leaves a session-start hook well inside its time
_READ_WITHOUT_INDEX = 300  # the newest memories of a repository, besides the pinned ones
_PARTIAL = "The index is being built, so only pinned and recent memories are listed. `ox query` finds the rest."


def prime(view: View, sync_troubles: Sequence[str]) -> Primed:
    """Its text is empty where memory or priming is switched off."""
    if not (view.settings["memory.enabled"] and view.settings["recall.on_start"]):
        return Primed("", [], 0, (0, 0))
    warning = f"{'; '.join(sync_troubles)}. `ox status` has the details." if sync_troubles else None
    with Searcher(view, SOURCES, most=_MOST_INDEXED) as searcher:
        if not searcher.behind:
            return compose.compose(searcher, warning)
    background.index_soon(view.root)
    some_memories, is_partial = _pinned_and_newest(view)
    with Searcher(view, [some_memories, handbook.SOURCE, RULINGS], in_memory=True) as searcher:
        return compose.compose(searcher, warning, [_PARTIAL] if is_partial else [])


def _pinned_and_newest(view: View) -> tuple[Source, bool]:
    """A source of as many memories as can be read in a moment, and whether it leaves any out."""
    chosen: set[str] = set()
    is_partial = False
    for repo in view.repos:
        head = repo.head()
        if not head:
            continue
        notes = f"{head}:memory/notes"
        names = git.attempt(Path(repo.path), "ls-tree", "-z", "--name-only", notes).stdout.decode(errors="replace")
        every = names.split("\0")[:-1]
        chosen.update(every[-_READ_WITHOUT_INDEX:])  # an id sorts by its time
        if len(every) > _READ_WITHOUT_INDEX:
            is_partial = True
            pinned = git.attempt(Path(repo.path), "grep", "-lziE", "^.?pinned.?:[^a-z]*(true|yes)", notes).stdout
            chosen.update(re.findall(rf"{notes}:([^/]+)/", pinned.decode(errors="replace")))
    pattern = rf"(memory/notes/(?:{'|'.join(map(re.escape, chosen))})/){memories.FILE}"
    return Source("memories", pattern, memories.SOURCE.load_reader), is_partial


def reasons(found: Primed) -> list[dict[str, object]]:
    """For each memory that this project might be shown: whether it is, and why."""
    rows: list[dict[str, object]] = []
    for number, choice in enumerate(found.choices):
        is_shown = number < found.listed
        reason = choice.group if is_shown else choice.reason or "the list was full"
        rows.append({"id": choice.id, "title": choice.title, "shown": is_shown, "reason": reason})
    return rows
