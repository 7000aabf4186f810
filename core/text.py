"""The one reader of users' files, as editors, shells and Windows really save them.

UTF-8, UTF-16 and UTF-32 are recognised. A legacy code page is refused, because its bytes fit a dozen code pages
equally well and a wrong guess would be stored for good.
"""

import json
import re
from pathlib import Path
from typing import BinaryIO

from core.errors import BadInput


def decode(data: bytes, source: str) -> str:
    """The text in `data`, with LF line ends and no byte-order mark. `source` names it in errors."""
    encoding = json.detect_encoding(data).removesuffix("-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding == "utf-8" and b"\0" in data:
            raise _binary(source) from None
        line = normalise(data[: error.start].decode(encoding, "replace")).count("\n") + 1
        raise BadInput(
            f"{source} is not valid {encoding.upper()} (line {line}, byte 0x{data[error.start]:02X}): it is "
            "damaged, or in a legacy encoding, which ox does not guess.",
            "Save it as UTF-8, or convert it, for example with `iconv -f WINDOWS-1252 -t UTF-8`.",
        ) from None
    # Few bytes are no valid UTF-16, so there a control character gives binary data away.
    if re.search("\0" if encoding == "utf-8" else "[\0-\6]", text):
        raise _binary(source)
    return normalise(text)


def leniently(data: bytes) -> str:
    """For a file that is stored already, where a stray byte must not hide the rest. Binary data reads as empty."""
    try:
        return decode(data, "")
    except BadInput:
        return "" if b"\0" in data else normalise(data.decode(errors="replace"))


def normalise(text: str) -> str:
    """Drops the byte-order mark and DOS's end-of-file mark, and makes every line end an LF."""
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def read(path: Path, limit: int) -> str:
    """The text of a file, pipe or device of at most `limit` bytes."""
    return decode(read_bytes(path, limit), str(path))


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as stream:
            return _bounded(stream, limit, str(path))
    except IsADirectoryError:
        raise BadInput(f"{path} is a folder.", "Name a file.") from None
    except FileNotFoundError:
        raise BadInput(f"{path} does not exist.", "Check the path.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.", "Check the path and its mode.") from None


def read_stream(stream: BinaryIO, limit: int, source: str) -> str:
    """The text of an open stream. It stops at the limit, so an endless stream ends too."""
    return decode(_bounded(stream, limit, source), source)


def _bounded(stream: BinaryIO, limit: int, source: str) -> bytes:
    data = bytearray()
    while chunk := stream.read(1 << 20):
        data += chunk
        if len(data) > limit:
            raise BadInput(f"{source} is larger than {limit:,} bytes.", "Split it into smaller parts.")
    return bytes(data)


def _binary(source: str) -> BadInput:
    return BadInput(
        f"{source} is not text, or is UTF-16 with no byte-order mark: it holds NUL bytes.",
        "Save or export it as plain UTF-8 text.",
    )
