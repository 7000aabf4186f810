"""Checks of the machine as a whole: settings, the cache, the timer, and folders that no project uses."""

import os
import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from core import folders, log, settings, wording
from core.errors import OxError
from core.repo import history, pending
from core.repo.checkout import BASE_REF, Checkout
from core.workspace import project_file, workspace
from flows.capture import failures
from flows.doctor.findings import Finding, Needs
from flows.lead import notify
from flows.sync import adopt_local
from flows.timer import control
from recall import deadline

_ABANDONED = 2 * 3600  # seconds; twice as long as a clone may take


def unknown_settings() -> Iterator[Finding]:
    for scope in {None, *(each.key for each in workspace.every())}:
        for name in settings.SETTINGS:
            settings.read(name, scope)  # raises on a bad value
    for name in settings.strangers():
        nearest = settings.nearest(name)
        guess = f"Did you mean {nearest}?" if nearest else "A newer ox may have written it."
        message = f"{name} in {settings.path()} is not a setting, so it has no effect. {guess}"
        yield Finding("settings", message, Needs.NOTHING)


def hook_rate() -> Iterator[Finding]:
    gave_up, runs = deadline.rate()
    if gave_up:
        message = (
            f"The hooks gave up on {gave_up:,} of {wording.count(runs, 'call')} ({gave_up / runs:.0%}) in the last "
            f"{deadline.COUNTED_DAYS} days, so agents missed notes. {log.path(deadline.LOG)} says why."
        )
        yield Finding("hooks", message, Needs.NOTHING)


def unrecorded_sessions() -> Iterator[Finding]:
    recent = failures.recent()
    for agent in sorted({each.agent for each in recent}):
        reasons = [each.reason for each in recent if each.agent == agent]
        message = (
            f"{wording.count(len(reasons), 'session')} of {agent} could not be recorded from the transcript in the "
            f"last {failures.KEPT_DAYS} days. The latest: {reasons[-1]}"
        )
        yield Finding("capture", message, Needs.NOTHING)


def cache_folder() -> Iterator[Finding]:
    cache = folders.cache()
    # A cache that does not exist yet is made inside its nearest existing parent.
    nearest = next(path for path in (cache, *cache.parents) if os.path.lexists(path))
    for path in (nearest, *sorted(filter(os.path.isdir, cache.glob("*")))):
        if not (os.path.isdir(path) and os.access(path, os.W_OK | os.X_OK)):
            message = f"ox cannot write its cache in {path}, so searches are slower. Make it a writable folder."
            yield Finding("cache", message, Needs.NOTHING)
            return


def not_joined() -> Iterator[Finding]:
    """This folder's project has records that it does not see until `ox init` is run."""
    here = workspace.current()
    if here.notice and project_file.leniently(here.root).team:
        yield Finding(
            "unbound", "This project has a shared memory that you have not joined. Run `ox init`.", Needs.NOTHING
        )
    elif not here.bound and adopt_local.waiting(here, "team", commit=False):
        yield Finding(
            "unbound", "This project has records from before it had an origin. Run `ox init` to see them again."
        )


def notifier() -> Iterator[Finding]:
    messages = {notify.failure(scope) for scope in (None, *(each.key for each in workspace.every()))}
    yield from (Finding("notify", message) for message in sorted(filter(None, messages)))


def timer() -> Iterator[Finding]:
    status = control.status()
    yield from (Finding("timer", problem) for problem in status.problems)
    if not (status.installed or status.problems):
        advice = "No timer is installed. To sync in the background, run `ox timer install`."
        yield Finding("timer", advice, Needs.NOTHING)


def drafts() -> Iterator[Finding]:
    for path in (*folders.data().glob("*/.draft-*"), *folders.data().glob("local/*/.draft-*")):
        try:
            abandoned = time.time() - path.stat().st_mtime > _ABANDONED
        except FileNotFoundError:  # moved into place a moment ago
            continue
        if abandoned:
            message = f"{path} is a clone that was never finished. `ox doctor --fix` removes it."
            yield Finding("draft", message, Needs.NOTHING, partial(_remove, path), subject=path)


def _remove(path: Path) -> str:
    shutil.rmtree(path)
    return "Removed it."


def unused_checkouts() -> Iterator[Finding]:
    used = {checkout.path for checkout, _ in workspace.repositories(True)}
    for kind in workspace.KINDS:
        for path in sorted(folders.data().glob(f"{kind}s/*")):
            # A name with a dot is a draft or a damaged checkout, which have checks of their own.
            is_unused = "." not in path.name and path not in used
            work = _unpushed(Checkout(kind, path)) if is_unused else None
            if work:
                yield Finding(
                    "unused",
                    f"No project uses {path} any more, but it holds {work}. To send that, bind a project to its "
                    f"remote again with `ox init --{kind} URL` and sync. Otherwise delete the folder.",
                )


def _unpushed(checkout: Checkout) -> str | None:
    if not checkout.exists:
        return None
    try:
        sent = [checkout.resolve(ref) for ref in (BASE_REF, checkout.tracking_ref, adopt_local.CARRIED_REF)]
        number = history.count(checkout, checkout.head(), sent) + len(pending.names(checkout))
    except OxError:
        return "a history that cannot be read"
    return wording.count(number, "unpushed change") if number else None
