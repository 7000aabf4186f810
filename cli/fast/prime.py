"""`ox agent prime`."""

import os

from cli import output
from core import ids
from core.workspace import cache
from recall import session_start


def run(as_json: bool = False, explain: bool = False) -> int:
    found = session_start.primed(cache.of_folder(os.getcwd()))
    reasons, (whole, lines) = session_start.reasons(found) if explain else [], found.guide
    if as_json:
        why = {"memories": reasons, "memory_md": {"lines": lines, "shown": whole}} if explain else {}
        output.document({"text": found.text, **why})
        return 0
    if not found.text:
        output.message("Memory is switched off here. To switch it on: ox config set memory.enabled true --project")
        return 0
    output.raw(found.text.encode() + b"\n")
    if explain:
        output.result(
            f"\n{len(found.text.encode()):,} of 10,000 bytes; {whole:,} of {lines:,} lines of MEMORY.md", "bold"
        )
        for each in reasons:
            verdict = "shown" if each["shown"] else "left out"
            output.result(f"{ids.short(str(each['id']))}  {verdict} ({each['reason']}): {each['title']}")
    return 0
