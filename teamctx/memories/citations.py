"""Pins a memory to the code that it speaks of, and notices when that code has changed.

A citation holds a digest of the cited text. Lines that merely moved are found again by it, anywhere in the file.
Priming loads this module and often meets no citation, so what only a citation needs is imported late.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from core import globs
from core.errors import BadInput
from core.repo import git
from core.workspace import branches

if TYPE_CHECKING:
    from teamctx.memories.model import Citation

MOST_FILES = 2000
LARGEST_FILE = 16 * 2**20
_MOST_FOLDER_LISTINGS = 20  # each starts git, so beyond this many one listing of the whole project is cheaper
_RANGE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?")


def digest_of(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()[:24]


def split_lines(data: bytes) -> list[bytes]:
    """Line ends and trailing space are left out, as they differ from one teammate's checkout to the next."""
    return [line.rstrip() + b"\n" for line in data.removeprefix(b"\xef\xbb\xbf").splitlines()]


def span_of(lines: str) -> slice:
    numbers = [int(each) for each in re.findall(r"\d{1,9}", lines)]
    return slice(max(numbers[0] - 1, 0), numbers[-1]) if numbers else slice(None)


def find_lines(lines: list[bytes], digest: str, size: int) -> slice | None:
    """The run of whole lines, anywhere among these, that has this size and digest."""
    data = b"".join(lines)
    numbers = {start: number for number, start in enumerate(accumulate(map(len, lines), initial=0))}
    for start, number in numbers.items():
        if start + size in numbers and digest_of(data[start : start + size]) == digest:
            return slice(number, numbers[start + size])
    return None


