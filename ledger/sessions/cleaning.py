"""Makes a transcript's entries fit to store: no injected text, no secret, no path of this machine, and not too much."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from core import clock, secrets, text
from ledger.digest import Entry

LONGEST = {"user": 8000, "assistant": 8000, "command": 2000, "file": 500}  # characters
MOST_CHARACTERS = 1_000_000
_OVERHEAD = 100  # what an entry's other fields take
_OPENING = re.compile(r"(<|&lt;)(ox-[a-z-]{1,30})(>|&gt;)")
_CLOSING = re.compile(r"\n?(?:<|&lt;)/ox-[a-z-]{1,30}(?:>|&gt;)")


def without_injected(said: str) -> str:
    """What ox told an agent must not come back as something that the user said, to be recalled for ever."""
    last = {found[0].lstrip("\n"): found.start() for found in _CLOSING.finditer(said)}
    last |= {found[0]: found.start() for found in _CLOSING.finditer(said) if found[0].startswith("\n")}
    kept, at = [], 0
    for found in _OPENING.finditer(said):
        # A block has its tags on lines of their own, which a quoted note inside it cannot imitate.
        is_block, tag = said.startswith("\n", found.end()), f"{found[1]}/{found[2]}{found[3]}"
        closings = [each for each in ("\n" * is_block + tag, tag) if last.get(each, -1) >= found.end()]
        # A block that never closes was cut short. Any other lone tag is someone talking about it.
        if found.start() >= at and (closings or is_block):
            kept.append(said[at : found.start()])
            at = said.index(closings[0], found.end()) + len(closings[0]) if closings else len(said)
    return "".join([*kept, said[at:]])


def shortened(said: str, most: int) -> str:
    return said if len(said) <= most else said[: most - 1].rstrip() + "…"


def relative(path: str, folder: Path, root: Path) -> str | None:
    """A path as seen from `folder`, spelled from the project's root. None when it lies outside."""
    whole = os.path.join(folder, os.path.expanduser(path))
    spellings = (Path(spell(whole)) for spell in (os.path.abspath, os.path.realpath))
    return next((each.relative_to(root).as_posix() for each in spellings if each.is_relative_to(root)), None)


def clean(entries: Iterable[Entry], folder: Path, root: Path) -> list[Entry]:
    roots = {root, *(each for each in (folder, *folder.parents) if each.resolve() == root)}
    places = [(each, "", ".") for each in sorted(roots, reverse=True)] + [(Path(os.path.expanduser("~")), "~/", "~")]
    respellings = [
        (re.compile(rf"(?<![\w.~-]){re.escape(str(place))}{after}"), short)
        for place, inside, itself in places
        if place.name
        for after, short in ((r"/(?=[\w.*])", inside), (r"(?![\w-]|\.\w)", itself))
    ]
    cleaned = []
    for entry in entries:
        said = text.normalise(entry.text.replace("\0", "").encode(errors="replace").decode())
        said = without_injected(said).strip()
        if entry.type == "file" and said:
            said = relative(said, folder, root) or ""
        for pattern, short in respellings:
            said = pattern.sub(short, said)
        if said:
            # Redacting comes first, since half a secret is no longer recognised.
            said, moment = shortened(secrets.redact(said), LONGEST[entry.type]), clock.parse(entry.time)
            cleaned.append(replace(entry, text=said, time=clock.stamp(moment) if moment else ""))
    return cleaned


def bounded(entries: Sequence[Entry]) -> list[Entry]:
    """Too long a session loses its middle: the start has the task, and the end the outcome."""

    def fitting(some: Iterable[Entry]) -> int:
        room = MOST_CHARACTERS // 2
        return sum((room := room - len(entry.text) - _OVERHEAD) >= 0 for entry in some)

    head = fitting(entries)
    return [*entries[:head], *entries[max(head, len(entries) - fitting(reversed(entries))) :]]
