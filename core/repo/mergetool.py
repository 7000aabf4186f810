"""Runs the person's git merge tool, in a scratch repository: no checkout's settings or attributes reach it there."""

import tempfile
from pathlib import Path

from core.errors import BadInput
from core.repo import git, history


def run(name: str, base: bytes | None, remote: bytes, local: bytes, marked: bytes) -> bytes:
    """Returns the file that the tool saved. Its $REMOTE and $LOCAL are ox's remote and local sides."""
    if not (git.own_setting("merge.tool") or git.own_setting("merge.guitool")):
        raise BadInput(
            "You have no git merge tool.", "Choose one with `git config --global merge.tool NAME`, or use --edit."
        )
    suffix = Path(name).suffix
    file = "merge" + (suffix if suffix[1:].isalnum() and len(suffix) <= 12 else "")
    with tempfile.TemporaryDirectory(prefix="ox-merge-") as scratch:
        folder = Path(scratch)
        git.run(None, "init", "--quiet", "--template=", scratch)
        stages = []
        for stage, data in enumerate((base, local, remote), 1):
            if data is not None:
                blob = git.text(folder, "hash-object", "-w", "--no-filters", "--stdin", stdin=data)
                stages.append(f"{history.FILE} {blob} {stage}\t{file}\n")
        git.run(folder, "update-index", "--index-info", stdin="".join(stages).encode())
        (folder / file).write_bytes(marked)
        gui = () if git.own_setting("merge.tool") else ("--gui",)
        if git.at_the_terminal(folder, "-c", "core.autocrlf=false", "mergetool", "--no-prompt", *gui, file):
            raise BadInput("The merge tool saved no result, so nothing was decided.", "Try again, or use --edit.")
        return (folder / file).read_bytes()
