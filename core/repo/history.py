"""Reads and writes commits, in bulk and without the index or the work tree.

Changed paths come from one `git diff-tree`, and commits go through one `git fast-import` stream: several
times quicker than building each tree, and a `put` need not wait for pygit2 to load.
"""

import hashlib
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from core.repo import git
from core.repo.checkout import Checkout
from core.repo.identity import Author

FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_FEW_FILES = 10
_RAW = ("-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none")


class Entry(NamedTuple):
    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode not in (SYMLINK, SUBMODULE)


class Change(NamedTuple):
    old: Entry | None
    new: Entry | None


@dataclass(frozen=True)
class Commit:
    author: Author
    message: str
    files: dict[str, Entry | None] = field(default_factory=dict)  # None deletes
    date: str = ""  # git's "seconds +zone"; empty means now
    id: str = ""


def now() -> str:
    """The present time as git spells it in a commit."""
    return f"{int(time.time())} {time.strftime('%z')}"


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


class Blobs(dict[str, bytes]):
    """New file contents by id, to be stored with the commits that name them."""

    def add(self, data: bytes, mode: str = FILE) -> Entry:
        if mode == SUBMODULE:  # its content is a commit's id, and no blob
            return Entry(mode, data.decode().strip())
        entry = Entry(mode, blob_id(data))
        self[entry.id] = data
        return entry


def _change(raw: bytes) -> Change:
    old_mode, new_mode, old_id, new_id, _ = raw.decode().lstrip("\n:").split(" ")
    return Change(_entry(old_mode, old_id), _entry(new_mode, new_id))


def _entry(mode: str, identifier: str) -> Entry | None:
    return None if mode == "000000" else Entry(FILE if mode == FILE else mode, identifier)


def _diff_tree(checkout: Checkout, *arguments: str, stdin: bytes = b"") -> Iterator[bytes]:
    """The fields of its output."""
    no_index = git.without_index(checkout.path)
    output = git.run(checkout.path, "diff-tree", *_RAW, *arguments, stdin=stdin, variables=no_index)
    start = 0
    while (end := output.find(b"\0", start)) >= 0:
        yield output[start:end]
        start = end + 1


def difference(checkout: Checkout, old: str | None, new: str | None, *under: str) -> dict[str, Change]:
    """Every path that differs between two commits. None stands for no commit at all."""
    if old == new:
        return {}
    fields = _diff_tree(checkout, old or EMPTY_TREE, new or EMPTY_TREE, "--", *under)
    return {os.fsdecode(path): _change(raw) for raw, path in zip(fields, fields, strict=True)}


def _span(tip: str, without: Iterable[str | None]) -> list[str]:
    return [tip, *(f"^{each}" for each in without if each), "--"]


def commits(checkout: Checkout, tip: str, without: Iterable[str | None]) -> list[Commit]:
    """The commits that only `tip` reaches, oldest first. A merge commit is listed with no files."""
    ids = git.run(checkout.path, "rev-list", "--reverse", "--topo-order", *_span(tip, without))
    layout = ("--format=%H%x00%an%x00%ae%x00%ad%x00%B", "--date=raw", "--encoding=UTF-8")
    fields = _diff_tree(checkout, "--stdin", "--always", "--root", *layout, stdin=ids)
    found: list[Commit] = []
    for first in fields:
        if first.lstrip(b"\n").startswith(b":"):
            found[-1].files[os.fsdecode(next(fields))] = _change(first).new
        else:
            name, email, date, message = (next(fields).decode(errors="surrogateescape") for _ in range(4))
            found.append(Commit(Author(name, email), message, {}, date, first.decode().strip()))
    return found


def count(checkout: Checkout, tip: str | None, without: Iterable[str | None]) -> int:
    return int(git.run(checkout.path, "rev-list", "--count", *_span(tip, without))) if tip else 0


def fork_point(checkout: Checkout, tip: str | None, others: Iterable[str | None]) -> str | None:
    """The newest commit that `tip` shares with any of the others."""
    known = [other for other in others if other]
    if not tip or not known:
        return None
    if tip in known:
        return tip
    done = git.attempt(checkout.path, "merge-base", tip, *known)
    if done.returncode > 1 or done.stderr:
        raise git.GitFailed(f"git merge-base failed: {git.complaint(done.stderr)}", "Run `ox doctor`.")
    return done.stdout.decode().strip() or None


