"""The marked block of `MEMORY.md`. The bytes outside it are never changed.

A person's edit inside it stands: a line that they added or reworded moves out to just below the block, and the fact
behind a line that they reworded or deleted is not listed again. The block's second line keeps the record of that.
"""

import codecs
import re
from dataclasses import dataclass, replace

from core.errors import NeedsPerson
from core.search import marks

PATH = "MEMORY.md"
# What priming shows of the file, and how much of that the block may take.
_SHOWN_LINES, _SHOWN_BYTES = 200, 8000
MOST_LINES, _MOST_BYTES = 80, 4000
_LEAST_LINES, _LEAST_BYTES = 20, 1200
_TITLE = "## Distilled from the team's observations"
_STATE = re.compile(r"<!-- ox:state inputs=(\w*) lines=([\w,]*) dropped=([\w,]*) -->")


def tag(observation: str) -> str:
    return marks.checksum(observation)


@dataclass(frozen=True)
class Page:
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
        """Lines and bytes."""
        lines, size = (
            _SHOWN_LINES - self.before.count("\n") - 4,
            _SHOWN_BYTES - len(self.before.encode(errors="replace")),
        )
        return min(lines, MOST_LINES), min(size, _MOST_BYTES)

    def with_block(self, lines: list[str], inputs: str) -> bytes:
        tags = ",".join(map(tag, marks.cited("\n".join(lines))))
        state = f"<!-- ox:state inputs={inputs} lines={tags} dropped={','.join(sorted(self.dropped))} -->"
        block = [marks.BEGIN, state, _TITLE, *lines, marks.END, *(("", *self.edits) if self.edits else ()), ""]
        errors = "surrogateescape" if self.encoding == "utf-8" else "replace"
        return (self.before + self.end.join(block) + self.after).encode(self.encoding, errors)


def read(data: bytes | None) -> Page:
    """NeedsPerson when it cannot tell where the block is."""
    data = data or b""
    encoding = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(data[:2], "utf-8")
    text = data.decode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")
    end = "\r\n" if "\r\n" in text else "\n"
    found = list(re.finditer(rf"(?m)(?:^|(?<=\A\ufeff))({marks.BEGIN}|{marks.END})[ \t]*(?:\r?\n|\Z)", text))
    if "\0" in text or [each[1] for each in found] not in ([], [marks.BEGIN, marks.END]):
        raise NeedsPerson(
            f"{PATH} was left as it is, since ox cannot tell where its block is.",
            f"It must be text, with one line `{marks.BEGIN}` and one line `{marks.END}` after it, or with neither.",
        )
    if not found:
        gap = "" if not text.strip("\ufeff") or text.endswith(end * 2) else end if text.endswith("\n") else end * 2
        return _in_sight(Page(text + gap, "", encoding=encoding, end=end))
    inside = [line.rstrip("\r") for line in text[found[0].end() : found[1].start()].split("\n")]
    state = _STATE.search("\n".join(inside))
    inputs, written, dropped = state.groups() if state else ("", "", "")
    listed = set(filter(None, written.split(",")))
    gone = listed - {tag(each) for line in inside if marks.is_intact(line) for each in marks.cited(line)}

    def is_own(line: str) -> bool:
        if marks.is_intact(line):  # unless a person pasted it from a summary
            return not state or listed.issuperset(map(tag, marks.cited(line)[:1]))
        return line.rstrip() in (_TITLE, marks.DISPUTE) or bool(_STATE.fullmatch(line.strip()))

    edits = tuple(marks.by_people(inside, is_own))
    dropped_now = frozenset(filter(None, dropped.split(","))) | gone
    before, after = text[: found[0].start()], text[found[1].end() :]
    return _in_sight(Page(before, after, inputs, edits, dropped_now, bool(gone or edits), encoding, end))


def _in_sight(page: Page) -> Page:
    """Below a long page no agent would see the block, so there it goes to the top."""
    lines, size = page.room
    if lines >= _LEAST_LINES and size >= _LEAST_BYTES:
        return page
    text = page.before + page.after
    top = re.match(r"\ufeff?(?:---\r?\n(?:.*\n){0,50}?---\r?\n)?(?:# .{0,200}\n(?:\r?\n)?)?", text)
    cut = top.end() if top else 0
    return replace(page, before=text[:cut], after=page.end + text[cut:], inputs="")
