"""What the hooks have shown each session, so that they say nothing twice. It is machine state: a name on each line."""

import os
import time
from binascii import crc32

from core import folders

_KEPT_SECONDS = 30 * 86400


def _folder() -> str:
    return os.path.join(folders.named("state"), "shown")


def path(session: str) -> str:
    readable = "".join(each for each in session[:60] if each.isascii() and each.isalnum())
    return os.path.join(_folder(), f"{readable}-{crc32(session.encode(errors='replace')):08x}")


def read(session: str) -> set[str]:
    try:
        with open(path(session), encoding="utf-8", errors="replace") as file:
            return set(file.read().split("\n"))
    except OSError:
        return set()


def forget_old_sessions() -> None:
    if os.path.isdir(_folder()):
        for entry in os.scandir(_folder()):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                os.unlink(entry.path)
