"""Text from an argument, a file or stdin, for every command that takes some."""

import sys
from contextlib import suppress

from core import text
from core.errors import BadInput


def read_text(argument: str | None, file: str | None, *, limit: int, missing: BadInput) -> str:
    """The argument, else the file, else stdin, which `-` names too. Raises `missing` rather than wait at a terminal."""
    if argument is not None and argument != "-":
        # Under an ASCII locale, Python hands over the bytes of a UTF-8 argument undecoded.
        with suppress(UnicodeError):
            argument = argument.encode(errors="surrogateescape").decode()
        return text.normalise(argument)
    if file is not None and file != "-":
        from core.workspace import locate

        return text.read(locate.file(file), limit)
    if sys.stdin is None or (sys.stdin.isatty() and "-" not in (argument, file)):
        raise missing
    return text.read_stream(sys.stdin.buffer, limit, "The input")
