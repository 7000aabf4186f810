"""Chooses the curated memories that a new session is shown, and says why each is in or out."""

from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from core import clock, collector, globs, ids
from core.search import quoting, recency, records, usage
from core.search.document import Document
from core.search.index import Index
from core.search.searcher import Searcher
from core.workspace.scope import View
from teamctx.memories import freshness, visibility
from teamctx.memories.citations import ProjectTree

MOST_PINNED = 20  # beyond these, pinned memories get shorter lines
MOST_BYTES = 8000
# In the order of the list: what applies everywhere comes first.
GROUPS = ("pinned", "personal and team", "this project", "about changed files", "about other files")
PINNED, SHARED, OTHER, CHANGED, ON_FILES = GROUPS
_SURELY_CHANGED = 5  # memories about changed files that keep their place in a list too long for all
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
    """The memories that may be listed, in the order in which they get room, and then the rest."""
    with collector.paused():
        return _choose(library, code)


def _choose(searcher: Searcher, tree: ProjectTree) -> list[Choice]:
    view = searcher.view
    memories = records.briefs(searcher, records.Query("memory", projects=("", view.key)), _DETAILS)
    weights = usage.weights()
    memories.sort(key=lambda each: (weights.get(each.id, 0), each.time, each.id), reverse=True)
    fade_days = int(view.settings["memory.fade_days"])
    fade_before = clock.stamp(clock.now() - timedelta(fade_days))
    by_agents = [each.id for each in memories if each.details[0]]  # only these can fade
    idle = usage.idle(by_agents, fade_before)
    out_of_use = {index: index.out_of_use(each.id for each in memories) for index in searcher.indexes}

    @cache
    def changed_files() -> globs.FileSet:
        return globs.FileSet(tree.changed)

    @cache
    def has_changed(files: str) -> bool:
        return any(changed_files().is_covered_by(each) for each in files.splitlines())

    groups: dict[str, list[Choice]] = {group: [] for group in (*GROUPS, "")}
    for memory in memories:
        _, title, scope, state, pinned, shown, withdrawn = memory.details
        if memory.id in out_of_use[memory.home]:
            withdrawn = visibility.why_hidden(memory.home.passage(memory.number))
        changed = has_changed(memory.files)
        reason = visibility.why_not_listed(withdrawn, state, memory.until, "always" if pinned else shown, changed)
        if not (reason or pinned) and memory.id in idle and memory.time < fade_before:
            reason = f"an agent wrote it, and it has not been used for {fade_days} days"
        if reason:
            group = ""
        elif pinned:
            group = PINNED
        elif changed:
            group = CHANGED
        elif memory.files:
            group = ON_FILES
        else:
            group = OTHER if scope == "project" else SHARED
        groups[group].append(Choice(memory.id, title, group, reason, memory.home, memory.number))
    groups[PINNED] += groups[CHANGED][:_SURELY_CHANGED]
    del groups[CHANGED][:_SURELY_CHANGED]
    return [choice for group in groups.values() for choice in group]


def lines(view: View, code: ProjectTree, choices: list[Choice]) -> Iterator[str]:
    """A line for each memory that may be listed, up to the number that the settings allow, or until none fits."""
    listed = [each for each in choices if each.group]
    shown: list[tuple[Document, int]] = []  # each with the room for its text
    size = 0
    for number, choice in enumerate(listed[: int(view.settings["memory.list_lines"])]):
        memory = choice.home.passage(choice.number)
        freshness.mark_doubts(code, [memory])
        is_favoured = memory.details.get("forked") or (choice.group == PINNED and number < MOST_PINNED)
        # In a long list, more titles help an agent more than longer ones do.
        room = _LINE_BYTES if is_favoured or len(listed) <= _LONG_LIST else _LINE_BYTES // 2
        shown.append((memory, room))
        size += len(_line(memory, room).encode())
        if size > MOST_BYTES:
            break
    recency.mark([memory for memory, _ in shown])
    return (_line(memory, room) for memory, room in shown)


def _line(memory: Document, room: int) -> str:
    details = memory.details
    if details.get("shown") == "title":
        text = details["heading"]
    elif memory.text.startswith(memory.title):
        text = memory.text
    else:
        text = f"{memory.title}: {memory.text}"
    marks = (details.get("category", ""), "pinned" if details.get("pinned") else "", recency.said(memory), memory.note)
    about = quoting.cut(quoting.inert(", ".join(filter(None, marks))), 160)
    return f"> [{quoting.inert(ids.short(memory.id))}] ({about}) {quoting.cut(quoting.inert(text), room)}"
