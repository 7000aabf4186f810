"""What the prompt and after-tool hooks say. It opens no socket, starts no model, and gives up at a deadline."""

import os
import signal
import time
from binascii import crc32
from collections.abc import Sequence

from core import folders
from flows import background, views
from recall import findings, prompts, showing
from recall.search import Library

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


def _in_time(folder: str, session: str, text: str, files: Sequence[str], prompt: bool, entered: float) -> str:
    said, names, behind = "", list[str](), True
    before = signal.signal(signal.SIGALRM, _give_up)
    try:
        try:
            # It repeats, since SQLite turns the first into an error of its own.
            signal.setitimer(signal.ITIMER_REAL, max(entered + SECONDS - time.monotonic(), 0.001), 0.005)
            said, names, behind = _compose(folder, session, text, files, prompt)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _Late:
        pass
    finally:
        signal.signal(signal.SIGALRM, before)
        if behind:
            background.index_soon(folder)
    if names and session:
        os.makedirs(os.path.dirname(_shown_file(session)), 0o700, exist_ok=True)
        with open(_shown_file(session), "a", encoding="utf-8") as file:
            file.write("".join(f"{name}\n" for name in names))
    return said


def _compose(folder: str, session: str, text: str, files: Sequence[str], prompt: bool) -> tuple[str, list[str], bool]:
    view = views.of_folder(folder)
    if not view.settings["memory.enabled"]:
        return "", [], False
    shown, asked = _shown(session), prompts.question(text) if prompt else None
    inside = [os.path.relpath(os.path.join(os.path.realpath(folder), each), view.root) for each in files]
    with Library(view, most=_FEW) as library:
        heard = prompts.murmurs(library, shown, text[:20_000], inside, prompt) if session else []
        hits = prompts.answers(library, asked, shown | set(map(prompts.name, heard))) if asked else []
    hits = [hit for hit in hits if hit.document.details.get("agent") != session]  # its own session's record
    findings.note(view, hits)
    # An agent that has just sent a murmur has its id in the tool's output, and need not hear it back.
    own = [hit for hit in heard if hit.document.id in text or hit.document.details.get("agent") == session]
    heard = [hit for hit in heard if hit not in own]
    while len((said := prompts.spoken(view.key, hits, heard)).encode()) > showing.MOST_BYTES:
        (heard or hits).pop()
    return said, [prompts.name(hit) for hit in (*hits, *heard, *own)], library.behind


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
