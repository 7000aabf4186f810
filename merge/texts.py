"""The three versions as text, for the tiers that parse them."""

import codecs
from collections.abc import Callable

from merge import lines
from merge.structured import formats, splice
from merge.versions import Versions

_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def decoded(versions: Versions, largest: int) -> tuple[list[str], Callable[[str], bytes]]:
    """The three texts with LF, and a way to save the result as they were saved. Raises ValueError."""
    files = [versions.base, versions.remote, versions.local]
    formats.check_size(max(len(data or b"") for data in files), largest)
    versions = Versions(versions.path, *(data and _narrowed(data) for data in files))
    if refusal := lines.unfit(versions):
        raise ValueError(refusal.reason)
    if any(data and b"\r" in data and b"\n" not in data for data in (versions.base, versions.remote, versions.local)):
        raise ValueError("the file's lines end in CR alone, not in LF or CRLF")
    *plain, saved = lines.plain_bytes(versions)
    coding = splice.changed(*(_coding(data or b"") for data in files))
    return [text.decode() for text in plain], lambda text: saved([text.encode()]).decode().encode(coding)


def _coding(data: bytes) -> str:
    return _WIDE.get(data[:2], "utf-8")


def _narrowed(data: bytes) -> bytes:
    try:
        return data.decode(_coding(data)).encode()
    except UnicodeError:
        raise ValueError("the file is not UTF-8 or UTF-16") from None


def lenient(data: bytes | None) -> str:
    """For a check, which compares texts and saves none. It has LF line ends, and one at its end."""
    data = data or b""
    coding = _coding(data)
    text = data.decode(coding, "surrogateescape" if coding == "utf-8" else "replace")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return text if text.endswith("\n") or not text else text + "\n"
