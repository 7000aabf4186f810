"""The one place that prints. Results go to stdout, messages to stderr, and stored text stays text."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

# Control characters and bidirectional overrides, with which a teammate's text could redraw a terminal.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """For a row of a list, which a line end in a name or a path must not split."""
    return text.replace("\n", " ")


def _write(stream: TextIO, text: str, style: str) -> None:
    text = printable(text)
    if stream.isatty():
        if style and not os.environ.get("NO_COLOR"):
            text = f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
        text = "\r\x1b[K" + text  # over any progress line
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")
    stream.flush()


def result(text: str = "", style: str = "") -> None:
    _write(sys.stdout, text, style)


def message(text: str, style: str = "") -> None:
    _write(sys.stderr, text, style)


def document(value: object) -> None:
    """The one JSON document of a `--json` run."""
    sys.stdout.write(json.dumps(value, indent=2) + "\n")


def raw(data: bytes) -> None:
    """A file's exact bytes for a pipe; a terminal gets them as text."""
    if sys.stdout.isatty():
        result(data.decode(errors="replace").removesuffix("\n"))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)


def progress(text: str) -> None:
    """One line that the next replaces. Only a terminal sees it."""
    if sys.stderr.isatty():
        width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        sys.stderr.write("\r\x1b[K" + printable(text).replace("\n", " ")[: width - 1])
        sys.stderr.flush()


@contextmanager
def showing_progress() -> Iterator[None]:
    try:
        yield
    finally:
        progress("")


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> str | None:
    """The line that the person types. None with no terminal, or once its input has ended."""
    if not has_terminal():
        return None
    sys.stderr.write(f"\r\x1b[K{printable(question)} ")
    sys.stderr.flush()
    line = sys.stdin.readline()
    return line.strip() if line else None


def choose(question: str, words: Sequence[str]) -> str:
    """Asks until one of the words, or its first letter, is typed. "quit" once the input has ended."""
    while True:
        typed = ask(question)
        if typed is None:
            return "quit"
        for word in words:
            if typed.lower() in (word, word[0]):  # not any start of it: "abort" must not approve
                return word


def confirm(question: str) -> bool:
    """Asks the person at the terminal. With no terminal the answer is no."""
    return (ask(f"{question} [y/N]") or "").lower() in ("y", "yes")
