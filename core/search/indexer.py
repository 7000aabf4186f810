"""Brings an index from the commits that it reflects to the branch's tip, by the difference between their trees.

It reads git's objects and not the work tree, so no link can lead it outside. It does without pygit2, and if it
can without git, since the prompt hook catches up a few records itself.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from core import clock
from core.repo import lfs
from core.search import loose_objects, standing
from core.search.document import Document, Source, Units
from core.search.index import Index
from core.search.writer import Writer

LARGEST_FILE = 64 * 2**20
_AT_ONCE = 2000
_USUAL_BYTES = 10_000  # of a unit, at the most
_BYTES_AT_ONCE = 4 * 2**20
_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


class _CommitGone(Exception):
    """The commit that the index reflected is no longer in the repository."""


class _TooMuch(Exception):
    """Indexing it would keep someone waiting who is in a hurry."""


def update(
    index: Index, sources: Sequence[Source], progress: Callable[[str], None] | None = None, most: int | None = None
) -> bool:
    """Returns False, with nothing done, when more than `most` units have changed, or more text than so many hold."""
    db = index.db
    db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
    with db:
        head = index.repo.head()
        afresh = False
        try:
            differences = _differences(index, sources, index.heads(), head)
        except _CommitGone:
            afresh = True
            differences = _differences(index, sources, {}, head)
        if most is not None and sum(len(each.changed) for each in differences) > most:
            return False
        writer = Writer(index)
        if afresh:
            writer.clear()
        try:
            for difference in differences:
                _apply(difference, writer, progress, math.inf if most is None else most * _USUAL_BYTES)
        except _TooMuch:
            db.rollback()
            return False
        writer.reflect({source.name: head for source in sources})
    return True


def add_last_commits(index: Index, sources: Sequence[Source], commits: int, most: int) -> None:
    """Fills an empty index with the records of the last few commits: as many commits as fit in `most` units."""
    from pathlib import Path

    from core.repo import git

    listed = git.text(Path(index.repo.path), "rev-list", "--first-parent", f"-{commits + 1}", index.repo.ref, "--")
    older: list[str | None] = [*listed.split()[1:], None][:commits]
    while older:
        Writer(index).reflect({source.name: older[-1] for source in sources})
        if update(index, sources, most=most):
            return
        older = older[: len(older) // 2]


def read_again(index: Index, sources: Sequence[Source], blobs: Mapping[str, str]) -> None:
    """Indexes these files anew, for when their content has come from LFS. `blobs` holds their ids by path."""
    index.db.executescript("BEGIN IMMEDIATE")
    with index.db:
        head = index.repo.head()
        difference = _Difference(index, Units(sources), head, head)
        units = ((difference.units.unit_of(path), blob) for path, blob in blobs.items())
        difference.loose = None
        difference.changed = {unit: blob for unit, blob in units if unit}
        _apply(difference, Writer(index), None)


def _differences(
    index: Index, sources: Sequence[Source], heads: dict[str, str | None], head: str | None
) -> "list[_Difference]":
    """One for each older commit that some of the sources reflect."""
    by_commit: dict[str | None, list[Source]] = {}
    for source in sources:
        by_commit.setdefault(heads.get(source.name), []).append(source)
    return [_Difference(index, Units(group), old, head) for old, group in by_commit.items() if old != head]


def _apply(
    difference: "_Difference", writer: "Writer", progress: Callable[[str], None] | None, room: float = math.inf
) -> None:
    changed = list(difference.changed)
    for start in range(0, len(changed), _AT_ONCE):
        if progress and len(changed) > _AT_ONCE // 4:
            progress(f"indexing {difference.repo.kind}: {start:,} of {len(changed):,}")
        batch = changed[start : start + _AT_ONCE]
        writer.remove(batch)
        for unit, files in difference.contents(batch):
            room -= sum(map(len, files.values()))
            if room < 0:
                raise _TooMuch
            for document in difference.units.documents(unit, files):
                if document.details.get("credit_last_commit"):
                    difference.credit(document)
                writer.add(unit, document)
        writer.flush()
    standing.update(writer.db, writer.ruled_on)


class _Difference:
    """The units that changed between two commits."""

    def __init__(self, index: Index, units: Units, old: str | None, head: str | None) -> None:
        self.repo = index.repo
        self.units = units
        self.old = old
        self.head = head or _EMPTY_TREE
        self._last_writers: dict[str, dict[str, str]] = {}  # by top folder and path: seconds and author
        self.loose = loose_objects.changed_units(self.repo.path, units, old, head)
        # Each unit, with its blob if it is one file that has not been read yet.
        self.changed: dict[str, str | None] = self._ask_git(old) if self.loose is None else dict.fromkeys(self.loose)

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        from pathlib import Path

        from core.repo import git

        folder = Path(self.repo.path)
        return git.run(folder, *arguments, stdin=stdin, variables=git.without_index(folder))

    def _ask_git(self, old: str | None) -> dict[str, str | None]:
        from core.repo import git

        try:
            output = self._git("diff-tree", "-r", "-z", "--raw", "--no-renames", old or _EMPTY_TREE, self.head)
        except git.GitFailed:
            if old:
                raise _CommitGone from None
            raise
        changed: dict[str, str | None] = {}
        for match in re.finditer(rb":\d+ (\d+) \w+ (\w+) \w+\0([^\0]*)\0", output):
            mode, blob, path = match.groups()
            unit = self.units.unit_of(path.decode(errors="replace"))
            if unit:
                changed[unit] = blob.decode() if mode.startswith(b"100") else None
        return changed

    def contents(self, units: list[str]) -> Iterator[tuple[str, dict[str, bytes]]]:
        """The regular files of each unit, read a few megabytes at a time."""
        if self.loose is not None:
            yield from ((unit, self.loose[unit]) for unit in units)
            return
        wanted = list(self._files(units))
        blobs = self._read_blobs([blob for _, _, blob in wanted])
        current = ""
        files: dict[str, bytes] = {}
        for (unit, path, _), data in zip(wanted, blobs, strict=True):
            if unit != current:
                yield current, files
                current, files = unit, {}
            content = lfs.content(self.repo.path, data)
            if content is not None:
                files[path] = content
        yield current, files

    def _files(self, units: list[str]) -> Iterator[tuple[str, str, str]]:
        """The unit, path and blob of each regular file in these units."""
        folders = []
        for unit in units:
            blob = self.changed.pop(unit)
            if unit.endswith("/"):
                folders.append(unit)
            elif blob:
                yield unit, unit, blob
        for start in range(0, len(folders), 200):
            listed = self._git("ls-tree", "-r", "-z", self.head, "--", *folders[start : start + 200])
            for row in listed.decode(errors="replace").split("\0")[:-1]:
                heading, _, path = row.partition("\t")
                mode, _, blob = heading.split()
                folder = self.units.unit_of(path)
                if folder and mode.startswith("100"):
                    yield folder, path, blob

    def _read_blobs(self, ids: list[str]) -> Iterator[bytes | None]:
        """None stands for a blob that is missing or too large."""
        if not ids:
            return
        rows = self._git("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(ids).encode()).splitlines()
        batch: list[tuple[str, int | None]] = []
        total = 0
        for name, row in zip(ids, rows, strict=True):
            size = int(row) if row.isdigit() and int(row) <= LARGEST_FILE else None
            batch.append((name, size))
            total += size or 0
            if total >= _BYTES_AT_ONCE:
                yield from self._read_batch(batch)
                batch, total = [], 0
        yield from self._read_batch(batch)

    def _read_batch(self, batch: list[tuple[str, int | None]]) -> Iterator[bytes | None]:
        request = "".join(f"{name}\n" for name, size in batch if size is not None)
        output = self._git("cat-file", "--batch=", "--buffer", stdin=request.encode())
        start = 1  # each blob has a line end before it and after it
        for _, size in batch:
            if size is None:
                yield None
            else:
                yield output[start : start + size]
                start += size + 2

    def credit(self, document: Document) -> None:
        """Gives it the author and the time of its file's last commit."""
        top = document.path.partition("/")[0]
        if top not in self._last_writers:
            self._last_writers[top] = self._read_log(top)
        seconds, _, document.author = self._last_writers[top].get(document.path, "").partition(" ")
        document.time = clock.stamp(datetime.fromtimestamp(min(int(seconds), 2**35), UTC)) if seconds else ""

    def _read_log(self, top: str) -> dict[str, str]:
        """One walk of the history serves a whole folder."""
        span = [self.head, f"^{self.old}"] if self.old else [self.head]
        flags = ("-z", "--name-only", "--no-renames", "--no-show-signature", "--format=%x01%at %an")
        writers: dict[str, str] = {}
        for commit in self._git("log", *flags, *span, "--", top).decode(errors="replace").split("\x01"):
            writer, *paths = commit.split("\0")
            for path in paths:
                writers.setdefault(path.lstrip("\n"), writer)
        return writers
