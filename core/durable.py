"""Files that a crash leaves whole or absent, never half-written."""

import fcntl
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any


def force(descriptor: int) -> None:
    """On a Mac, fsync only hands the data to the drive, which may keep it in its cache or write it out of order."""
    full = getattr(fcntl, "F_FULLFSYNC", None)
    if full is not None:
        with suppress(OSError):  # a network disk does not take it
            fcntl.fcntl(descriptor, full)
            return
    os.fsync(descriptor)


def flush(path: Path | str) -> None:
    """Forces a file, or a folder's list of names, to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        force(descriptor)
    finally:
        os.close(descriptor)


def write(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Replaces `path` in one step, and returns once the data is on disk."""
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        flush(path.parent.parent)
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
            file.flush()
            force(file.fileno())
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    flush(path.parent)


def write_json(path: Path, value: object) -> None:
    write(path, json.dumps(value, indent=2).encode() + b"\n")


def read_state(path: Path) -> dict[str, Any]:
    """A JSON object that ox can do without: a missing or damaged file reads as empty."""
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}
