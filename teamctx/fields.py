"""Checks the fields of discussions and documents, and names their folders."""

import re
import unicodedata

from core import clock, dates, json_values, secrets
from core.errors import BadInput

LONGEST_TITLE = 200


def checked_line(value: str, what: str, longest: int = LONGEST_TITLE) -> str:
    """The value on one line. Refuses one that is empty, is too long or holds a secret."""
    line = " ".join(json_values.string(value).split())
    if not 0 < len(line) <= longest:
        raise BadInput(f"{what} must have 1 to {longest:,} characters, and has {len(line):,}.", "Nothing was stored.")
    secrets.refuse(value, what)
    return line


def time_of(date: str) -> str:
    """The time that `--date` names, or now if it is empty."""
    return clock.stamp(dates.parse(date, f"--date {date[:80]!r}") if date else None)


def without_secrets(source: str, what: str, redact: bool) -> str:
    if redact:
        return secrets.redact(source)
    try:
        secrets.refuse(source, what)
    except BadInput as error:
        raise BadInput(error.message, "Nothing was stored. Take it out, or add --redact to have it masked.") from None
    return source


def folder_name(title: str, identifier: str) -> str:
    """The end of the id keeps two imports of one name apart, on whichever machines they are made."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall("[a-z0-9]+", plain))[:40].rstrip("-") or "untitled"
    return f"{slug}-{identifier[-8:]}"
