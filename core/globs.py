"""Whether records and requests are about the same files of the project's code."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile


def _plain(path: str) -> str:
    return path.strip().replace("\\", "/").removeprefix("./").rstrip("/")


def covers(pattern: str, path: str) -> bool:
    """A file, a folder or a glob. `**/` also stands for no folder at all."""
    pattern, path = _plain(pattern), _plain(path)
    if path == pattern or path.startswith(pattern + "/"):
        return True
    if not _is_glob(pattern):
        return False
    from fnmatch import fnmatchcase

    return fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("**/", ""))


def _is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern


def fixed_part(pattern: str) -> str:
    """A file or a folder as it is. Of a glob, the deepest folder that holds all that it covers, or "" for the root."""
    return "/".join(takewhile(lambda part: not _is_glob(part), _plain(pattern).split("/")))


def parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


class FileSet:
    """Many files, to ask of many patterns whether they cover one, without trying each pair."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._below: dict[str, list[str]] = {}
        for path in map(_plain, paths):
            for name in (path, *parents(path), ""):
                self._below.setdefault(name, []).append(path)
        self._listing = "\n".join(self._below.get("", ()))

    def is_covered_by(self, pattern: str) -> bool:
        pattern = _plain(pattern)
        near = self._below.get(fixed_part(pattern))
        if not near or not _is_glob(pattern):
            return bool(near and pattern)
        longest_piece = max(re.split(r"\*\*/|[*?]|\[.*\]", pattern), key=len)
        if longest_piece not in self._listing:
            return False
        return any(longest_piece in path and covers(pattern, path) for path in near)


def overlap(named: Iterable[str], asked: Sequence[str]) -> bool:
    return any(covers(one, other) or covers(other, one) for one in named for other in asked)


def mentioned(named: Iterable[str], text: str) -> bool:
    """Whether the text spells out one of these paths, or one below it."""
    paths = [word.strip("`'\"()[]<>,;.!?").partition(":")[0] for word in text.split() if "/" in word or "." in word]
    return any(covers(one, path) or path.endswith("/" + _plain(one)) for one in named for path in paths)
