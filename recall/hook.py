"""What the prompt and after-tool hooks say. It opens no socket, starts no model, and gives up at a deadline."""

import os
import signal
import time
from collections.abc import Sequence

from core.search.ranking import Hit
from core.search.searcher import Searcher
from core.workspace import background, cache
from recall import shown
from recall.on_prompt import find_notes, fresh_murmurs, name, question, rank_murmurs, render_context
from recall.record_types import SOURCES
from teamctx.memories import freshness

SECONDS = 0.1
_MOST_INDEXED = 50  # records that a hook indexes itself
_LOCK_SECONDS = 5


class _Late(BaseException):
    """The deadline passed. It is no Exception, so that nothing on the way takes it for a failure to handle."""


def _give_up(*_: object) -> None:
    raise _Late


def on_prompt(folder: str, session: str, prompt: str, entered: float) -> str:
    """`entered` is when the hook began, by `time.monotonic`."""
    return _answer(folder, session, prompt, (), True, entered)


def on_tool(folder: str, session: str, activity: str, files: Sequence[str], entered: float) -> str:
    """`activity` is the tool's input and output as text, and `files` are those that it touched."""
    return _answer(folder, session, activity, files, False, entered)


class _Found:
    """Filled in as the work goes, so that the deadline takes only what was not ready."""

    def __init__(self) -> None:
        self.searcher: Searcher | None = None
        self.notes: list[Hit] = []
        self.murmurs: list[Hit] = []
        self.own_murmurs: list[Hit] = []  # those that this session sent
        self.needs_indexing = True


def _answer(folder: str, session: str, text: str, files: Sequence[str], is_prompt: bool, entered: float) -> str:
    found = _Found()
    previous_handler = signal.signal(signal.SIGALRM, _give_up)
    try:
        try:
            # Fire the alarm again and again: SQLite catches the first one and raises its own error.
            signal.setitimer(signal.ITIMER_REAL, max(entered + SECONDS - time.monotonic(), 0.001), 0.005)
            _search(found, folder, session, text, files, is_prompt)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _Late:
        pass
    finally:
        signal.signal(signal.SIGALRM, previous_handler)
        if found.searcher:
            found.searcher.close()  # it may flush to disk, which is no reason to drop the answer
        if found.needs_indexing:
            background.index_soon(folder)
    if not (found.searcher and (found.notes or found.murmurs or found.own_murmurs)):
        return ""
    project = found.searcher.view.key
    if not session:
        return render_context(project, found.notes, found.murmurs)
    return _render_once(found, project, session)


def _search(found: _Found, folder: str, session: str, text: str, files: Sequence[str], is_prompt: bool) -> None:
    view = cache.of_folder(folder)
    if not view.settings["memory.enabled"]:
        found.needs_indexing = False
        return
    seen = shown.read(session)
    found.searcher = Searcher(view, SOURCES, most=_MOST_INDEXED)
    if session:
        fresh = fresh_murmurs(found.searcher, seen)
        # An agent that has just sent a murmur has its id in the tool's output, and need not hear it back.
        found.own_murmurs = [hit for hit in fresh if _is_named(hit, text) or _is_from(hit, session)]
        others = [hit for hit in fresh if hit not in found.own_murmurs]
        paths = [os.path.relpath(os.path.join(os.path.realpath(folder), each), view.root) for each in files]
        found.murmurs = rank_murmurs(others, text[:20_000], paths, is_prompt)
    asked = question(text) if is_prompt else None
    if asked:
        seen.update(map(name, found.murmurs))
        notes = [hit for hit in find_notes(found.searcher, asked, seen) if not _is_from(hit, session)]
        freshness.count_and_check(view, notes)
        found.notes = notes
    found.needs_indexing = found.searcher.behind


def _is_named(hit: Hit, text: str) -> bool:
    """Whether the text holds its id. A short id does not count, as any text might hold it."""
    return len(hit.document.id) > 20 and hit.document.id in text


def _is_from(hit: Hit, session: str) -> bool:
    return bool(session) and hit.document.details.get("agent") == session


def _render_once(found: _Found, project: str, session: str) -> str:
    """Parallel tool calls run their hooks at once, and only one of them may say each thing."""
    from core import locks

    with locks.held(shown.path(session), _LOCK_SECONDS) as file:
        seen = shown.read(session)
        notes = [hit for hit in found.notes if name(hit) not in seen]
        murmurs = [hit for hit in found.murmurs if name(hit) not in seen]
        text = render_context(project, notes, murmurs)
        file.write("".join(f"{name(hit)}\n" for hit in (*notes, *murmurs, *found.own_murmurs)).encode())
    return text
