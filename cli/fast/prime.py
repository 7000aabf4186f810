"""`ox agent prime`."""

import os

from cli import output
from core import ids
from flows.sync import first_fetch, notice
from recall import session_start


def run(as_json: bool = False, explain: bool = False, idempotent: bool = False) -> int:
    if idempotent and not _claim_priming():
        if as_json:
            output.document({"text": ""})
        return 0
    view = first_fetch.view_of(os.getcwd())
    primed = notice.primed(view)
    if not explain:
        notice.note_given(view, primed)
    reasons = session_start.reasons(primed) if explain else []
    whole_lines, all_lines = primed.guide
    if as_json:
        why = {"memories": reasons, "memory_md": {"lines": all_lines, "shown": whole_lines}} if explain else {}
        output.document({"text": primed.text, **why})
        return 0
    if not primed.text:
        setting = "recall.on_start" if view.settings["memory.enabled"] else "memory.enabled"
        output.message(f"Priming is switched off here. To switch it on: ox config set {setting} true --project")
        return 0
    output.raw(primed.text.encode() + b"\n")
    if explain:
        size = len(primed.text.encode())
        output.result(f"\n{size:,} of 10,000 bytes; {whole_lines:,} of {all_lines:,} lines of MEMORY.md", "bold")
    for each in reasons:
        verdict = "shown" if each["shown"] else "left out"
        output.result(f"{ids.short(str(each['id']))}  {verdict} ({each['reason']}): {each['title']}")
    return 0


def _claim_priming() -> bool:
    """Whether the session that runs this, from a hook or from its shell, has not been primed yet."""
    from cli import hooks, writing
    from core.json_values import string
    from recall.session import Session

    session = Session(writing.shell_session() or string(hooks.read_call(), "session_id"))
    with session.locked() as update:
        is_first = not session.primed[0]
        if is_first:
            update.primed(hooks.SAGEOX)
    return is_first
