"""Priming: what recall has to say at the start of a session."""

from collections.abc import Sequence

from core.search.searcher import Searcher
from core.workspace import background
from core.workspace.scope import View
from recall import compose
from recall.compose import Primed
from recall.record_types import SOURCES

_MOST_INDEXED = 5000  # records; about a second, which leaves a session-start hook well inside its time


def prime(view: View, sync_troubles: Sequence[str]) -> Primed:
    """Its text is empty where memory is switched off."""
    if not view.settings["memory.enabled"]:
        return Primed("", [], 0, (0, 0))
    warning = f"{'; '.join(sync_troubles)}. `ox status` has the details." if sync_troubles else None
    with Searcher(view, SOURCES, most=_MOST_INDEXED) as searcher:
        if searcher.behind:
            background.index_soon(view.root)
        return compose.compose(searcher, warning)


def reasons(found: Primed) -> list[dict[str, object]]:
    """For each memory that this project might be shown: whether it is, and why."""
    rows: list[dict[str, object]] = []
    for number, choice in enumerate(found.choices):
        is_shown = number < found.listed
        reason = choice.group if is_shown else choice.reason or "the list was full"
        rows.append({"id": choice.id, "title": choice.title, "shown": is_shown, "reason": reason})
    return rows
