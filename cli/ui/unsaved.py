"""What a person has typed into a form and not saved yet. `static/unsaved.js` sends it here, and puts it back.

It is machine state and not the browser's storage, which belongs to one port and so would not outlive a restart.
"""

import hashlib
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cli.ui.request import name_of
from core import durable, folders, json_values
from core.workspace.workspace import Workspace

_KEPT_SECONDS = 14 * 24 * 3600


class Text(NamedTuple):
    form: str
    tab: str  # of the browser
    once: str  # the form's one-time id
    fields: str  # the whole form as a query string, with the versions that it was drawn from
    untouched: str  # the same before anything was typed, where that is known


def _folder(here: Workspace) -> Path:
    return folders.state() / "unsaved" / name_of(here)


def _file(here: Workspace, form: str, tab: str) -> Path:
    return _folder(here) / f"{hashlib.sha256(ascii((form, tab)).encode()).hexdigest()[:24]}.json"


def keep(here: Workspace, text: Text) -> None:
    _folder(here).mkdir(mode=0o700, parents=True, exist_ok=True)
    durable.write(_file(here, text.form, text.tab), json_values.dump(text._asdict()), 0o600)


def drop(here: Workspace, form: str, tab: str) -> None:
    with suppress(OSError):
        _file(here, form, tab).unlink()


def every(here: Workspace, started: float) -> list[dict[str, Any]]:
    """The newest first. `started` is when this `ox ui` did. Old ones are removed."""
    found = []
    for file in _folder(here).glob("*.json"):
        with suppress(OSError):
            written = file.stat().st_mtime
            if time.time() - written > _KEPT_SECONDS:
                file.unlink()
            else:
                found.append(durable.read_state(file) | {"at": written, "is_from_earlier_run": written < started})
    return sorted(found, key=lambda each: -each["at"])
