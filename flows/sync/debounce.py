"""Serves the requests of `background.sync_soon`: the first at once, and all that follow with one trailing sync."""

import os
import time

from core.workspace import background
from core.workspace.workspace import Workspace
from flows.sync import runner

QUIET_SECONDS = 10.0  # from the start of one sync to the start of the next


def serve(here: Workspace, quiet: float = QUIET_SECONDS) -> None:
    # A hook started this, and a hook must never start a model.
    os.environ.pop("OX_DAEMON_LLM_MERGE_BIN", None)
    requests = background.SyncRequests([str(each.path) for each in here.checkouts() if each.remote])
    # Looking again after letting go catches the request of someone who saw the claim still held.
    while requests.waiting() and (claim := requests.claim()):
        with claim:
            if not requests.waiting():
                continue
            while not background.due("sync", requests.key, quiet):
                time.sleep(quiet / 20)
            requests.take()
            results = [runner.run(each, [here], runner.Mode(unattended=True)).result for each in here.checkouts()]
            # The sync that was in the way may have begun before the write.
            if any(result.skipped and not result.error for result in results):
                requests.add()
