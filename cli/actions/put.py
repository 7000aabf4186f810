"""`ox memory put`. The input is checked before any repository is opened, so a refusal leaves no trace."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from cli import output
from core.errors import BadInput
from core.text import normalise, read, read_stream
from teamctx import observations, put_input


def run(text: str | None = None, file: str | None = None, sync: bool = False, as_json: bool = False) -> int:
    facts = put_input.parse(_input(text, file), warn=output.message)

    from flows import workspace

    here = workspace.current()
    ids = observations.record(here.open("team"), facts, author=here.author, project=here.key)
    report: dict[str, object] = {"recorded": len(ids), "ids": ids}
    failure = None
    if sync or os.environ.get("OX_SYNC", "").strip().lower() == "always":
        from cli.actions import sync as sync_action

        failure = sync_action.publish(here, "team")
        report["pushed"] = failure is None

    if as_json:
        output.document(report)
    else:
        output.result(f"Recorded {len(ids)} observation{'' if len(ids) == 1 else 's'}")
    if here.notice:
        output.message(here.notice, "yellow")
    if failure is None:
        return 0
    output.message(f"error: Recorded on this machine, but not pushed. {failure}", "red")
    output.message("hint: Do not put it again: the next `ox sync` that reaches the remote sends it.")
    return 1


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
