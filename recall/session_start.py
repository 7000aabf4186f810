"""Priming: what recall has to say at the start of a session, with a word on the health of the sync."""

from collections.abc import Iterator
from pathlib import Path

from core import clock, wording
from core.repo.checkout import Checkout
from core.search.searcher import Searcher
from core.workspace import background, cache
from core.workspace.scope import View
from flows.sync import state as sync_state
from recall import compose, hook
from recall.compose import Primed
from recall.record_types import SOURCES
from recall.select import Choice

_INDEXES = 5000  # records; about a second, which leaves a session-start hook well inside its time


def text(folder: str) -> str:
    """Empty where memory is switched off."""
    found = primed(cache.of_folder(folder))
    if background.due("tidy", "", 86400):
        hook.forget_old_sessions()
    return found.text


def primed(view: View) -> Primed:
    if not view.settings["memory.enabled"]:
        return Primed("", [], 0, (0, 0))
    troubles = "; ".join(_troubles(view))
    with Searcher(view, SOURCES, most=_INDEXES) as library:
        if library.behind:
            background.index_soon(view.root)
        return compose.compose(library, f"{troubles}. `ox status` has the details." if troubles else None)


def reasons(found: Primed) -> list[dict[str, object]]:
    """For each memory that this project might be shown: whether it is, and why."""
    return [
        {"id": each.id, "title": each.title, "shown": number < found.listed, "reason": _reason(each, number, found)}
        for number, each in enumerate(found.choices)
    ]


def _reason(choice: Choice, number: int, found: Primed) -> str:
    return choice.group if number < found.listed else choice.reason or "the list was full"


def _troubles(view: View) -> Iterator[str]:
    if not any(repo.shared for repo in view.repos) and Path(view.root, ".ox.toml").exists():
        from core.workspace import project_file

        if project_file.leniently(Path(view.root)).team:
            yield "this machine sees and shares none of the team's memory until they run `ox init`"
    for repo in view.repos:
        checkout = Checkout(repo.kind, Path(repo.path))
        if (state := sync_state.read(checkout)).error:
            yield f"the {repo.kind} sync is failing (it began {clock.ago(state.failing_since)}), so notes may be old"
        if (checkout.path / ".ox/conflicts").exists() or any(checkout.own.glob("aborted/*")):
            from merge import conflicts

            if waiting := len(conflicts.still_open(checkout)):
                yield f"{wording.count(waiting, 'conflict')} in the {repo.kind} repository must be decided by a person"