class ProjectTree:
    """A project's work tree as it is this moment. It reads each file once, and digests each cited path once."""

    def __init__(self, root: Path, project: str) -> None:
        self.root = root.resolve()
        self.project = project
        self._lines: dict[str, list[bytes] | None] = {}
        self._fingerprints: dict[str, tuple[str, int] | None] = {}
        self._listings: dict[str, list[str]] = {}

    def git(self, *arguments: str) -> bytes | None:
        return git.in_project(self.root, *arguments)

    @cached_property
    def branch(self) -> str:
        return branches.current(str(self.root))

    @cached_property
    def commit(self) -> str:
        return branches.head(str(self.root))

    @cached_property
    def changed(self) -> list[str]:
        """Files that are edited, staged or new in the work tree."""
        listed = self.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all") or b""
        return [os.fsdecode(row[3:]) for row in listed.split(b"\0") if row]

    @cached_property
    def files(self) -> list[str]:
        """Sorted, without those that git ignores or, outside git, those in hidden folders."""
        return self._list("")

    def _list(self, folder: str) -> list[str]:
        listed = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", folder or ".")
        if listed is not None:
            return sorted({os.fsdecode(path) for path in listed.split(b"\0") if path})
        found: list[str] = []
        if not any(part.startswith(".") for part in folder.split("/")):
            for parent, folders, names in os.walk(self.root / folder):
                folders[:] = [name for name in folders if not name.startswith(".") and len(found) < 50 * MOST_FILES]
                found += [os.path.relpath(os.path.join(parent, name), self.root) for name in names]
        return sorted(found)

    def _files_in(self, folder: str) -> list[str]:
        if not folder:
            return self.files
        if folder in self._listings:
            return self._listings[folder]
        if not os.path.isdir(self.root / folder) or not (self.root / folder).resolve().is_relative_to(self.root):
            return []
        if len(self._listings) < _MOST_FOLDER_LISTINGS:
            return self._listings.setdefault(folder, self._list(folder))
        # "0" is the character after "/".
        return self.files[bisect_left(self.files, f"{folder}/") : bisect_left(self.files, f"{folder}0")]

    def lines(self, path: str) -> list[bytes] | None:
        """None unless it is a file inside the project: a teammate's record must not lead anywhere else."""
        if path not in self._lines:
            self._lines[path] = None
            with suppress(OSError, ValueError, RuntimeError):
                file = (self.root / path).resolve()
                if file.is_relative_to(self.root) and file.is_file() and file.stat().st_size <= LARGEST_FILE:
                    self._lines[path] = split_lines(file.read_bytes())
        return self._lines[path]

    def _fingerprint(self, path: str) -> tuple[str, int] | None:
        """The digest and size of a file, or of the manifest of a folder or glob. None if it covers nothing."""
        if path not in self._fingerprints:
            lines = self.lines(path)
            data = self._manifest(path) if lines is None else b"".join(lines)
            self._fingerprints[path] = None if data is None else (digest_of(data), len(data))
        return self._fingerprints[path]

    def _manifest(self, pattern: str) -> bytes | None:
        """A line with the path and digest of each file that is covered. None for no files, or too many."""
        covered = [path for path in self._files_in(globs.fixed_part(pattern)) if globs.covers(pattern, path)]
        if len(covered) > MOST_FILES:
            return None
        rows = []
        for path in covered:
            fingerprint = None if self.lines(path) is None else self._fingerprint(path)
            if fingerprint:
                rows.append(os.fsencode(f"{path} {fingerprint[0]}\n"))
        return b"".join(rows) or None

    def cite(self, typed: str, folder: Path | None = None) -> "Citation":
        """`PATH`, `PATH:10`, `PATH:10-20` or a glob, from `folder` or else from the project's root."""
        from core.workspace import locate

        ranged = _RANGE.fullmatch(typed.strip())
        name = ranged[1] if ranged else typed.strip()
        for path in locate.candidates(name, self.root, folder or self.root):
            fingerprint = None if path.split(os.sep)[0] == ".git" else self._fingerprint(path)
            if fingerprint:
                break
        else:
            raise BadInput(
                f"{name} cannot be cited: it names no file inside {self.root}, or too many.",
                f"Give a file, FILE:10-20, or a folder or quoted glob of at most {MOST_FILES:,} files.",
            )
        span = ""
        if ranged:
            first, last = ranged[2], ranged[3] or ranged[2]
            span = f"{first}-{last}"
            lines = self.lines(path) or []
            if not 0 < int(first) <= int(last) <= len(lines):
                raise BadInput(f"{path} has {len(lines):,} lines, so {span} is not in it.", "Give FILE:FIRST-LAST.")
        citation = self.citation(path, span)
        assert citation
        return citation

    def citation(self, path: str, span: str) -> "Citation | None":
        """Of the code as it is now. None if the path covers nothing."""
        from teamctx.memories.model import Citation

        fingerprint = self._fingerprint(path)
        if fingerprint and span:
            cited = b"".join((self.lines(path) or [])[span_of(span)])
            fingerprint = digest_of(cited), len(cited)
        return Citation(path, span, self.commit, *fingerprint, self.project) if fingerprint else None

    def doubts(self, citations: "Iterable[Citation]") -> list[str]:
        """Why a memory needs checking. Citations of another project's code cannot be judged here."""
        reasons = ((each, self.doubt(each)) for each in citations if each.project in ("", self.project))
        return [f"{citation} {reason}" for citation, reason in reasons if reason]

    def doubt(self, citation: "Citation") -> str | None:
        fingerprint = self._fingerprint(citation.path)
        if fingerprint is None:
            return "is gone"
        digest, size = citation.hash, citation.size
        if not digest:  # imported with only its commit
            is_id = re.fullmatch("[0-9a-f]{7,64}", citation.commit)
            then = self.git("cat-file", "blob", f"{citation.commit}:{citation.path}") if is_id else None
            if then is None:
                return "was cited at a commit that is not here"
            cited = b"".join(split_lines(then)[span_of(citation.lines)])
            digest, size = digest_of(cited), len(cited)
        is_unchanged = (
            find_lines(self.lines(citation.path) or [], digest, size) if citation.lines else fingerprint[0] == digest
        )
        return None if is_unchanged else "has changed"
