"""Small jobs on strings. The prompt hook loads this module, and not `core.text`, which reads files."""


def encodable(text: str) -> str:
    """With "?" for each lone surrogate, which arguments and JSON can hold, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def split_commas(*values: str) -> list[str]:
    """The items of lists as people type them, without their spaces and without empty ones."""
    return [item.strip() for value in values for item in value.split(",") if item.strip()]
