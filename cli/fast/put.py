"""`ox memory put`. The input is checked before any repository is opened, so a refusal leaves no trace."""

from cli import inputs, output, writing
from core.errors import BadInput
from teamctx import observations, put_input


def run(text: str | None = None, file: str | None = None, sync: bool = False, as_json: bool = False) -> int:
    if text not in (None, "-") and file is not None:
        output.message(f"Recording the argument: --file {file} is not read.", "yellow")
    missing = BadInput(
        "There is nothing to record.",
        'Give the text, as in `ox memory put "The cache is cold on Mondays"`, or --file, or a pipe.',
    )
    source = inputs.read_text(text, file, limit=put_input.MAX_INPUT_BYTES, missing=missing)
    facts = put_input.parse(source, warn=output.message)

    from core.workspace import workspace

    here = workspace.current()
    ids = observations.record(
        here.open("team"), facts, author=here.author, project=here.key, session=writing.shell_session()
    )
    line = f"Recorded {len(ids)} observation{'' if len(ids) == 1 else 's'}"
    return writing.finish(here, "team", {"recorded": len(ids), "ids": ids}, line, as_json, sync)
