"""Chooses the curated memories that a new session is shown, and says why each is in or out."""

import gc
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from core import clock, globs, ids
from core.search import quoting, records, usage
from core.search.document import Document
from core.search.index import Index
from core.search.searcher import Searcher
from core.workspace.scope import View
from teamctx.memories import freshness, visibility
from teamctx.memories.citations import ProjectTree

MOST_PINNED = 20
MOST_BYTES = 8000
PINNED, CHANGED, SHARED, OTHER = GROUPS = ("pinned", "about changed files", "personal and team", "this project")
_LINE_BYTES = 320
_LONG_LIST = 40  # memories
_DETAILS = ("by_agent", "heading", "scope", "state", "pinned", "shown", "withdrawn")


class Choice(NamedTuple):
    id: str
    title: str
    group: str  # empty when it is left out
    reason: str  # why it is left out
    home: Index
    number: int  # of its passage there


def choose(library: Searcher, code: ProjectTree) -> list[Choice]:
    """The memories that may be listed, in order, and then the rest."""
    # Ten thousand rows hold no cycle, and looking for one among them would take a third of the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _choose(library, code)
    finally:
        if collecting:
            gc.enable()


def _choose(searcher: Searcher, tree: ProjectTree) -> list[Choice]:
    view = searcher.view
    memories = records.briefs(searcher, records.Query("memory", projects=("", view.key)), _DETAILS)
    weights = usage.weights()
    memories.sort(key=lambda each: (weights.get(each.id, 0), each.time, each.id), reverse=True)
    fade_days = int(view.settings["memory.fade_days"])
    fade_before = clock.stamp(clock.now() - timedelta(fade_days))
    by_agents = [each.id for each in memories if each.details[0]]  # only these can fade
    idle = usage.idle(by_agents, fade_before)

    @cache
    def has_changed(files: str) -> bool:
        return bool(files) and globs.overlap(files.splitlines(), tree.changed)

    groups: dict[str, list[Choice]] = {group: [] for group in (*GROUPS, "")}
    for memory in memories:
        _, title, scope, state, pinned, shown, withdrawn = memory.details
        changed = has_changed(memory.files)
        reason = visibility.why_not_listed(withdrawn, state, memory.until, shown, changed)
        if not (reason or pinned) and memory.id in idle and memory.time < fade_before:
            reason = f"an agent wrote it, and it has not been used for {fade_days} days"
        if reason:
            group = ""
        elif pinned and len(groups[PINNED]) < MOST_PINNED:
            group = PINNED
        elif changed:
            group = CHANGED
        else:
            group = OTHER if scope == "project" else SHARED
        groups[group].append(Choice(memory.id, title, group, reason, memory.home, memory.number))
    return [choice for group in groups.values() for choice in group]


def lines(view: View, code: ProjectTree, choices: list[Choice]) -> Iterator[str]:
    """A line for each memory that may be listed, up to the number that the settings allow."""
    listed = [each for each in choices if each.group]
    for choice in listed[: int(view.settings["memory.list_lines"])]:
        memory = choice.home.passage(choice.number)
        freshness.mark_doubts(code, [memory])
        yield _line(memory, in_long_list=len(listed) > _LONG_LIST)


def _line(memory: Document, in_long_list: bool) -> str:
    details = memory.details
    if details.get("shown") == "title":
        text = details["heading"]
    elif memory.text.startswith(memory.title):
        text = memory.text
    else:
        text = f"{memory.title}: {memory.text}"
    room = _LINE_BYTES
    if in_long_list and not (details.get("pinned") or details.get("forked")):
        room //= 2  # in a long list, more titles help an agent more than longer ones do
    marks = (details.get("category", ""), "pinned" if details.get("pinned") else "", memory.note)
    about = quoting.cut(quoting.inert(", ".join(filter(None, marks))), 160)
    return f"> [{quoting.inert(ids.short(memory.id))}] ({about}) {quoting.cut(quoting.inert(text), room)}"