def contents(checkout: Checkout, commit: str | None, paths: Sequence[str]) -> dict[str, bytes]:
    """Those of the paths that are files in the commit."""
    if not commit or not paths:
        return {}
    asked = b"".join(os.fsencode(f"{commit}:{path}\n") for path in paths)
    output = git.run(checkout.path, "cat-file", "--batch", stdin=asked)
    at = 0
    found = {}
    for path in paths:
        end = output.index(b"\n", at)
        heading, at = output[at:end], end + 1
        if there := re.fullmatch(rb"[0-9a-f]{40} (\w+) (\d+)", heading):
            if there[1] == b"blob":
                found[path] = output[at : at + int(there[2])]
            at += int(there[2]) + 1
    return found


def write(
    checkout: Checkout,
    parent: str | None,
    series: Sequence[Commit],
    blobs: Mapping[str, bytes],
    committer: Author | None = None,
) -> str | None:
    """Stores the commits one on the other and returns the last. No ref moves."""
    if not series:
        return parent
    written_at = now()
    stream = [b"blob\ndata %d\n%b\n" % (len(data), data) for data in blobs.values()]
    for number, commit in enumerate(series):
        by = committer or commit.author
        message = _utf8(commit.message)
        heading = (
            "commit refs/ox/scratch\nmark :1\n"
            f"author {commit.author.name} <{commit.author.email}> {commit.date or written_at}\n"
            f"committer {by.name} <{by.email}> {written_at}\ndata {len(message)}\n"
        )
        stream += [_utf8(heading), message, b"\n"]
        if parent and number == 0:
            stream.append(f"from {parent}\n".encode())
        # Deletions first: where a file became a folder, a late deletion would take the folder.
        stream += [b"D %b\n" % _quoted(path) for path, entry in commit.files.items() if not entry]
        stream += [
            b"M %b %b %b\n" % (entry.mode.encode(), entry.id.encode(), _quoted(path))
            for path, entry in commit.files.items()
            if entry
        ]
    stream.append(b"\nget-mark :1\nreset refs/ox/scratch\n\ndone\n")
    flags = ["--quiet", "--done", "--date-format=raw-permissive"]
    # With ignorecase on, fast-import would fold two names that differ only in case into one.
    settings = ["-c", "core.ignorecase=false"]
    if sum(len(commit.files) for commit in series) <= _FEW_FILES:
        # Git unpacks so small a pack at once. Compressing a large folder's tree for it would take half of the time.
        settings += ["-c", "pack.compression=0"]
        flags.append("--depth=0")
    return git.text(checkout.path, *settings, "fast-import", *flags, stdin=b"".join(stream))


def _utf8(text: str) -> bytes:
    """Names and messages are UTF-8 whatever the locale, and bytes that were not pass through."""
    return text.encode(errors="surrogateescape")


def _quoted(path: str) -> bytes:
    return b'"%b"' % re.sub(rb'["\\\n]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path))


def signed(checkout: Checkout, tip: str, upstream: str | None) -> str:
    """The same line of commits on `upstream`, each signed with the user's own git set-up."""
    return rebuilt(checkout, commits(checkout, tip, [upstream]), upstream, sign=True) or tip


def rebuilt(checkout: Checkout, series: Sequence[Commit], parent: str | None, *, sign: bool) -> str | None:
    """A line of commits with the trees of these, and the authors and messages that they now name."""
    for commit in series:
        author = {"NAME": commit.author.name, "EMAIL": commit.author.email, "DATE": commit.date}
        parents = ("-p", parent) if parent else ()
        try:
            parent = git.text(
                checkout.path,
                *("commit-tree", "-S" if sign else "--no-gpg-sign", *parents, f"{commit.id}^{{tree}}"),
                stdin=_utf8(commit.message),
                variables={f"GIT_AUTHOR_{name}": value for name, value in author.items()},
            )
        except git.GitFailed as error:
            if sign:
                error.hint = "ox signs with git's global settings, such as `git config --global user.signingkey KEY`."
            raise
    return parent
