"""How ox starts itself from a timer or a hook, where PATH may not find it."""

import sys
from pathlib import Path


def command() -> list[str]:
    """The absolute command line of this very installation."""
    return [sys.executable, str(Path(__file__).absolute().parent.parent / "ox.py")]
