"""Work that a hook or a command starts and does not wait for."""

import os
import time
from binascii import crc32

from core import folders


def enabled() -> bool:
    return os.environ.get("OX_BACKGROUND", "").strip().lower() not in ("0", "off", "false", "no")


def start(arguments: list[str], folder: str) -> None:
    """Runs ox in a session of its own, with no stream that an agent could wait on."""
    import subprocess

    from core import launch

    quiet = subprocess.DEVNULL
    command = [*launch.command(), *arguments]
    process = subprocess.Popen(command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    process.returncode = 0  # nobody will wait for it, and Python should not warn of that


def due(job: str, key: str, seconds: float) -> bool:
    """True at most once in so many seconds for one job and key."""
    marker = os.path.join(folders.named("state"), "started", f"{job}-{crc32(key.encode(errors='replace')):08x}")
    if os.path.exists(marker) and 0 <= time.time() - os.path.getmtime(marker) < seconds:
        return False
    os.makedirs(os.path.dirname(marker), 0o700, exist_ok=True)
    with open(marker, "w"):
        os.utime(marker)
    return True
