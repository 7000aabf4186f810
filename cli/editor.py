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


@contextmanager
def edited(content: bytes, name: str) -> Iterator[bytes]:
    """Yields what the user saved. If that is then refused, their draft is kept and the error says where."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("vi" if output.has_terminal() else "")
    if not editor:
        raise BadInput("There is no terminal to open an editor in.", "Set EDITOR, or pass the text in a file.")
    folder = Path(tempfile.mkdtemp(prefix="ox-edit-"))
    draft = folder / f"edit{Path(name).suffix[:12]}"
    draft.write_bytes(content)
    try:
        # As in git, the setting is a shell command, and the file is an argument to it.
        status = subprocess.run(["/bin/sh", "-c", f'{editor} "$@"', editor, draft]).returncode
        if status:
            raise OxError(f"The editor ({editor}) exited with status {status}.", "Nothing was changed.")
        yield draft.read_bytes()
    except OxError as error:
        if draft.exists() and draft.read_bytes() != content:
            error.hint += f" Your draft is kept at {draft}."
        else:
            shutil.rmtree(folder)
        raise
    shutil.rmtree(folder)
