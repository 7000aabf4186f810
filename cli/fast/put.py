"""`ox memory put`. The input is checked before any repository is opened, so a refusal leaves no trace."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from cli import output, writing
from core.errors import BadInput
from core.text import normalise, read, read_stream
from teamctx import observations, put_input


def run(text: str | None = None, file: str | None = None, sync: bool = False, as_json: bool = False) -> int:
    facts = put_input.parse(_input(text, file), warn=output.message)

    from core.workspace import workspace

    here = workspace.current()
    ids = observations.record(
        here.open("team"), facts, author=here.author, project=here.key, session=writing.shell_session()
    )
    line = f"Recorded {len(ids)} observation{'' if len(ids) == 1 else 's'}"
    return writing.finish(here, "team", {"recorded": len(ids), "ids": ids}, line, as_json, sync)


def _input(text: str | None, file: str | None) -> str:
    if text not in (None, "-") and file is not None:
        output.message(f"Recording the argument: --file {file} is not read.", "yellow")
    if text is not None and text != "-":
        # Under an ASCII locale, Python hands over the bytes of a UTF-8 argument undecoded.
        with suppress(UnicodeError):
            text = text.encode(errors="surrogateescape").decode()
        return normalise(text)
    if file is not None and file != "-":
        return read(Path(os.path.expanduser(file)), put_input.MAX_INPUT_BYTES)
    if sys.stdin is None or (sys.stdin.isatty() and "-" not in (text, file)):
        raise BadInput(
            "There is nothing to record.",
            'Give the text, as in `ox memory put "The cache is cold on Mondays"`, or --file, or a pipe.',
        )
    return read_stream(sys.stdin.buffer, put_input.MAX_INPUT_BYTES, "The input")
