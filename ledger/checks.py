"""What is wrong with a JSON file of the ledger, in words for `ox doctor`."""

from collections.abc import Mapping

from core.json_values import Record


def fault(record: Record | None, types: Mapping[str, type]) -> str:
    """Empty when it is an object whose fields, where they are present, have these types."""
    if record is None:
        return "it is not a JSON object"
    wrong = [f"`{name}`" for name, wanted in types.items() if not isinstance(record.get(name), wanted | None)]
    return f"the type of {', '.join(wrong)} is wrong" if wrong else ""
