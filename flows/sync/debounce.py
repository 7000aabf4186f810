"""Serves the requests of `background.sync_soon`: the first at once, and all that follow with one more sync."""

import os
import time

from core.workspace import background
from core.workspace.workspace import Workspace
from flows.sync import llm_tier, runner

QUIET_SECONDS = 10.0  # from the start of one sync to the start of the next


def serve(here: Workspace, quiet: float = QUIET_SECONDS) -> None:
    # A hook started this, and a hook must never start a model.
    os.environ.pop(llm_tier.TIMER_VARIABLE, None)
    requests = background.SyncRequests([str(each.path) for each in here.checkouts() if each.remote])
    # Check again after releasing the claim: a process that found it held has left its request to this one.
    while requests.waiting():
        claim = requests.claim()
        if not claim:
            return
        with claim:
            if not requests.waiting():
                continue
            while not background.due("sync", requests.key, quiet):
                time.sleep(quiet / 20)
            requests.take()
            results = [runner.run(each, [here], runner.Mode(unattended=True)).result for each in here.checkouts()]
            # Another sync was running, and may have begun before the write, so ask again.
            if any(result.skipped and not result.error for result in results):
                requests.add()
