"""The text of a message in an agent's transcript."""

from core.json_values import at, items, string


def prose(content: object) -> str:
    """A message's text, whether it is one string or a list of blocks. Reasoning and injected blocks are left out."""
    if isinstance(content, str):
        return content
    blocks = (each for each in items(content) if not (at(each, "thought") or at(each, "synthetic")))
    return "\n".join(
        filter(None, (string(each, "text") for each in blocks if string(each, "type") in ("", "text", "Text")))
    )
