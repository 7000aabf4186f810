"""Git LFS pointers, which SageOx writes under a file's ordinary name."""

import re

_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\noid sha256:[0-9a-fA-F]{64}\r?\nsize 0*[1-9]\d*(\r?\n)?"
)


def is_pointer(data: bytes) -> bool:
    """Only a complete one counts."""
    return len(data) <= 200 and _POINTER.fullmatch(data) is not None
