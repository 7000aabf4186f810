"""Whether a structured file parses, with no key twice in one mapping."""

from core import text
from core.errors import BadInput
from merge import lines
from merge.structured import formats, json_format, tree

MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")


def _json_lines(source: str) -> None:
    for number, line in enumerate(source.split("\n"), 1):
        try:
            if line.strip():
                json_format.load(line)
        except ValueError as error:
            raise ValueError(f"line {number}: {getattr(error, 'msg', error)}") from None


def problem(path: str, data: bytes) -> str | None:
    """Why the file does not parse, or is past a limit. None when it does, or is of no structured format."""
    extension = formats.extension(path)
    if extension != ".jsonl" and not formats.is_structured(path):
        return None
    try:
        # JSON is parsed in C, so it can be checked at any size that can be merged by line.
        formats.check_size(len(data), lines.LARGEST if extension.startswith(".json") else formats.of(path).LARGEST)
        if extension == ".jsonl":
            _json_lines(text.decode(data, path))
        else:
            formats.load(formats.of(path), text.decode(data, path))
    except RecursionError:
        return tree.TOO_DEEP
    except BadInput as error:
        return error.message
    except ValueError as error:
        return str(error)
    return None
