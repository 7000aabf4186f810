"""What this machine keeps while a person is deciding a conflict: what they were shown, and their draft."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core import durable, folders
from core.repo import history
from merge.conflicts import Conflict
from merge.deciding.case import Case


@dataclass(frozen=True)
class Draft:
    text: bytes
    started_from: bytes | None  # the file as it was then


def _folder(conflict: Conflict) -> Path:
    return folders.state() / "deciding" / history.blob_id(os.fsencode(conflict.id))[:12]


def note_shown(case: Case) -> None:
    if case.conflict.is_open:
        with suppress(OSError):  # at worst it is shown again
            durable.write(_folder(case.conflict) / "shown", case.fingerprint.encode())


def last_shown(conflict: Conflict) -> str | None:
    """The fingerprint of the case as the person last saw it."""
    shown = _read(_folder(conflict) / "shown")
    return None if shown is None else shown.decode(errors="replace")


def draft_path(conflict: Conflict) -> Path:
    return _folder(conflict) / f"draft{Path(conflict.path).suffix[:12]}"


def keep_draft(conflict: Conflict, draft: Draft) -> None:
    start = _folder(conflict) / "started-from"
    start.unlink(missing_ok=True)
    if draft.started_from is not None:
        durable.write(start, draft.started_from)
    durable.write(draft_path(conflict), draft.text)


def draft(conflict: Conflict) -> Draft | None:
    text = _read(draft_path(conflict))
    return None if text is None else Draft(text, _read(_folder(conflict) / "started-from"))


def drop_draft(conflict: Conflict) -> None:
    draft_path(conflict).unlink(missing_ok=True)


def clear(conflict: Conflict) -> None:
    shutil.rmtree(_folder(conflict), ignore_errors=True)


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
