"""Logs of work that nobody watches. Each is two files of bounded size: the current one and the one before.

A log is a courtesy, so a full disk or a read-only folder never fails the work that it describes.
"""

import os
from contextlib import suppress
from pathlib import Path

from core import clock, folders, locks

MOST_BYTES = 256 * 1024
_LONGEST_LINE = 2000


def path(name: str) -> Path:
    return folders.state() / f"{name}.log"


def _older(name: str) -> Path:
    return path(name).with_name(f"{name}.log.1")


def append(name: str, lines: list[str]) -> None:
    """Adds the lines, each under the present time. Never raises."""
    stamp = clock.stamp()
    entries = "".join(f"{stamp} {_plain(part)}\n" for line in lines for part in line.splitlines())
    data = entries.encode()
    if len(data) > MOST_BYTES:
        data = data[-MOST_BYTES:].partition(b"\n")[2]
    if data:
        with suppress(OSError, locks.Busy, RuntimeError):  # RuntimeError: there is no home folder
            _write(name, data)


def _plain(line: str) -> str:
    # A line may quote a remote, and people read logs with `cat`.
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line[:_LONGEST_LINE])


def _write(name: str, data: bytes) -> None:
    file = path(name)
    with locks.held(file.with_name(f".{name}.log.lock"), 10):
        if file.exists() and file.stat().st_size + len(data) > MOST_BYTES:
            file.replace(_older(name))
        with open(os.open(file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as log:
            log.write(data)


def tail(name: str, n: int) -> list[str]:
    """The last `n` lines, oldest first."""
    lines: list[str] = []
    for file in (_older(name), path(name)):
        with suppress(OSError):
            lines += file.read_text("utf-8", "replace").splitlines()
    return lines[-n:] if n > 0 else []
