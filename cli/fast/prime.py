"""`ox agent prime`."""

import os

from cli import output
from core import ids
from core.workspace import cache
from flows.sync import notice
from recall import session_start


def run(as_json: bool = False, explain: bool = False) -> int:
    primed = notice.primed(cache.of_folder(os.getcwd()))
    reasons = session_start.reasons(primed) if explain else []
    whole_lines, all_lines = primed.guide
    if as_json:
        why = {"memories": reasons, "memory_md": {"lines": all_lines, "shown": whole_lines}} if explain else {}
        output.document({"text": primed.text, **why})
        return 0
    if not primed.text:
        output.message("Memory is switched off here. To switch it on: ox config set memory.enabled true --project")
        return 0
    output.raw(primed.text.encode() + b"\n")
    if explain:
        size = len(primed.text.encode())
        output.result(f"\n{size:,} of 10,000 bytes; {whole_lines:,} of {all_lines:,} lines of MEMORY.md", "bold")
    for each in reasons:
        verdict = "shown" if each["shown"] else "left out"
        output.result(f"{ids.short(str(each['id']))}  {verdict} ({each['reason']}): {each['title']}")
    return 0
