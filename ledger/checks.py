"""Checks that the ledger's record types share."""

from collections.abc import Sequence

from core.errors import BadInput


def one_of(choices: Sequence[str], typed: str, what: str) -> str:
    choice = typed.strip().lower()
    if choice not in choices:
        raise BadInput(f"There is no {what} {typed[:40]!r}.", f"Choose from {', '.join(choices)}.")
    return choice
