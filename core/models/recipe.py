"""What the runner and a recipe know of each other. A recipe turns one agent CLI into a text model with no tools."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

SYSTEM = (
    "You are a text function inside a program. Follow the instructions in the message, and reply with the result only."
)


class NoAnswer(Exception):
    """The program gave no answer. The text is what it said instead."""


@dataclass(frozen=True)
class Call:
    prompt: str
    model: str | None
    scratch: Path  # private, and deleted afterwards; the empty working folder lies inside it
    run: Callable[[list[str], str, Mapping[str, str]], CompletedProcess[bytes]]  # arguments, stdin, more variables

    def file(self, name: str, text: str) -> str:
        """Writes a scratch file, and returns its path."""
        path = self.scratch / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return str(path)


@dataclass(frozen=True)
class Recipe:
    answer: Callable[[Call], str]
    # A character that the CLI acts on wherever it stands in a prompt, then its look-alikes.
    active: str = ""
    # The variable that moves the CLI's settings and login.
    home: str | None = None
    # What a run without this shell's variables would lack, and the way out; None if nothing.
    unattended: Callable[[], str | None] = lambda: None


def json_object(data: bytes) -> dict[str, Any]:
    """The JSON object that `data` holds, or an empty one."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def no_answer(done: CompletedProcess[bytes], said: object = None) -> NoAnswer:
    """The cause in the program's own words, else the last line of its stderr, else its exit status."""
    last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    ending = f"signal {-done.returncode} ended it" if done.returncode < 0 else f"exit status {done.returncode}"
    cause = said if isinstance(said, str) else None
    return NoAnswer(cause or last or (ending if done.returncode else "its output held no answer"))


def only_in_shell(variables: Iterable[str], way_out: str) -> str | None:
    """A warning about those of the variables that are set here."""
    found = [name for name in variables if os.environ.get(name)]
    return f"{', '.join(found)} will not reach it. {way_out}" if found else None
