"""Work that a hook or a command starts and does not wait for."""

import os
import time
from binascii import crc32
from io import BufferedWriter

from core import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    import subprocess


def enabled() -> bool:
    return os.environ.get("OX_BACKGROUND", "").strip().lower() not in ("0", "off", "false", "no")


def spawn(arguments: list[str], folder: str) -> "subprocess.Popen[bytes]":
    """Runs ox in a session of its own, with no stream that an agent could wait on."""
    import subprocess

    from core import launch

    quiet = subprocess.DEVNULL
    command = [*launch.command(), *arguments]
    return subprocess.Popen(command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def start(arguments: list[str], folder: str) -> None:
    spawn(arguments, folder).returncode = 0  # nobody will wait for it, and Python should not warn of that


def _marker(job: str, key: str) -> str:
    return os.path.join(folders.named("state"), "started", f"{job}-{crc32(key.encode(errors='replace')):08x}")


def _touch(marker: str) -> None:
    os.makedirs(os.path.dirname(marker), 0o700, exist_ok=True)
    with open(marker, "w"):
        os.utime(marker)


def due(job: str, key: str, seconds: float) -> bool:
    """True at most once in so many seconds for one job and key."""
    marker = _marker(job, key)
    if os.path.exists(marker) and 0 <= time.time() - os.path.getmtime(marker) < seconds:
        return False
    _touch(marker)
    return True


def sync_soon(folder: str) -> None:
    """Asks for a sync of the folder's project. It starts a process only if none is there to see the request."""
    if not enabled():
        return
    from core.workspace import cache

    shared = [repo.path for repo in cache.of_folder(folder).repos if repo.shared]
    if not shared:
        return
    requests = SyncRequests(shared)
    requests.add()
    claim = requests.claim()
    if claim:
        claim.close()
        start(["sync-soon"], folder)


class SyncRequests:
    """Requests to sync some checkouts, which one process at a time serves. See `flows.sync.debounce`."""

    def __init__(self, checkouts: list[str]) -> None:
        self.key = "\0".join(checkouts)
        self._asked = _marker("sync-asked", self.key)

    def add(self) -> None:
        _touch(self._asked)

    def waiting(self) -> bool:
        return os.path.exists(self._asked)

    def take(self) -> None:
        os.unlink(self._asked)

    def claim(self) -> BufferedWriter | None:
        """The right to serve them, until the file is closed or its holder dies. None when another has it."""
        from core import locks

        return locks.claim(f"{self._asked}.lock")


def index_soon(folder: str, *flags: str) -> None:
    if enabled() and due("index", " ".join((folder, *flags)), 10):
        start(["index", "--unattended", *flags], folder)
