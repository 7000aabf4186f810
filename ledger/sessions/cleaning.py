"""Cleans a transcript for storing: removes injected text, secrets and this machine's paths, and limits its size."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from core import json_values, secrets, strings, text
from ledger.digest import Entry

LONGEST = {"user": 8000, "assistant": 8000, "command": 2000, "file": 500}  # characters
MOST_CHARACTERS = 1_000_000
_OVERHEAD = 100  # what an entry's other fields take
_OPENING = re.compile(r"(<|&lt;)(ox-[a-z-]{1,30})(>|&gt;)")
_CLOSING = re.compile(r"\n?(?:<|&lt;)/ox-[a-z-]{1,30}(?:>|&gt;)")


def without_injected(said: str) -> str:
    """Removes what ox told the agent, which would otherwise be recalled as something that the user said."""
    last_closing = {}  # looked up, since searching again for each unclosed tag would take quadratic time
    for closing in _CLOSING.finditer(said):
        last_closing[closing[0]] = last_closing[closing[0].lstrip("\n")] = closing.start()
    kept, position = [], 0
    for opening in _OPENING.finditer(said):
        tag = f"{opening[1]}/{opening[2]}{opening[3]}"
        # A block has its tags on lines of their own, which a quoted note inside it cannot imitate.
        is_block = said.startswith("\n", opening.end())
        spellings = (f"\n{tag}", tag) if is_block else (tag,)
        ending = next((each for each in spellings if last_closing.get(each, -1) >= opening.end()), None)
        # A block that never closes was cut short. Any other lone tag is someone talking about it.
        if opening.start() >= position and (ending or is_block):
            kept.append(said[position : opening.start()])
            position = said.index(ending, opening.end()) + len(ending) if ending else len(said)
    return "".join(kept) + said[position:]


def shortened(said: str, most: int) -> str:
    return said if len(said) <= most else said[: most - 1].rstrip() + "…"


def relative(path: str, folder: Path, root: Path) -> str | None:
    """A path as seen from `folder`, spelled from the project's root. None when it lies outside."""
    whole = os.path.join(folder, os.path.expanduser(path))
    for spelling in (Path(os.path.abspath(whole)), Path(os.path.realpath(whole))):
        if spelling.is_relative_to(root):
            return spelling.relative_to(root).as_posix()
    return None


def _path_replacements(folder: Path, root: Path) -> Iterator[tuple[re.Pattern[str], str]]:
    """Patterns for the project's root and the home folder, each with its short spelling."""
    roots = {root, *(each for each in (folder, *folder.parents) if each.resolve() == root)}
    places = [(each, "", ".") for each in sorted(roots, reverse=True)]
    for place, as_prefix, alone in [*places, (Path(os.path.expanduser("~")), "~/", "~")]:
        if place.name:
            start = rf"(?<![\w.~-]){re.escape(str(place))}"
            yield re.compile(start + r"/(?=[\w.*])"), as_prefix
            yield re.compile(start + r"(?![\w-]|\.\w)"), alone


def clean(entries: Iterable[Entry], folder: Path, root: Path) -> list[Entry]:
    replacements = list(_path_replacements(folder, root))
    cleaned = []
    for entry in entries:
        content = text.normalise(strings.encodable(entry.text.replace("\0", "")))
        content = without_injected(content).strip()
        if entry.type == "file" and content:
            content = relative(content, folder, root) or ""
        for pattern, short in replacements:
            content = pattern.sub(short, content)
        if content:
            # Redacting comes first, since half a secret is no longer recognised.
            content = shortened(secrets.redact(content), LONGEST[entry.type])
            cleaned.append(replace(entry, text=content, time=json_values.time(entry.time)))
    return cleaned


def bounded(entries: Sequence[Entry]) -> list[Entry]:
    """Drops the middle of a session that is too long: the start has the task, and the end the outcome."""
    sizes = [len(entry.text) + _OVERHEAD for entry in entries]
    head = sum(total <= MOST_CHARACTERS // 2 for total in accumulate(sizes))
    tail = sum(total <= MOST_CHARACTERS // 2 for total in accumulate(reversed(sizes)))
    return [*entries[:head], *entries[max(head, len(entries) - tail) :]]
