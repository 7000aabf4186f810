"""Tells a person of new inbox items, through a program that they chose. The timer calls this after its syncs."""

import html
import os
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from core import durable, folders, locks, log, programs, secrets, settings, wording
from core.errors import OxError
from core.models import process
from core.repo import history
from core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from flows.lead.inbox import Item

SECONDS = 10  # for the program
_MOST_LINES = 10
_MOST_OUTPUT = 2**20  # bytes
_FREE_FAILURES = 3
_WAIT = 58 * 60  # seconds, after more failures than those
_REMEMBERED = 30 * 86400  # seconds after an item was last there, since a change of branch hides some for a while
_MAC_SCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")


def run(projects: Sequence[Workspace]) -> None:
    by_command = defaultdict[str, list[Workspace]](list)
    for here in projects:
        by_command[settings.text("notify.command", here.key)].append(here)
    by_command.pop("", None)
    for command, users in by_command.items():
        file = _state_file(command)
        claim = locks.claim(file.with_suffix(".lock"))
        if claim:
            with claim:
                _tell_of_new_items(command, users, file)


def _state_file(command: str) -> Path:
    return folders.state() / "notified" / f"{history.blob_id(os.fsencode(command))[:12]}.json"


def failure(project: str | None) -> str | None:
    """A lead who is told nothing would take that for good news."""
    command = settings.text("notify.command", project)
    error = durable.read_state(_state_file(command)).get("error") if command else None
    if os.path.isabs(command) and not os.access(command, os.X_OK):
        error = f"{command} is missing, or not executable."
    return error and f"You are not being notified: {error} Mend that, or change notify.command."


def _tell_of_new_items(command: str, projects: Sequence[Workspace], file: Path) -> None:
    from flows.lead import inbox  # it loads every record type, and most timers notify nobody

    last = durable.read_state(file)
    now = time.time()
    today = now - now % 86400  # so the file changes once a day, and not with every run
    told = {key: seen for key, seen in last.get("told", {}).items() if now - seen < _REMEMBERED}
    items = [item for item in inbox.gather(projects).items if not item.may_pass]
    new = [item for item in items if item.key not in told]
    told |= {item.key: today for item in items if item.key in told}
    state = last | {"told": told}
    if new and not 0 < last.get("retry_at", 0) - now <= _WAIT:
        try:
            send(command, message(new, len(items)))
            state = {"told": told | {item.key: today for item in new}}
        except OxError as error:
            failures = last.get("failures", 0) + 1
            state |= {
                "error": error.message,
                "failures": failures,
                "retry_at": now + _WAIT if failures > _FREE_FAILURES else 0,
            }
            log.append("sync", [f"notify.command: {error} It will be tried again."])
    if state != last:
        durable.write_json(file, state)


def message(new: "Sequence[Item]", waiting: int) -> str:
    """Plain text. Its first line can serve as a subject."""
    projects = wording.some(sorted({item.here.key for item in new}), 2)
    lines = [f"ox: {wording.count(len(new), 'new item waits', 'new items wait')} in {projects}"]
    lines += [f"- {item.kind}: {wording.shortened(item.title, 200)}" for item in new[:_MOST_LINES]]
    if new[_MOST_LINES:]:
        lines.append(f"- and {len(new) - _MOST_LINES:,} more")
    lines.append(f"{waiting:,} in all. See: ox inbox --all")
    printable = ("".join(sign if sign.isprintable() else " " for sign in line) for line in lines)
    return secrets.redact("\n".join(printable)) + "\n"


def send(command: str, text: str) -> None:
    environment = dict(os.environ)
    if command == "desktop":
        arguments = _desktop_notifier(text)
        runtime = environment.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}")
        environment.setdefault("DBUS_SESSION_BUS_ADDRESS", f"unix:path={runtime}/bus")  # cron sets none
    elif os.path.isabs(command) and not programs.in_checkout(command):
        arguments = [command]
    else:
        raise OxError(f"{command} is not an absolute path outside ox's checkouts.")
    try:
        with process.unwinding_on_signals():
            done = process.run(
                arguments, text.encode(), Path("/"), environment, time.monotonic() + SECONDS, _MOST_OUTPUT
            )
    except process.Late:
        raise OxError(f"{arguments[0]} did not end within {SECONDS} seconds.") from None
    except process.Flood:
        raise OxError(f"{arguments[0]} printed more than 1 MB.") from None
    except OSError as error:
        raise OxError(f"{arguments[0]} cannot be run: {error.strerror}.") from None
    if done.returncode:
        said = wording.shortened(done.stderr.decode(errors="replace"), 200)
        raise OxError(f"{arguments[0]} exited with status {done.returncode}. {said}".strip())


def _desktop_notifier(text: str) -> list[str]:
    title, _, body = text.strip().partition("\n")
    name = "osascript" if sys.platform == "darwin" else "notify-send"
    program = programs.find(name, programs.trusted)
    if program is None:
        raise OxError(f"{name} is not installed, so there is no desktop notifier.")
    if name == "osascript":
        return [program, *(word for line in _MAC_SCRIPT for word in ("-e", line)), title, body]
    return [program, "--app-name=ox", "--", title, html.escape(body, quote=False)]  # it reads a body as markup
