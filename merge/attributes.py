"""Which paths take the union tier: a built-in list, and `merge=union` in a commit's `.gitattributes` files."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache

from core import text
from core.repo.snapshot import Snapshot

UNION = (
    "AGENTS.md",
    "CLAUDE.md",
    "README.md",
    "CONVENTIONS.md",
    "SOUL.md",
    ".gitignore",
    "data/plans/*/events.jsonl",
    "discussions/*/distillation/edits.jsonl",
    "discussions/*/distillation/finalize.jsonl",
)
_LINE = re.compile(r'\s*(?:"([^"]+)"|([^#\s]\S*))\s+(.*)')


def union_paths(remote: Snapshot | None) -> Callable[[str], bool]:
    @cache
    def rules(folder: str) -> list[tuple[str, bool]]:
        built_in = [] if folder else [(pattern, True) for pattern in UNION]
        data = remote.read(posixpath.join(folder, ".gitattributes")) if remote else None
        return [*built_in, *_parse(data or b"")]

    def is_union(path: str) -> bool:
        # As in git, a deeper file outranks a higher one, and a later line an earlier one.
        parts = path.split("/")
        for depth in reversed(range(len(parts))):
            for pattern, union in reversed(rules("/".join(parts[:depth]))):
                if _matches(pattern, parts[depth:]):
                    return union
        return False

    return is_union


def _parse(data: bytes) -> Iterator[tuple[str, bool]]:
    for found in filter(None, map(_LINE.match, text.leniently(data).splitlines())):
        for word in found[3].split():
            if word == "binary" or word.lstrip("-!").partition("=")[0] == "merge":
                yield found[1] or found[2], word == "merge=union"


def _matches(pattern: str, parts: Sequence[str]) -> bool:
    if "/" not in pattern:
        return fnmatchcase(parts[-1], pattern)
    reached = {0}
    for step in pattern.removeprefix("/").split("/"):
        if step == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], step)}
    return len(parts) in reached
