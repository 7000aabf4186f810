"""`ox sync-soon`: the process behind a detached sync. It is hidden, as only ox itself runs it."""

from core.workspace import workspace
from flows.sync import debounce


def sync_soon() -> None:
    """Run the syncs that hooks and murmurs have asked for, if any."""
    debounce.serve(workspace.current())
