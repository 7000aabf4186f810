"""The records that a form was drawn from, each with its version, so that a decision covers only what was shown.

A template names them with `parts.drawn`. A form of the first release names none, and is taken at its word.
"""

import hashlib

from cli.ui.request import Visit
from core.errors import NeedsPerson


def version(*shown: object) -> str:
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]


def require(visit: Visit, record: str, current: str, subject: str = "It") -> None:
    """`subject` is what the refusal calls the record."""
    named = visit.all("drawn")
    if named and f"{current} {record}" not in named:
        raise NeedsPerson(f"{subject} has changed since the page was shown.", "Here it is as it stands.")
