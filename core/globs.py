"""Whether records and requests are about the same files of the project's code."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase


def _plain(path: str) -> str:
    return path.strip().replace("\\", "/").removeprefix("./").rstrip("/")


def covers(pattern: str, path: str) -> bool:
    """A file, a folder or a glob. `**/` also stands for no folder at all."""
    pattern, path = _plain(pattern), _plain(path)
    if path == pattern or path.startswith(pattern + "/"):
        return True
    is_glob = any(sign in pattern for sign in "*?[")
    return is_glob and (fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("**/", "")))


def parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def overlap(named: Iterable[str], asked: Sequence[str]) -> bool:
    return any(covers(one, other) or covers(other, one) for one in named for other in asked)


def mentioned(named: Iterable[str], text: str) -> bool:
    """Whether the text spells out one of these paths, or one below it."""
    paths = [word.strip("`'\"()[]<>,;.!?").partition(":")[0] for word in text.split() if "/" in word or "." in word]
    return any(covers(one, path) or path.endswith("/" + _plain(one)) for one in named for path in paths)
