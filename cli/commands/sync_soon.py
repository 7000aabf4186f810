"""`ox sync-soon`: the process behind a detached sync. It is hidden, as only ox itself runs it."""

import signal

from core.workspace import workspace
from flows.sync import debounce


def sync_soon() -> None:
    """Run the syncs that hooks and murmurs have asked for, if any."""
    # A session's start ends a slow first fetch with SIGINT, which a shell's background job inherits as ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    debounce.serve(workspace.current())
