"""`ox memory put`. The input is checked before any repository is opened, so a refusal leaves no trace."""

from collections.abc import Sequence

from cli import inputs, output, writing
from core.errors import BadInput
from teamctx import put_input


def run(
    text: str | None = None,
    file: str | None = None,
    sync: bool = False,
    as_json: bool = False,
    replaces: Sequence[str] = (),
    branch_only: bool = False,
) -> int:
    if text not in (None, "-") and file is not None:
        output.message(f"Recording the argument: --file {file} is not read.", "yellow")
    missing = BadInput(
        "There is nothing to record.",
        'Give the text, as in `ox memory put "The cache is cold on Mondays"`, or --file, or a pipe.',
    )
    source = inputs.read_text(text, file, limit=put_input.MAX_INPUT_BYTES, missing=missing)
    facts = put_input.parse(source, warn=output.message)

    from cli import written
    from core.workspace import workspace
    from flows.corrections.writing import put

    here = workspace.current()
    done = put(
        here,
        facts,
        agent=writing.shell_agent(),
        session=writing.shell_session(),
        replaces=replaces,
        branch_only=branch_only,
    )
    lines = [f"Recorded {len(done.ids)} observation{'' if len(done.ids) == 1 else 's'}", *written.lines(done, here.key)]
    report = {"recorded": len(done.ids), "ids": done.ids, **written.fields(done)}
    return writing.finish(here, "team", report, "\n".join(lines), as_json, sync)
