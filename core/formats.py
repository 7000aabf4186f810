"""Records that ox cannot read whole. One that a newer ox wrote is not malformed, and nobody should remove it."""

from collections.abc import Mapping

# A record type's `malformed` gives this as the reason, and `ox doctor` knows the record by it.
NEWER = "it has a newer format, so upgrade ox to read it"


def is_newer(stored_version: object, known_version: int) -> bool:
    """Versions are stored as numbers or as text, such as 2, "2" and "2.1"."""
    major = str(stored_version).strip().partition(".")[0]
    return major.isdecimal() and len(major) < 10 and int(major) > known_version


def fault(record: Mapping[str, object] | None, types: Mapping[str, object]) -> str:
    """What is wrong with a stored object, for `ox doctor`. Empty when the fields that it has are of these types.

    `[str]` stands for a list of texts, and a table for an object with fields of its own.
    """
    if record is None:
        return "it is not a JSON object"
    wrong = [f"`{name}`" for name, wanted in types.items() if not _has_type(record.get(name), wanted)]
    return f"the type of {', '.join(wrong)} is wrong" if wrong else ""


def _has_type(value: object, wanted: object) -> bool:
    if isinstance(wanted, list) and isinstance(value, list):
        return all(_has_type(each, wanted[0]) for each in value)
    if isinstance(wanted, dict) and isinstance(value, dict):
        return not fault(value, wanted)
    return value is None or (isinstance(wanted, type) and isinstance(value, wanted))
