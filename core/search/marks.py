"""The comment that ends each distilled line: a checksum of the line, then the ids of its observations.

The checksum tells ox's lines from those that a person has changed. The hooks load this, so it imports little.
"""

import re
from binascii import crc32
from collections.abc import Callable
from itertools import groupby

DISPUTE = "- **Disputed**, until someone runs `ox memory settle`:"
WHOLE_TEAM = "Whole team"  # heads the facts that belong to no project
BEGIN = "<!-- ox:begin -->"
END = "<!-- ox:end -->"
_MARK = re.compile(r" ?<!-- ox ([0-9a-f]{4}) ([^<>\n]*) -->")
_ANY_COMMENT = re.compile(r" ?<!-- ox[ :][^<>\n]*-->")


def checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def marked(line: str, ids: list[str]) -> str:
    """Returns the line with its mark. Characters of an id that would break the comment are escaped."""
    escaped = (re.sub(r"[\s<>%]|-(?=-)", lambda found: f"%{ord(found[0]):04x}", each) for each in ids)
    return f"{line} <!-- ox {checksum(line)[:4]} {' '.join(escaped)} -->"


def cited(text: str) -> list[str]:
    """Returns the ids in all the text's marks."""
    return [_unescape(each) for _checksum, ids in _MARK.findall(text) for each in ids.split()]


def _unescape(identifier: str) -> str:
    if "%" not in identifier:
        return identifier
    return re.sub("%([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), identifier)


def is_intact(line: str) -> bool:
    """Whether ox wrote this line, and nobody has changed it."""
    found = _MARK.search(line)
    return bool(found and not line[found.end() :].strip() and checksum(line[: found.start()])[:4] == found[1])


def by_people(lines: list[str], is_own: Callable[[str], object]) -> list[str]:
    """The lines that are not ox's own, with the blank ones between them. A changed line loses its mark."""
    runs = ("\n".join(run) for own, run in groupby(lines, lambda line: bool(is_own(line))) if not own)
    kept = (line for run in runs if run.strip() for line in run.strip("\n").split("\n"))
    return [line if is_intact(line) else stripped(line) for line in kept]


def shortened(text: str, most: int) -> str:
    """Returns the text with at most this many ids in each mark."""
    return _MARK.sub(lambda found: f" <!-- ox {found[1]} {' '.join(found[2].split()[:most])} -->", text)


def stripped(text: str) -> str:
    return _ANY_COMMENT.sub("", text)


def without_settled(text: str) -> str:
    """A dispute with fewer than two sides left is none."""
    settled = rf"(?m)^{re.escape(DISPUTE)}(?:\n|\Z)(?: +(- .*(?:\n|\Z)))?+(?! +- )"
    return re.sub(settled, lambda found: found[1] or "", text)


def statement(line: str) -> str:
    """Returns a distilled line without its bullet and its mark."""
    return stripped(line).strip().removeprefix("- ")
