"""Priming: what recall has to say at the start of a session, with a word on the health of the sync."""

from collections.abc import Iterator
from pathlib import Path

from core import clock, words
from core.checkout import Checkout
from flows import background, indexing, prompting, sync_state, views
from recall import priming
from recall.view import View


def text(folder: str) -> str:
    """Empty where memory is switched off."""
    view = views.of_folder(folder)
    if not view.settings["memory.enabled"]:
        return ""
    indexing.soon(view)
    if background.due("tidy", "", 86400):
        prompting.forget_old_sessions()
    troubles = list(_troubles(view))
    return priming.compose(view, f"{'; '.join(troubles)}. `ox status` has the details." if troubles else None)


def _troubles(view: View) -> Iterator[str]:
    for repo in view.repos:
        checkout = Checkout(repo.kind, Path(repo.path))
        if (state := sync_state.read(checkout)).error:
            yield f"the {repo.kind} sync is failing (it began {clock.ago(state.failing_since)}), so notes may be old"
        if (checkout.path / ".ox/conflicts").exists() or any(checkout.own.glob("aborted/*")):
            from merge import conflicts

            if waiting := len(conflicts.still_open(checkout)):
                yield f"{words.count(waiting, 'conflict')} in the {repo.kind} repository must be decided by a person"
