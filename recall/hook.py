"""What the prompt and after-tool hooks say. It opens no socket, starts no model, and gives up at a deadline."""

import os
import signal
import time
from binascii import crc32
from collections.abc import Sequence

from core import folders
from core.search.ranking import Hit
from core.search.searcher import Searcher
from core.workspace import background, cache
from recall import on_prompt as prompts
from recall.record_types import SOURCES
from teamctx.memories import freshness

SECONDS = 0.1
_FEW = 50  # records that a hook indexes itself
_FORGOTTEN_AFTER = 30 * 86400


class _Late(BaseException):
    """Not an Exception, so that nothing on the way mistakes it for a failure that it can handle."""


def _give_up(*_: object) -> None:
    raise _Late


def on_prompt(folder: str, session: str, prompt: str, entered: float) -> str:
    """`entered` is when the hook began, by `time.monotonic`."""
    return _in_time(folder, session, prompt, (), True, entered)


def on_tool(folder: str, session: str, activity: str, files: Sequence[str], entered: float) -> str:
    """`activity` is the tool's input and output as text, and `files` are those that it touched."""
    return _in_time(folder, session, activity, files, False, entered)


class _Found:
    """Filled in as the work goes, so that the deadline takes only what was not ready."""

    def __init__(self) -> None:
        self.library: Searcher | None = None
        self.hits: list[Hit] = []
        self.heard: list[Hit] = []
        self.own: list[Hit] = []  # murmurs that this session sent
        self.behind = True


def _in_time(folder: str, session: str, text: str, files: Sequence[str], prompt: bool, entered: float) -> str:
    found, before = _Found(), signal.signal(signal.SIGALRM, _give_up)
    try:
        try:
            # It repeats, since SQLite turns the first into an error of its own.
            signal.setitimer(signal.ITIMER_REAL, max(entered + SECONDS - time.monotonic(), 0.001), 0.005)
            _look(found, folder, session, text, files, prompt)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _Late:
        pass
    finally:
        signal.signal(signal.SIGALRM, before)
        if found.library:
            found.library.close()  # it may flush to disk, which is no reason to drop the answer
        if found.behind:
            background.index_soon(folder)
    if not (found.library and (found.hits or found.heard or found.own)):
        return ""
    return (
        _said_once(found, found.library.view.key, session)
        if session
        else prompts.spoken(found.library.view.key, found.hits, found.heard)
    )


def _look(found: _Found, folder: str, session: str, text: str, files: Sequence[str], prompt: bool) -> None:
    view = cache.of_folder(folder)
    if not view.settings["memory.enabled"]:
        found.behind = False
        return
    shown, asked = _shown(session), prompts.question(text) if prompt else None
    inside = [os.path.relpath(os.path.join(os.path.realpath(folder), each), view.root) for each in files]
    found.library = library = Searcher(view, SOURCES, most=_FEW)
    if session:
        fresh = prompts.fresh_murmurs(library, shown)
        # An agent that has just sent a murmur has its id in the tool's output, and need not hear it back.
        found.own = [hit for hit in fresh if _is_named(hit, text) or _is_from(hit, session)]
        found.heard = prompts.pressing([hit for hit in fresh if hit not in found.own], text[:20_000], inside, prompt)
    if asked:
        known = shown | set(map(prompts.name, found.heard))
        hits = [hit for hit in prompts.answers(library, asked, known) if not _is_from(hit, session)]
        freshness.count_and_check(view, hits)
        found.hits = hits
    found.behind = library.behind


def _is_named(hit: Hit, text: str) -> bool:
    """Not by an id so short that any text might hold it."""
    return len(hit.document.id) > 20 and hit.document.id in text


def _is_from(hit: Hit, session: str) -> bool:
    return bool(session) and hit.document.details.get("agent") == session


def _said_once(found: _Found, project: str, session: str) -> str:
    """Parallel tool calls run their hooks at once, and only one of them may say each thing."""
    import fcntl

    os.makedirs(os.path.dirname(_shown_file(session)), 0o700, exist_ok=True)
    with open(_shown_file(session), "a", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        shown = _shown(session)
        for hits in (found.hits, found.heard):
            hits[:] = [hit for hit in hits if prompts.name(hit) not in shown]
        said = prompts.spoken(project, found.hits, found.heard)
        file.write("".join(f"{prompts.name(hit)}\n" for hit in (*found.hits, *found.heard, *found.own)))
    return said


def _shown_file(session: str) -> str:
    readable = "".join(each for each in session[:60] if each.isascii() and each.isalnum())
    return os.path.join(folders.named("state"), "shown", f"{readable}-{crc32(session.encode(errors='replace')):08x}")


def _shown(session: str) -> set[str]:
    try:
        with open(_shown_file(session), encoding="utf-8", errors="replace") as file:
            return set(file.read().split("\n"))
    except OSError:
        return set()


def forget_old_sessions() -> None:
    folder = os.path.dirname(_shown_file(""))
    for entry in os.scandir(folder) if os.path.isdir(folder) else ():
        if time.time() - entry.stat().st_mtime > _FORGOTTEN_AFTER:
            os.unlink(entry.path)
