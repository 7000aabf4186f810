import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import text
from core.errors import BadInput

NOTE = "Zoë's café 東京 🎉\nsecond line\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_unicode_spelling_reads_the_same(encoding, mark, ending):
    assert text.decode((mark + NOTE.replace("\n", ending)).encode(encoding), "note") == NOTE


@pytest.mark.parametrize("note", ["Redis пуст по понедельникам", "hi", "a" * 2047 + "🎉"])
def test_utf16_without_a_mark(note):
    assert text.decode(note.encode("utf-16-le"), "note") == note


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ("fine\ncafé".encode("cp1252"), "line 2.*legacy encoding.*iconv"),
        (NOTE.encode("utf-16")[:-1], "UTF-16"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (b"a stray\0NUL byte", "not text"),
        (b"abc\0", "not text"),
        ("Кэш пуст по понедельникам".encode("utf-16-le"), "no byte-order mark"),
        (bytes(64), "not text"),
    ],
)
def test_what_cannot_be_read_says_why(data, reason):
    with pytest.raises(BadInput, match=reason):
        text.decode(data, "note")


@pytest.mark.parametrize(
    ("path", "reason"), [("absent", "does not exist"), (".", "is a folder"), ("/dev/zero", "larger than 100")]
)
def test_paths_that_are_not_small_files(path, reason):
    with pytest.raises(BadInput, match=reason):
        text.read(Path(path), 100)


def test_a_pipe_of_exactly_the_limit():
    reader, writer = os.pipe()
    os.write(writer, b"piped")
    os.close(writer)
    assert text.read(Path(f"/dev/fd/{reader}"), 5) == "piped"
    os.close(reader)


@given(st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf"]), st.binary())
def test_any_bytes_are_text_or_bad_input(mark, data):
    with suppress(BadInput):
        assert not set(text.decode(mark + data, "note")) & {"\0", "\r"}
