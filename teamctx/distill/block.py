"""The marked block of `MEMORY.md`. The bytes outside it are never changed.

A person's edit inside it is kept: a line that they added or reworded moves out to just below the block, and the fact
behind a line that they reworded or deleted is not listed again. The block's second line keeps the record of that.
"""

import codecs
import re
from dataclasses import dataclass, replace

from core import markdown
from core.errors import NeedsPerson
from core.search import marks

PATH = "MEMORY.md"
MOST_LINES = 80
_MOST_BYTES = 4000
# What priming shows of the file. The block moves to the top when less than the least of that is left for it.
_SHOWN_LINES = 200
_SHOWN_BYTES = 8000
_LEAST_LINES = 20
_LEAST_BYTES = 1200
_FRAME_LINES = 4  # the two markers, the state and the title
_LONGEST_FRONT_MATTER = 50  # lines; below a longer one the block could be out of sight again
_TITLE = "## Distilled from the team's observations"
_STATE = re.compile(r"<!-- ox:state inputs=(\w*) lines=([\w,]*) dropped=([\w,]*) -->")
_MARKER = re.compile(rf"(?m)(?:^|(?<=\A\ufeff))({marks.BEGIN}|{marks.END})[ \t]*(?:\r?\n|\Z)")
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def tag(observation: str) -> str:
    return marks.checksum(observation)


@dataclass(frozen=True)
class Page:
    """`MEMORY.md`: the text before and after the block, and what the block recorded."""

    before: str
    after: str
    inputs: str = ""
    edits: tuple[str, ...] = ()  # lines in the block that a person wrote
    dropped: frozenset[str] = frozenset()  # tags of the observations whose lines a person took out
    touched: bool = False
    encoding: str = "utf-8"
    end: str = "\n"

    @property
    def room(self) -> tuple[int, int]:
        """How many lines and bytes the block may take."""
        lines = _SHOWN_LINES - self.before.count("\n") - _FRAME_LINES
        size = _SHOWN_BYTES - len(self.before.encode(errors="replace"))
        return min(lines, MOST_LINES), min(size, _MOST_BYTES)

    def fits(self, lines: list[str]) -> bool:
        most_lines, most_bytes = self.room
        return len(lines) <= most_lines and len(marks.stripped("\n".join(lines)).encode()) <= most_bytes

    def with_block(self, lines: list[str], inputs: str) -> bytes:
        tags = ",".join(map(tag, marks.cited("\n".join(lines))))
        state = f"<!-- ox:state inputs={inputs} lines={tags} dropped={','.join(sorted(self.dropped))} -->"
        block = [marks.BEGIN, state, _TITLE, *lines, marks.END]
        if self.edits:
            block += ["", *self.edits]
        text = self.before + self.end.join(block) + self.end + self.after
        return text.encode(self.encoding, _error_handler(self.encoding))


def _error_handler(encoding: str) -> str:
    """In UTF-8, bytes that cannot be decoded are written back as they were."""
    return "surrogateescape" if encoding == "utf-8" else "replace"


def read(data: bytes | None) -> Page:
    """Raises NeedsPerson when it cannot tell where the block is."""
    data = data or b""
    encoding = _UTF_16.get(data[:2], "utf-8")
    text = data.decode(encoding, _error_handler(encoding))
    newline = "\r\n" if "\r\n" in text else "\n"
    markers = list(_MARKER.finditer(text))
    if "\0" in text or [each[1] for each in markers] not in ([], [marks.BEGIN, marks.END]):
        raise NeedsPerson(
            f"{PATH} was left as it is, since ox cannot tell where its block is.",
            f"It must be text, with one line `{marks.BEGIN}` and one line `{marks.END}` after it, or with neither.",
        )
    if not markers:
        return _keep_in_sight(Page(_end_with_blank_line(text, newline), "", encoding=encoding, end=newline))
    begin, end = markers
    page = Page(text[: begin.start()], text[end.end() :], encoding=encoding, end=newline)
    return _keep_in_sight(_read_block(page, text[begin.end() : end.start()]))


def _end_with_blank_line(text: str, newline: str) -> str:
    if not text.strip("\ufeff") or text.endswith(newline * 2):
        return text
    return text + (newline if text.endswith("\n") else newline * 2)


def _read_block(page: Page, block: str) -> Page:
    """Returns the page with the block's state, and with what people have changed since that was written."""
    lines = [line.rstrip("\r") for line in block.split("\n")]
    state = _STATE.search(block)
    inputs, written_tags, dropped_tags = state.groups() if state else ("", "", "")
    written = set(written_tags.split(",")) - {""}
    dropped = frozenset(dropped_tags.split(",")) - {""}
    gone = written - {tag(each) for line in lines if marks.is_intact(line) for each in marks.cited(line)}

    def is_own(line: str) -> bool:
        if marks.is_intact(line):  # unless a person pasted it from a summary
            return not state or written.issuperset(map(tag, marks.cited(line)[:1]))
        return line.rstrip() in (_TITLE, marks.DISPUTE) or bool(_STATE.fullmatch(line.strip()))

    edits = tuple(marks.by_people(lines, is_own))
    return replace(page, inputs=inputs, edits=edits, dropped=dropped | gone, touched=bool(gone or edits))


def _keep_in_sight(page: Page) -> Page:
    """Moves the block to the top, below any front matter and title, if priming would not reach it where it is."""
    lines, size = page.room
    if lines >= _LEAST_LINES and size >= _LEAST_BYTES:
        return page
    text = page.before + page.after
    front_matter, body = markdown.split_front_matter(text)
    if front_matter and front_matter.count("\n") > _LONGEST_FRONT_MATTER:
        body = text
    after = re.sub(r"\A\ufeff?(?:# .{0,200}\n(?:\r?\n)?)?", "", body)
    return replace(page, before=text.removesuffix(after), after=page.end + after, inputs="")
