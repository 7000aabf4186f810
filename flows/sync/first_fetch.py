"""A throwaway machine, bound by `OX_TEAM_URL`, has no memory yet. Its first session waits a little for the fetch."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from core.repo.checkout import Checkout
from core.workspace import background, cache
from core.workspace.scope import Repo, View
from flows.sync import state

SECONDS = 6.0  # an agent gives its start hook 10


def is_missing(repo: Repo) -> bool:
    is_from_environment = bool(os.environ.get(f"OX_{repo.kind.upper()}_URL"))
    return is_from_environment and not state.read(Checkout(repo.kind, Path(repo.path))).last_sync


def view_of(folder: str) -> View:
    """The folder's view, after the first fetch if one is due. A fetch that takes too long goes on by itself."""
    view = cache.of_folder(folder)
    missing = [repo for repo in view.repos if is_missing(repo)]
    # A remote that has failed is left to the background, so that it does not hold up every session.
    is_due = any(not state.read(Checkout(repo.kind, Path(repo.path))).error for repo in missing)
    if not (is_due and view.settings["memory.enabled"]):
        return view
    background.SyncRequests([repo.path for repo in view.repos if repo.shared]).add()
    process = background.spawn(["sync-soon"], folder)
    try:
        process.wait(SECONDS)
    except subprocess.TimeoutExpired:
        if background.enabled():
            process.returncode = 0  # nobody will wait for it, and Python should not warn of that
        else:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGINT)
            process.wait()
    return cache.of_folder(folder)  # the remote's branch is known only now
