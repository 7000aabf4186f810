"""Brings the index of a project's own docs to the checked-out commit. It reads git's objects, and never fetches."""

import json
import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from core import text
from core.repo import git
from core.search.document import Document
from core.search.index import Index
from core.search.writer import replacing
from teamctx.project_docs import places

LARGEST_FILE = 512 * 1024
MOST_FILES = 5000
_BYTES_IN_A_HURRY = 150_000
_PATH = rf"([^\0]*\.{places.ENDINGS})\0".encode()
_LISTED = re.compile(rb"(?<![^\0])(\d+) blob (\w+)\t" + _PATH)
_CHANGED = re.compile(rb"(?<![^\0]):\d+ (\d+) \w+ (\w+) \w\0" + _PATH)
_LINK = "120000"


class File(NamedTuple):
    mode: str
    blob: str
    kind: str


def stored_files(index: Index) -> dict[str, File]:
    return {path: File(*each) for path, each in json.loads(index.reflected("files") or "{}").items()}


def update(index: Index, commit: str, setting: str, stamp: str, *, hurry: bool) -> bool:
    """`stamp` names all that the result depends on. In a `hurry`, it returns False if there is much to read."""
    root = index.repo.path
    with replacing(index) as writer:
        before = stored_files(index)
        old_commit, _, rest = (index.reflected("stamp") or "").partition(" ")
        changes = _changes(root, old_commit, commit) if rest == stamp.partition(" ")[2] else None
        if changes is None:
            listed = git.in_project(root, "ls-tree", "-r", "-z", "--full-tree", commit)
            if listed is None:
                return False
            files = _with({}, _LISTED.findall(listed), setting)
        else:
            files = _with(before, changes, setting)
        outdated = [path for path in files if files[path] != before.get(path)]
        if files.keys() != before.keys():  # a successor may have come or gone
            outdated += [
                path for path in json.loads(index.reflected("ended") or "[]") if path in files.keys() - outdated
            ]
        sizes = _sizes(root, [files[path].blob for path in outdated])
        if hurry and sum(sizes.values()) > _BYTES_IN_A_HURRY:
            return False
        dropped = {*outdated, *(before.keys() - files.keys())}
        includes = {
            it: names for it, names in json.loads(index.reflected("includes") or "{}").items() if it not in dropped
        }
        ended = set(json.loads(index.reflected("ended") or "[]")) - dropped
        writer.remove(list(dropped))
        for path, content in _contents(root, {path: files[path].blob for path in outdated}, sizes):
            documents, included = _read(path, files, content)
            for document in documents:
                writer.add(path, document)
            ended.update(each.path for each in documents if each.state)
            includes |= {path: included} if included else {}
        summary = {"files": files, "includes": includes, "ended": sorted(ended)}
        writer.reflect({"stamp": stamp, **{name: json.dumps(value) for name, value in summary.items()}})
    return True


def _changes(root: str, old: str, new: str) -> list[tuple[bytes, bytes, bytes]] | None:
    """None where git no longer has the old commit."""
    listed = git.in_project(root, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", old, new, "--")
    return None if listed is None else _CHANGED.findall(listed)


def _with(before: dict[str, File], changes: list[tuple[bytes, bytes, bytes]], setting: str) -> dict[str, File]:
    files = dict(before)
    for mode, blob, name in changes:
        path = os.fsdecode(name)
        files.pop(path, None)
        kind = places.kind_of(path, setting) if path.isprintable() and mode.startswith((b"100", b"120")) else ""
        if kind and len(files) < MOST_FILES:
            files[path] = File(mode.decode(), blob.decode(), kind)
    return files


def _sizes(root: str, blobs: list[str]) -> dict[str, int]:
    """Of those that are here, and not too large."""
    asked = "\n".join(blobs).encode()
    listed = git.in_project(root, "cat-file", "--batch-check", stdin=asked) if blobs else None
    found = re.findall(r"(?m)^(\w+) blob (\d+)$", (listed or b"").decode())
    return {blob: int(size) for blob, size in found if int(size) <= LARGEST_FILE}


def _contents(root: str, blobs: dict[str, str], sizes: dict[str, int]) -> Iterator[tuple[str, str]]:
    paths = [path for path, blob in blobs.items() if blob in sizes]
    for start in range(0, len(paths), 100):
        batch = paths[start : start + 100]
        asked = "\n".join(blobs[path] for path in batch).encode()
        output = git.in_project(root, "cat-file", "--batch=", stdin=asked) or b""
        at = 1  # each blob has a line end before it and after it
        for path in batch:
            yield path, text.leniently(output[at : at + sizes[blobs[path]]])
            at += sizes[blobs[path]] + 2


def _read(path: str, files: dict[str, File], content: str) -> tuple[list[Document], list[str]]:
    """Its sections, and the files that it includes. A link includes its target, and is never followed."""
    from teamctx.project_docs import rows

    file = files[path]
    if file.mode == _LINK:
        return [], [posixpath.normpath(posixpath.join(posixpath.dirname(path), content))]
    included = rows.included(path, content) if file.kind == places.RULE else []
    return list(rows.documents(path, file.kind, content, files)), included
