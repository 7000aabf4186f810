"""Stand-ins for a model: programs made from a few lines of Python."""

import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

_START = """\
import os, re, signal, subprocess, sys, time

def read():
    prompt = sys.stdin.buffer.read().decode()
    with open(__file__ + ".prompts", "ab") as log:
        log.write(prompt.encode() + b"\\0")
    return prompt

def blocks(prompt):
    found = re.findall(r"^BEGIN ([^\\n]+) ([0-9a-f]{24})\\n(.*?)^END \\1 \\2$", prompt, re.M | re.S)
    return {label: text for label, _, text in found}

def say(text):
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()

"""


@dataclass(frozen=True)
class StandIn:
    path: Path

    def __str__(self):
        return str(self.path)

    @property
    def prompts(self):
        """Each prompt that the program has `read()`."""
        log = Path(f"{self.path}.prompts")
        return log.read_bytes().decode().split("\0")[:-1] if log.exists() else []


def stand_in(path, body):
    """A program that runs `body`, with `read()` for the prompt, `blocks(prompt)` for its data and `say(text)`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable} -IS\n{_START}{textwrap.dedent(body)}\n", encoding="utf-8")
    path.chmod(0o755)
    return StandIn(path)


def answering(path, answer):
    """A program that gives the same answer to every prompt."""
    return stand_in(path, f"read(); say({answer!r})")
