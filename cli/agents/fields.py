"""JSON that an agent wrote. The formats are private and change, so a value of the wrong type reads as absent."""

Fields = dict[str, object]


def at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: object, *keys: str) -> str:
    found = at(value, *keys)
    return found if isinstance(found, str) else ""


def number(value: object, *keys: str) -> int | None:
    found = at(value, *keys)
    return found if type(found) is int else None


def items(value: object, *keys: str) -> list[object]:
    found = at(value, *keys)
    return found if isinstance(found, list) else []


def prose(content: object) -> str:
    """A message's text, whether it is one string or a list of blocks. Reasoning and injected blocks are left out."""
    if isinstance(content, str):
        return content
    blocks = (each for each in items(content) if not (at(each, "thought") or at(each, "synthetic")))
    return "\n".join(
        filter(None, (text(each, "text") for each in blocks if text(each, "type") in ("", "text", "Text")))
    )
