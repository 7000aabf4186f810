"""What is kept of an agent's transcript, in a form that is the same for every agent."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Entry:
    """A message, a command line, or the path of a file that was touched."""

    type: Literal["user", "assistant", "command", "file"]
    text: str
    time: str = ""
    exit_code: int | None = None
