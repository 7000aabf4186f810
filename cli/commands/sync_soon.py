"""`ox sync-soon`: the process behind a detached sync. It is hidden, as only ox itself runs it."""

import typer

from flows import trailing, workspace

app = typer.Typer(hidden=True)


@app.callback(invoke_without_command=True)
def sync_soon() -> None:
    """Run the syncs that hooks and murmurs have asked for, if any.

    Example: `ox sync-soon`
    """
    trailing.serve(workspace.current())
