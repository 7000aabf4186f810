"""The one reader of users' files, as editors, shells and Windows really save them.

Every Unicode encoding is recognised. A legacy code page is refused, because its bytes fit a dozen code pages
equally well and a wrong guess would be stored for good.
"""

import codecs
from pathlib import Path
from typing import BinaryIO

from core.errors import BadInput

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_CONTROLS = frozenset(map(chr, range(32))) - set("\t\n\r\f\x1b")
_SAMPLE = 4096


def decode(data: bytes, source: str) -> str:
    """The text in `data`, with LF line ends and no byte-order mark. `source` names it in errors."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked(data)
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
    if "\0" in text:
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


def _unmarked(data: bytes) -> str:
    """UTF-16 and UTF-32 without a mark show in where the zero bytes of ASCII characters fall."""
    sample = data[:_SAMPLE]
    if b"\0" not in sample:
        return "utf-8"
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    candidates = ["utf-32-le", "utf-32-be"]
    # A stray NUL in UTF-8 text must not turn it into Chinese, so one unit in eight has to be ASCII.
    if max(even, odd) >= max(2, len(sample) // 16, 4 * min(even, odd)):
        candidates.append("utf-16-le" if odd > even else "utf-16-be")
    for encoding in candidates:
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(sample, final=len(data) <= _SAMPLE)
        except UnicodeDecodeError:
            continue
        if _CONTROLS.isdisjoint(text):
            return encoding
    return "utf-8"


def _binary(source: str) -> BadInput:
    return BadInput(f"{source} is not text: it holds NUL bytes.", "Save or export it as plain UTF-8 text.")
