"""What the timer does about suggestions. Nobody watches it, so it says everything in the sync's log."""

import time
from collections.abc import Iterable
from contextlib import suppress

from core import clock, locks, log, settings, wording
from core.errors import OxError
from core.workspace import house_rules, workspace
from core.workspace.workspace import Workspace
from flows.suggestions import storage

SECONDS = 120  # to start calls in. A timer starts no sync while this one runs.


def after_sync(everything: bool) -> None:
    """Never raises: a sync's exit status says how the sync went."""
    with suppress(OxError, OSError):
        if "suggestions" in settings.content():  # most machines stop here
            until = time.monotonic() + SECONDS
            for here in storage.projects() if everything else [workspace.current()]:
                log.append("sync", [f"suggestions {here.key}: {line}" for line in _lines(here, until)])


def _lines(here: Workspace, until: float) -> Iterable[str]:
    try:
        with house_rules.of_projects([here]):
            return _run_due(here, until) if settings.flag("suggestions.enabled", here.key) else ()
    except locks.Busy:
        return ()
    except Exception as error:
        return [str(error) if isinstance(error, OxError | OSError) else repr(error)]


def _run_due(here: Workspace, until: float) -> list[str]:
    from flows.suggestions import running
    from flows.suggestions.allowance import Progress, calls_left
    from flows.suggestions.request import digest

    if not calls_left():
        return []
    progress = Progress.of(here)
    weekly = list(filter(progress.is_due, running.WEEKLY if settings.flag("suggestions.weekly", here.key) else ()))
    moved = bool(weekly) and not storage.project_at(here.root, storage.folder(here))  # the files may be another's now
    report = running.run(here, running.Options(["session", *([] if moved else weekly)], unattended=True, until=until))
    if moved:
        report.skipped.append(("docs and clean-up", f"It is no longer in {here.root}. Run `ox init` where it is."))
    lines = [f"skipped {what}: {why}" for what, why in report.skipped]
    skips = {digest(line): line for line in lines}
    # A skip is logged once, and not every few minutes.
    if new := [key for key in skips if key not in progress.noted]:
        with storage.locked(storage.folder(here), "run"):
            progress = Progress.of(here)
            progress.noted.update(dict.fromkeys(new, clock.stamp()))
            progress.save(here)
    made = [wording.count(len(report.suggested), "new suggestion")] if report.suggested else []
    return [*map(skips.__getitem__, new), *(f"{what}: {why}" for what, why in report.failed), *made]
