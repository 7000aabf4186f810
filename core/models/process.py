"""Runs a model's program within limits of time and output, and leaves none of its process group behind."""

import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_STDERR_KEPT = 16_384
_GLANCE_SECONDS = 0.05


class Late(Exception):
    """The deadline passed."""


class Flood(Exception):
    """The program wrote more than it may."""


def run(
    command: Sequence[str], stdin: bytes, folder: Path, environment: Mapping[str, str], deadline: float, most_bytes: int
) -> subprocess.CompletedProcess[bytes]:
    """`deadline` is on the monotonic clock. Only the end of stderr is kept."""
    # A nameless file and not a pipe, so that a program which never reads its input cannot block ox.
    with tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=given, stdout=pipe, stderr=pipe, cwd=folder, env=environment, start_new_session=True
        ) as process:
            try:
                out, err = _listen(process, deadline, most_bytes)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    return subprocess.CompletedProcess(command, process.returncode, out, err)


def _listen(process: subprocess.Popen[bytes], deadline: float, most_bytes: int) -> tuple[bytes, bytes]:
    assert process.stdout and process.stderr
    out, err = bytearray(), bytearray()
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ, out)
        selector.register(process.stderr, selectors.EVENT_READ, err)
        while time.monotonic() < deadline:
            # The program's exit ends the answer: a child of its own may hold the pipes open for ever.
            ended = process.poll() is not None
            ready = selector.select(0 if ended else _GLANCE_SECONDS)
            if ended and not ready:
                return bytes(out), bytes(err)
            for key, _ in ready:
                if chunk := os.read(key.fd, 65536):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
            del err[:-_STDERR_KEPT]
            if len(out) > most_bytes:
                raise Flood
    raise Late


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Makes SIGTERM and SIGHUP unwind as Ctrl-C does. Neither would reach a program in another group."""

    def leave(number: int, _frame: object) -> None:
        raise SystemExit(128 + number)

    allowed = threading.current_thread() is threading.main_thread()
    fatal = [n for n in (signal.SIGTERM, signal.SIGHUP) if allowed and signal.getsignal(n) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
