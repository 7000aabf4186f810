"""Chooses the curated memories that a new session is shown, and says why each is in or out."""

import gc
import json
from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from core import clock, globs, ids
from core.search import quoting, usage
from core.search.document import Document
from core.search.index import Index
from core.search.searcher import Library
from core.workspace.scope import View
from teamctx.memories import freshness
from teamctx.memories.citations import Code

MOST_PINNED, MOST_BYTES = 20, 8000
PINNED, CHANGED, SHARED, OTHER = GROUPS = ("pinned", "about changed files", "personal and team", "this project")
_LINE_BYTES = 320
_FACTS = ("heading", "scope", "state", "pinned", "shown", "by_agent", "off")
_BY_AGENT = _FACTS.index("by_agent")
_ROWS = f"""SELECT number, id, time, until, files, json_extract(details, {", ".join(f"'$.{each}'" for each in _FACTS)})
    FROM passages WHERE kind = 'memory' AND part = 0 AND project IN ('', ?)"""


class Choice(NamedTuple):
    id: str
    title: str
    group: str  # empty when it is left out
    reason: str  # why it is left out
    home: Index
    number: int  # of its passage there


def choose(library: Library, code: Code) -> list[Choice]:
    """Those that may be listed, in order, and then the rest."""
    # Ten thousand rows hold no cycle, and looking for one among them would take a third of the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _ordered(library, code)
    finally:
        if collecting:
            gc.enable()


def _ordered(library: Library, code: Code) -> list[Choice]:
    view, today = library.view, clock.stamp()[:10]
    days = int(view.settings["memory.fade_days"])
    since = clock.stamp(clock.now() - timedelta(days))
    rows, weights = library.rows(_ROWS, [view.key]), usage.weights()
    rows.sort(key=lambda row: (weights.get(row[1][1], 0), row[1][2], row[1][1]), reverse=True)
    facts = json.loads(f"[{','.join([row[-1] for _, row in rows])}]")
    # Only what agents wrote can fade, so only that needs to be known as seen.
    idle = usage.idle([row[1] for (_, row), each in zip(rows, facts, strict=True) if each[_BY_AGENT]], since)
    groups: dict[str, list[Choice]] = {group: [] for group in (*GROUPS, "")}
    near = {"": False}
    for (index, (number, name, time, until, files, _)), (title, scope, state, pinned, shown, _, off) in zip(
        rows, facts, strict=True
    ):
        if files not in near:
            near[files] = globs.overlap(files.splitlines(), code.changed)
        group = reason = ""
        if state != "active" or off:
            reason = "it is switched off" if off else f"it is {state}"
        elif until and until < today:
            reason = f"it expired on {until}"
        elif shown == "search" or (shown == "files" and not near[files]):
            reason = "it is shown only when searched" if shown == "search" else "none of its files has changed"
        elif name in idle and time < since and not pinned:
            reason = f"an agent wrote it, and it has not been used for {days} days"
        elif pinned and len(groups[PINNED]) < MOST_PINNED:
            group = PINNED
        else:
            group = CHANGED if near[files] else OTHER if scope == "project" else SHARED
        groups[group].append(Choice(name, title, group, reason, index, number))
    return [choice for group in groups.values() for choice in group]


def lines(view: View, code: Code, choices: list[Choice]) -> Iterator[str]:
    """One for each that may be listed, up to the length that the settings allow."""
    listed = [each for each in choices if each.group]
    for choice in listed[: int(view.settings["memory.list_lines"])]:
        (document,) = choice.home.select("number = ?", [choice.number])
        if "citations" in document.details:
            freshness.mark_doubts(code, [document])
        yield _line(document, short=len(listed) > 40)


def _line(memory: Document, short: bool) -> str:
    details = memory.details
    marks = (details.get("category"), details.get("pinned") and "pinned", memory.note)
    said = memory.text if not memory.title or memory.text.startswith(memory.title) else f"{memory.title}: {memory.text}"
    # In a long list, more titles help an agent more than longer ones do.
    room = _LINE_BYTES // 2 if short and not (details.get("pinned") or details.get("forked")) else _LINE_BYTES
    said = details["heading"] if details.get("shown") == "title" else said
    about = quoting.cut(quoting.inert(", ".join(str(mark) for mark in marks if mark)), 160)
    return f"> [{quoting.inert(ids.short(memory.id))}] ({about}) {quoting.cut(quoting.inert(said), room)}"
