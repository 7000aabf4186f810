"""The comment that ends each distilled line: a checksum of the line, then the ids of its observations.

The checksum tells ox's lines from those that a person has changed. The hooks load this, so it imports little.
"""

import re
from binascii import crc32
from collections.abc import Callable
from itertools import groupby

DISPUTE = "- **Disputed**, until someone runs `ox memory settle`:"
BEGIN, END = "<!-- ox:begin -->", "<!-- ox:end -->"
_MARK = re.compile(r" ?<!-- ox ([0-9a-f]{4}) ([^<>\n]*) -->")
_ANY = re.compile(r" ?<!-- ox[ :][^<>\n]*-->")


def checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def marked(line: str, ids: list[str]) -> str:
    spelled = (re.sub(r"[\s<>%]|-(?=-)", lambda found: f"%{ord(found[0]):04x}", each) for each in ids)
    return f"{line} <!-- ox {checksum(line)[:4]} {' '.join(spelled)} -->"


def cited(text: str) -> list[str]:
    spelled = (each for found in _MARK.finditer(text) for each in found[2].split())
    return [re.sub("%([0-9a-f]{4})", lambda c: chr(int(c[1], 16)), each) if "%" in each else each for each in spelled]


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
    return _MARK.sub(lambda found: f" <!-- ox {found[1]} {' '.join(found[2].split()[:most])} -->", text)


def stripped(text: str) -> str:
    return _ANY.sub("", text)
