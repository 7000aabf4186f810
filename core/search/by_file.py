"""Finds the records that are about a file of the project's code: they cite it, match it by glob, or name it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from os.path import basename

from core import globs
from core.search.database import AMONG
from core.search.document import Document
from core.search.index import Filters, Index

CITES, COVERS, NAMES_PATH, NAMES_FILE = "cites the file", "covers the file", "names the path", "names the file"
_SEPARATORS = dict.fromkeys(map(ord, "`'\"()[]{}<>,;:#!?*=|"), " ") | {ord("\\"): "/"}
# Japanese and Chinese put no space around a file's name.
_UNSPACED = "[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef\u2010-\u2027]"


def keys(named: Sequence[str], text: str) -> Iterator[tuple[str, str]]:
    """The index keys of a passage, from the files that its record cites and from its text."""
    for pattern in named:
        yield "cited", globs.fixed_part(pattern)
    for path in mentions(text):
        yield "mentioned", basename(path)


def mentions(text: str) -> set[str]:
    """The words that look like a path or a file's name."""
    if not text.isascii():
        text = re.sub(_UNSPACED, " ", text)
    words = (word.rstrip(".") for word in text.translate(_SEPARATORS).split())
    return {word.removeprefix("./") for word in words if "." in word or "/" in word or word.endswith("file")}


def candidates(index: Index, paths: Sequence[str], filters: Filters, project: str, limit: int) -> list[Document]:
    """The last indexed passages that may be about these files. `tie` decides."""
    cited = {"", *paths, *(folder for path in paths for folder in globs.parents(path))}
    names = set(map(basename, paths))
    names.update(*map(mentions, list(names)))  # "Release Notes.md" is indexed as "Notes.md"
    with_key = f"SELECT passage FROM keys WHERE kind {AMONG} AND name = ? AND value {AMONG}"
    kinds = json.dumps(filters.kinds)
    wanted, filter_values = index.conditions(filters)
    found = []
    for name, values in (("cited", cited), ("mentioned", names)):
        where = f"number IN ({with_key}) AND project IN ('', ?) AND {wanted} ORDER BY number DESC LIMIT {limit}"
        found += index.select(where, [kinds, name, json.dumps(list(values)), project, *filter_values])
    return found


def tie(named: Sequence[str], text: str, paths: Sequence[str]) -> tuple[str, str] | None:
    """How a record is about one of the files, and which. The closest tie counts."""
    mentioned = mentions(text)
    tests: dict[str, Callable[[str], bool]] = {
        CITES: lambda path: path in named,
        NAMES_PATH: lambda path: any(_is_path_of(each, path) for each in mentioned) or _spells(text, path),
        NAMES_FILE: lambda path: basename(path) in mentioned or _spells(text, basename(path)),
        COVERS: lambda path: any(globs.covers(pattern, path) for pattern in named),
    }
    return next(((how, path) for how, holds in tests.items() for path in paths if holds(path)), None)


def _spells(text: str, path: str) -> bool:
    """For a path that is no single word, such as `app/[id]/page.tsx`."""
    if path not in text or mentions(path) in ({path}, set()):
        return False
    return bool(re.search(rf"(?<![\w/-]){re.escape(path)}(?![\w/-])", text, re.ASCII))


def _is_path_of(mention: str, path: str) -> bool:
    """A text may give only the end of a path, or the whole of it on the writer's machine."""
    if mention.startswith(("/", "~/")):
        return mention.endswith(f"/{path}")
    return "/" in mention and f"/{path}".endswith(f"/{mention}")
