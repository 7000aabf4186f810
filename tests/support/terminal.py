"""A real `ox` process on a pseudo-terminal."""

import os
import pty
import select
from contextlib import contextmanager, suppress


class Screen:
    def __init__(self, descriptor, process):
        self.descriptor, self.process = descriptor, process

    def until(self, prompt=None):
        """What appears until `prompt` does, or else until the program ends."""
        shown = b""
        with suppress(OSError):  # Linux's way to say that the other end is closed
            while prompt is None or prompt.encode() not in shown:
                assert select.select([self.descriptor], [], [], 60)[0], shown
                more = os.read(self.descriptor, 65536)
                if not more:
                    break
                shown += more
        assert b"Traceback" not in shown and (prompt is None or prompt.encode() in shown), shown
        return shown.decode().replace("\r\n", "\n")

    def answer(self, prompt, line):
        shown = self.until(prompt)
        os.write(self.descriptor, f"{line}\n".encode())
        return shown

    def end(self, status=0):
        shown = self.until()
        assert self.process.wait(60) == status, shown
        return shown


@contextmanager
def running(member, *arguments, env=None):
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with member.spawn(*arguments, env={"NO_COLOR": "1", **(env or {})}, **streams) as process:
        os.close(theirs)
        try:
            yield Screen(ours, process)
        finally:
            process.kill()
            os.close(ours)
