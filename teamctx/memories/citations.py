"""Pins a memory to the code that it speaks of, and notices when that code has changed.

A citation holds a digest of the cited text. Lines that merely moved are found again by it, anywhere in the file.
Priming loads this module and often meets no citation, so what only a citation needs is imported late.
"""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from core import globs
from core.errors import BadInput
from core.repo import git

if TYPE_CHECKING:
    from teamctx.memories.model import Citation

MOST_FILES, LARGEST_FILE = 2000, 16 * 2**20
_RANGE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?")


def _digest(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()[:24]


def _lines(data: bytes) -> list[bytes]:
    """Line ends and trailing space are left out, as they differ from one teammate's checkout to the next."""
    return [line.rstrip() + b"\n" for line in data.removeprefix(b"\xef\xbb\xbf").splitlines()]


def _span(lines: str) -> slice:
    numbers = [int(each) for each in re.findall(r"\d{1,9}", lines)]
    return slice(max(numbers[0] - 1, 0), numbers[-1]) if numbers else slice(None)


class ProjectTree:
    """A project's work tree as it is this moment. It reads each file once."""

    def __init__(self, root: Path, project: str) -> None:
        self.root, self.project = root.resolve(), project
        self._read: dict[str, list[bytes] | None] = {}

    def _git(self, *arguments: str) -> bytes | None:
        if not (self.root / ".git").exists():
            return None
        done = git.attempt(None, "--no-optional-locks", "-C", str(self.root), *arguments)
        return None if done.returncode else done.stdout

    @cached_property
    def commit(self) -> str:
        return (self._git("rev-parse", "--verify", "--quiet", "HEAD") or b"").decode().strip()

    @cached_property
    def branch(self) -> str:
        return (self._git("symbolic-ref", "--short", "--quiet", "HEAD") or b"").decode(errors="replace").strip()

    @cached_property
    def changed(self) -> list[str]:
        """Files that are edited, staged or new in the work tree."""
        listed = self._git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all") or b""
        return [os.fsdecode(row[3:]) for row in listed.split(b"\0") if row]

    @cached_property
    def files(self) -> list[str]:
        listed = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        if listed is not None:
            return sorted({os.fsdecode(each) for each in listed.split(b"\0") if each})
        found: list[str] = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = [each for each in folders if not each.startswith(".") and len(found) < 50 * MOST_FILES]
            found += [os.path.relpath(os.path.join(folder, name), self.root) for name in names]
        return sorted(found)

    def lines(self, path: str) -> list[bytes] | None:
        """None unless it is a file inside the project: a teammate's record must not lead anywhere else."""
        if path not in self._read:
            try:
                file = (self.root / path).resolve()
                fit = file.is_relative_to(self.root) and file.is_file() and file.stat().st_size <= LARGEST_FILE
                self._read[path] = _lines(file.read_bytes()) if fit else None
            except (OSError, ValueError, RuntimeError):
                self._read[path] = None
        return self._read[path]

    def _whole(self, path: str) -> bytes | None:
        """What stands for a file, or for all that a folder or glob covers."""
        if (lines := self.lines(path)) is not None:
            return b"".join(lines)
        covered = [each for each in self.files if globs.covers(path, each)]
        if len(covered) > MOST_FILES:
            return None
        read = ((each, self.lines(each)) for each in covered)
        return b"".join(os.fsencode(f"{each} {_digest(b''.join(it))}\n") for each, it in read if it is not None) or None

    def cite(self, typed: str, folder: Path | None = None) -> "Citation":
        """`PATH`, `PATH:10`, `PATH:10-20` or a glob, from `folder` or else from the project's root."""
        from teamctx.memories.model import Citation

        found = _RANGE.fullmatch(typed.strip())
        name, lines = (found[1], f"{found[2]}-{found[3] or found[2]}") if found else (typed.strip(), "")
        for start in dict.fromkeys((folder or self.root, self.root)):
            path = os.path.relpath(os.path.realpath(start / name.replace("\0", "")), self.root)
            if path.split(os.sep)[0] not in ("..", ".git") and (data := self._whole(path)) is not None:
                break
        else:
            raise BadInput(
                f"{name} cannot be cited: it must match from 1 to {MOST_FILES:,} files inside {self.root}.",
                "Give a file, FILE:10-20, a folder or a quoted glob.",
            )
        if lines:
            every, span = self.lines(path) or [], _span(lines)
            if not (found and 0 < int(found[2]) <= span.stop <= len(every)):
                raise BadInput(f"{path} has {len(every):,} lines, so {lines} is not in it.", "Give FILE:FIRST-LAST.")
            data = b"".join(every[span])
        return Citation(path, lines, self.commit, _digest(data), len(data), self.project)

    def doubts(self, citations: "Iterable[Citation]") -> list[str]:
        """Why a memory needs checking. Citations of another project's code cannot be judged here."""
        mine = (each for each in citations if each.project in ("", self.project))
        return [f"{each} {why}" for each in mine if (why := self._doubt(each))]

    def _doubt(self, citation: "Citation") -> str | None:
        now = self._whole(citation.path)
        if now is None:
            return "is gone"
        digest, size = citation.hash, citation.size
        if not digest:  # imported with only its commit
            is_id = re.fullmatch("[0-9a-f]{7,64}", citation.commit)
            then = self._git("cat-file", "blob", f"{citation.commit}:{citation.path}") if is_id else None
            if then is None:
                return "was cited at a commit that is not here"
            part = b"".join(_lines(then)[_span(citation.lines)])
            digest, size = _digest(part), len(part)
        if not citation.lines:
            return None if _digest(now) == digest else "has changed"
        starts = set(accumulate(map(len, self.lines(citation.path) or []), initial=0))
        found = any(at + size in starts and _digest(now[at : at + size]) == digest for at in starts)
        return None if found else "has changed"
