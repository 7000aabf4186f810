"""Checks that the ledger's record types share."""

from collections.abc import Mapping, Sequence

from core.errors import BadInput
from core.json_values import Record


def one_of(choices: Sequence[str], typed: str, what: str) -> str:
    choice = typed.strip().lower()
    if choice not in choices:
        raise BadInput(f"There is no {what} {typed[:40]!r}.", f"Choose from {', '.join(choices)}.")
    return choice


def fault(record: Record | None, types: Mapping[str, type]) -> str:
    """What is wrong with a stored object, for `ox doctor`. Empty when the fields that it has are of these types."""
    if record is None:
        return "it is not a JSON object"
    wrong = [f"`{name}`" for name, wanted in types.items() if not isinstance(record.get(name), wanted | None)]
    return f"the type of {', '.join(wrong)} is wrong" if wrong else ""
