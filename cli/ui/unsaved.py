"""What a person has typed into a form and not saved yet. `static/forms.js` sends it here, and puts it back.

It is machine state and not the browser's storage, which belongs to one port and so would not outlive a restart.
"""

import hashlib
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from cli.ui.request import name_of
from core import durable, folders, json_values
from core.workspace.workspace import Workspace

_KEPT_SECONDS = 14 * 24 * 3600


def _folder(here: Workspace) -> Path:
    return folders.state() / "unsaved" / name_of(here)


def _file(here: Workspace, form: str) -> Path:
    return _folder(here) / f"{hashlib.sha256(ascii(form).encode()).hexdigest()[:24]}.json"


def keep(here: Workspace, form: str, once: str, fields: str) -> None:
    """`fields` is the whole form as a query string, with the versions that it was drawn from."""
    _folder(here).mkdir(mode=0o700, parents=True, exist_ok=True)
    durable.write(_file(here, form), json_values.dump({"form": form, "once": once, "fields": fields}), 0o600)


def drop(here: Workspace, form: str) -> None:
    with suppress(OSError):
        _file(here, form).unlink()


def every(here: Workspace) -> list[dict[str, Any]]:
    """Old ones are removed."""
    found = []
    for file in _folder(here).glob("*.json"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                file.unlink()
            else:
                found.append(durable.read_state(file))
    return found
