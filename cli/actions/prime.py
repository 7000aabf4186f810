"""`ox agent prime`."""

import os

from cli import output
from flows import priming


def run(as_json: bool = False) -> int:
    text = priming.text(os.getcwd())
    if as_json:
        output.document({"text": text})
    elif text:
        output.raw(text.encode() + b"\n")
    else:
        output.message("Memory is switched off here. To switch it on: ox config set memory.enabled true --project")
    return 0
