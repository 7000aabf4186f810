"""Checks of the machine as a whole: settings, the timer, and folders that no project uses."""

import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from core import folders, settings, wording
from core.errors import OxError
from core.repo import history, pending
from core.repo.checkout import BASE_REF, Checkout
from core.workspace import workspace
from flows.doctor.findings import Finding, Needs
from flows.timer import control

_ABANDONED = 2 * 3600  # seconds; twice as long as a clone may take


def unknown_settings() -> Iterator[Finding]:
    for scope in {None, *(each.key for each in workspace.every())}:
        for name in settings.SETTINGS:
            settings.read(name, scope)
    for name in settings.strangers():
        guess = f"Did you mean {near}?" if (near := settings.nearest(name)) else "A newer ox may have written it."
        yield Finding(
            "settings", f"{name} in {settings.path()} is no setting, so it has no effect. {guess}", Needs.NOTHING
        )


def timer() -> Iterator[Finding]:
    status = control.status()
    yield from (Finding("timer", problem) for problem in status.problems)
    if not (status.installed or status.problems):
        advice = "No timer is installed. To sync in the background, run `ox timer install`."
        yield Finding("timer", advice, Needs.NOTHING)


def drafts() -> Iterator[Finding]:
    for path in (path for pattern in ("*/.draft-*", "local/*/.draft-*") for path in folders.data().glob(pattern)):
        try:
            abandoned = time.time() - path.stat().st_mtime > _ABANDONED
        except FileNotFoundError:  # moved into place a moment ago
            continue
        if abandoned:
            message = f"{path} is a clone that was never finished. `ox doctor --fix` removes it."
            yield Finding("draft", message, Needs.NOTHING, partial(_remove, path))


def _remove(path: Path) -> str:
    shutil.rmtree(path)
    return "Removed it."


def unused_checkouts() -> Iterator[Finding]:
    used = {checkout.path for checkout, _ in workspace.repositories(True)}
    for kind in workspace.KINDS:
        for path in sorted(folders.data().glob(f"{kind}s/*")):
            # A name with a dot is a draft or a damaged checkout, which have checks of their own.
            if "." not in path.name and path not in used and (work := _unpushed(Checkout(kind, path))):
                yield Finding(
                    "unused",
                    f"No project uses {path} any more, but it holds {work}. To send that, bind a project to its "
                    f"remote again with `ox init --{kind} URL` and sync. Otherwise delete the folder.",
                )


def _unpushed(checkout: Checkout) -> str | None:
    if not checkout.exists:
        return None
    try:
        sent = [checkout.resolve(ref) for ref in (BASE_REF, checkout.tracking_ref, "refs/ox/carried")]
        number = history.count(checkout, checkout.head(), sent) + len(pending.names(checkout))
    except OxError:
        return "a history that cannot be read"
    return wording.count(number, "unpushed change") if number else None
