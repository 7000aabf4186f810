"""Git LFS pointers, which SageOx writes under a file's ordinary name, and the content that was fetched for them."""

import os
import re

LARGEST = 64 * 2**20
_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-fA-F]{64})\r?\nsize 0*([1-9]\d*)(\r?\n)?"
)


def is_pointer(data: bytes) -> bool:
    """Only a complete one counts."""
    return len(data) <= 200 and _POINTER.fullmatch(data) is not None


def size(pointer: bytes) -> int:
    return int(pointer.split()[-1])


def _file(checkout: str, pointer: bytes) -> str:
    name = pointer.split()[3].removeprefix(b"sha256:").decode().lower()
    return os.path.join(checkout, ".git/lfs/objects", name[:2], name[2:4], name)


def is_missing(checkout: str, data: bytes) -> bool:
    """Whether this is a pointer to content that has not been fetched."""
    return is_pointer(data) and not (size(data) <= LARGEST and os.path.isfile(_file(checkout, data)))


def content(checkout: str, data: bytes | None) -> bytes | None:
    """A file's bytes, or for a pointer the content that it stands for. None while that is missing."""
    if data is None or not is_pointer(data):
        return data
    if is_missing(checkout, data):
        return None
    with open(_file(checkout, data), "rb") as file:
        return file.read(LARGEST)
