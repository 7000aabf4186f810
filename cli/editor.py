"""Opens the user's editor on a text, in a folder outside every checkout."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cli import output
from core.errors import BadInput, OxError
from core.repo import git


def command() -> str:
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR") or os.environ.get("GIT_EDITOR")
    chosen = chosen or git.own_setting("core.editor") or ("vi" if output.has_terminal() else "")
    if not chosen:
        raise BadInput("There is no terminal to open an editor in.", "Set EDITOR, or pass the text in a file.")
    return chosen


def run(editor: str, file: Path) -> None:
    # As in git, the setting is a shell command, and the file is an argument to it.
    status = subprocess.run(["/bin/sh", "-c", f'{editor} "$@"', editor, file]).returncode
    if status:
        raise OxError(f"The editor ({editor}) exited with status {status}.", "Nothing was changed.")


@contextmanager
def edited(content: bytes, name: str) -> Iterator[bytes]:
    """Yields what the user saved. If that is then refused, their draft is kept and the error says where."""
    editor = command()
    folder = Path(tempfile.mkdtemp(prefix="ox-edit-"))
    draft = folder / f"edit{Path(name).suffix[:12]}"
    draft.write_bytes(content)
    try:
        run(editor, draft)
        yield draft.read_bytes()
    except OxError as error:
        if draft.exists() and draft.read_bytes() != content:
            error.hint += f" Your draft is kept at {draft}."
        else:
            shutil.rmtree(folder)
        raise
    shutil.rmtree(folder)
