"""Primes a session, with a word on whatever is wrong with the sync. `health` is too slow to run at each start."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from core import clock, wording
from core.repo.checkout import DELETIONS_NOTE, RESCUE_REFS, Checkout
from core.search import usage
from core.workspace import background
from core.workspace.scope import View
from flows.sync import first_fetch, state
from recall import project_docs, session, session_start
from recall.compose import Primed

HEARTBEAT_NEWS = "heartbeat-news"  # in a checkout's own folder, until the person or their agent has been told


def primed(view: View) -> Primed:
    return session_start.prime(view, list(troubles(view)))


def primed_text(folder: str) -> str:
    """What a session that starts in the folder is told. Empty where memory is switched off."""
    view = first_fetch.view_of(folder)
    found = primed(view)
    note_given(view, found)
    if view.settings["memory.enabled"] and not project_docs.catch_up(view, hurry=True):
        background.index_soon(folder)
    if background.due("tidy", "", 86400):
        session.forget_old_sessions()
    return found.text


def note_given(view: View, found: Primed) -> None:
    """Call it once an agent has really been primed."""
    usage.count_listed([choice.id for choice in found.choices[: found.listed]])
    for repo in view.repos if found.text else ():
        with suppress(OSError):
            (Checkout(repo.kind, Path(repo.path)).own / HEARTBEAT_NEWS).unlink()


def troubles(view: View) -> Iterator[str]:
    if not any(repo.shared for repo in view.repos) and Path(view.root, ".ox.toml").exists():
        from core.workspace import project_file

        if project_file.leniently(Path(view.root)).team:
            yield "this machine sees and shares none of the team's memory until they run `ox init`"
    for repo in view.repos:
        checkout = Checkout(repo.kind, Path(repo.path))
        last = state.read(checkout)
        if first_fetch.is_missing(repo) and not last.error:
            yield f"the {repo.kind} repository has not been fetched yet, so its notes are missing"
        if checkout.exists and checkout.refs(RESCUE_REFS):
            yield f"the {repo.kind} remote was rewritten, which has hidden records until they run `ox doctor`"
        if (checkout.own / DELETIONS_NOTE).exists():
            yield f"records were deleted from the {repo.kind} repository, and stay hidden until they run `ox doctor`"
        if (checkout.own / HEARTBEAT_NEWS).exists():
            yield "heartbeats are now on, so this machine tells the team how its syncs are going"
        if last.error:
            yield f"the {repo.kind} sync is failing (it began {clock.ago(last.failing_since)}), so notes may be old"
        if (checkout.path / ".ox/conflicts").exists() or any(checkout.own.glob("aborted/*")):
            from merge import conflicts

            waiting = len(conflicts.still_open(checkout))
            if waiting:
                yield f"{wording.count(waiting, 'conflict')} in the {repo.kind} repository must be decided by a person"
