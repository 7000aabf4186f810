"""Describes the unmerged work on a branch, and recognises it later in the default branch.

A squash or a rebase makes new commits, and a teammate may never have had the branch. So the description holds short
digests of the changed lines, and the work is merged once the default branch's later commits have changed those lines.
"""

import os
import re
import time
from binascii import crc32
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from core import json_values
from core.errors import BadInput
from core.repo import git
from core.workspace import branches

IDLE_DAYS = 30  # without a commit, after which a branch counts as abandoned
_MOST_PATHS = 30
_MOST_LINES = 40
_SHORTEST_LINE = 5  # a shorter one, such as a bracket, turns up in any work
_ARRIVED_SHARE = 0.8  # of the lines; a review or a conflict changes some
_LARGEST_NEW_FILE = 2**20
_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-renames", "--no-color")
_COMMIT = re.compile("[0-9a-f]{40,64}")


class Changes(NamedTuple):
    paths: list[str]
    lines: list[str]  # digests of a sample of those that were added or removed


class Work(NamedTuple):
    project: str
    branch: str
    at: int  # Unix seconds
    tip: str
    since: list[str]  # what the default branch held then
    pushed: bool
    committed: Changes
    uncommitted: Changes

    def as_data(self) -> dict[str, object]:
        return self._asdict() | {"committed": self.committed._asdict(), "uncommitted": self.uncommitted._asdict()}


def parse(source: str) -> Work:
    """A teammate wrote it, so nothing in it may reach git as an option."""
    data = json_values.load(source)

    def changes(name: str) -> Changes:
        paths = [path for path in json_values.strings(data, name, "paths") if path.isprintable()]
        return Changes(paths[:_MOST_PATHS], json_values.strings(data, name, "lines"))

    branch, tip = json_values.string(data, "branch"), json_values.string(data, "tip")
    return Work(
        project=json_values.string(data, "project"),
        branch=branch if branch.isprintable() and ".." not in branch else "",
        at=json_values.number(data, "at") or 0,
        tip=tip if _COMMIT.fullmatch(tip) else "0" * 40,
        since=list(filter(_COMMIT.fullmatch, json_values.strings(data, "since")[:3])),
        pushed=bool(json_values.at(data, "pushed")),
        committed=changes("committed"),
        uncommitted=changes("uncommitted"),
    )


def describe(root: str, project: str) -> Work:
    """The work on the current branch, committed or not. Raises BadInput where there is no such branch."""
    branch, default = branches.current(root), branches.default(root)
    way_out = "Nothing was recorded. Switch to the work's own branch, or leave out --branch-only."
    if not branch:
        raise BadInput("--branch-only needs a branch, and this project is not on one.", way_out)
    if not default:
        raise BadInput(
            "--branch-only needs a default branch, and there is no origin/HEAD, main or master.",
            "Nothing was recorded. Run `git remote set-head origin --auto`, or leave out --branch-only.",
        )
    if branch == default:
        raise BadInput(f"{branch} is the default branch, so --branch-only has no merge to wait for.", way_out)
    defaults = branches.tips(root, default)
    tip = branches.local_tip(root, branch)
    fork = _text(root, "merge-base", tip, *defaults)
    committed = _changes(root, fork, tip) if fork else Changes([], [])
    since = list(dict.fromkeys(filter(None, (*defaults, fork))))
    pushed = bool(branches.pushed_tip(root, branch))
    return Work(project, branch, int(time.time()), tip, since, pushed, committed, _uncommitted(root))


def is_merged(root: str, work: Work, defaults: Sequence[str]) -> bool:
    """Whether one of the commits `defaults` holds the work: as it was described, or as its branch went on."""
    parts = []
    if work.committed.paths:
        parts.append(_contains(root, defaults, work.tip) or _has_arrived(root, work, work.committed, defaults))
    if work.uncommitted.paths:
        parts.append(_has_arrived(root, work, work.uncommitted, defaults))
    if parts and all(parts):
        return True
    if any(_later_work_is_merged(root, work, tip, defaults) for tip in _later_tips(root, work, defaults)):
        return True
    return not parts and _was_merged_by_name(root, work, defaults)


def is_abandoned(root: str, work: Work) -> bool:
    """For work that is not merged. A branch that this clone lacks may only be unpushed, or not yet fetched."""
    tips = branches.tips(root, work.branch)
    last_change = max([work.at, *(_commit_time(root, tip) for tip in tips)])
    if time.time() - last_change > IDLE_DAYS * 86400:
        return True
    if tips:
        return False
    was_here = any(message.endswith(f" to {work.branch}") for _, _, message in _reflog(root, "HEAD"))
    had_its_commits = bool(work.committed.paths and _commit_time(root, work.tip))
    fetched = Path(branches.git_folders(root)[0], "FETCH_HEAD")
    return was_here or had_its_commits or (work.pushed and fetched.exists() and fetched.stat().st_mtime >= work.at)


def _text(root: str, *arguments: str) -> str:
    return os.fsdecode(git.in_project(root, *arguments) or b"").strip()


def _paths(root: str, *arguments: str) -> list[str]:
    return [path for path in _text(root, *arguments).split("\0") if path and path.isprintable()]


def _commit_time(root: str, commit: str) -> int:
    return int(_text(root, "log", "-1", "--no-show-signature", "--format=%ct", commit, "--") or 0)


def _contains(root: str, tips: Iterable[str], commit: str) -> bool:
    return any(git.in_project(root, "merge-base", "--is-ancestor", commit, tip) is not None for tip in tips)


def _changed_lines(patch: bytes | None) -> list[bytes]:
    return re.findall(rb"(?m)^(?!\+\+\+ |--- )[+-].*", patch or b"")


def _digest(line: bytes) -> str:
    """Too short to give away the line."""
    return f"{crc32(b''.join(line.split())) & 0xFFFFFF:06x}"


def _sample(lines: Sequence[bytes]) -> list[str]:
    telling = [line for line in lines if len(b"".join(line.split())) > _SHORTEST_LINE]
    return sorted(set(map(_digest, telling or lines)))[:_MOST_LINES]


def _difference(root: str, *commits: str) -> tuple[list[str], list[bytes]]:
    paths = _paths(root, "diff", *_PLAIN, "--name-only", "-z", *commits, "--")[:_MOST_PATHS]
    return paths, _changed_lines(git.in_project(root, "diff", *_PLAIN, "-U0", *commits, "--", *paths)) if paths else []


def _changes(root: str, old: str, new: str) -> Changes:
    paths, lines = _difference(root, old, new)
    return Changes(paths, _sample(lines))


def _uncommitted(root: str) -> Changes:
    """An untracked file counts if it is newer than the last commit, and is no tool's hidden file."""
    paths, lines = _difference(root, "HEAD")
    last_commit = _commit_time(root, "HEAD")
    for path in _paths(root, "ls-files", "-z", "--others", "--exclude-standard"):
        file = Path(root, path)
        if len(paths) < _MOST_PATHS and not path.startswith(".") and file.is_file() and not file.is_symlink():
            with suppress(OSError):
                status = file.stat()
                if status.st_mtime >= last_commit and status.st_size <= _LARGEST_NEW_FILE:
                    content = file.read_bytes()
                    paths.append(path)
                    lines += [] if b"\0" in content else [b"+" + line for line in content.splitlines()]
    return Changes(paths, _sample(lines))


def _log(root: str, work: Work, defaults: Sequence[str], *options: str, paths: Sequence[str] = ()) -> bytes:
    """Of the commits that the default branch has gained since the work was described."""
    span = ("--ignore-missing", *defaults, "--not", *work.since)
    return git.in_project(root, "log", "--no-show-signature", *options, *span, "--", *paths) or b""


def _has_arrived(root: str, work: Work, changes: Changes, defaults: Sequence[str]) -> bool:
    patch = _log(root, work, defaults, *_PLAIN, "-U0", "--format=", paths=changes.paths)
    arrived = set(map(_digest, _changed_lines(patch))).intersection(changes.lines)
    return bool(patch) and len(arrived) >= _ARRIVED_SHARE * len(changes.lines)


def _reflog(root: str, ref: str) -> list[tuple[str, int, str]]:
    """Each entry's commit, time and message, oldest first."""
    listed = _text(root, "log", "-g", "-2000", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", ref, "--")
    entries = re.findall(r"(?m)^(\w+) \S+@\{(\d+)\} (.*)", listed)
    return [(commit, int(seconds), message) for commit, seconds, message in reversed(entries)]


def _later_tips(root: str, work: Work, defaults: Sequence[str]) -> set[str]:
    """How the branch went on, as far as this clone knows.

    A tip that the default branch contains says nothing, since the branch may only have caught up with it. The last
    commit that was made on the branch does, and the reflog still has it after the branch is deleted.
    """
    later = {tip for tip in branches.tips(root, work.branch) if not _contains(root, defaults, tip)}
    if later:
        return later - {work.tip}
    made = []
    branch = work.branch if branches.current(root) == work.branch else ""
    for commit, seconds, message in reversed(_reflog(root, "HEAD")):
        left = re.match(r"checkout: moving from (\S+)", message)
        if left:
            branch = left[1]
        elif branch == work.branch:
            made.append((commit, seconds, message))
    made += reversed(_reflog(root, f"refs/heads/{work.branch}"))
    own = (commit for commit, seconds, message in made if seconds >= work.at and message.startswith("commit"))
    return {next(own, work.tip)} - {work.tip}


def _later_work_is_merged(root: str, work: Work, tip: str, defaults: Sequence[str]) -> bool:
    if _contains(root, [work.tip, *work.since], tip):
        return False
    # Another branch may have been given the same name since.
    fork = _text(root, "merge-base", work.tip, *work.since[-1:])
    base, paths = (work.tip, work.uncommitted.paths) if work.uncommitted.paths else (fork, work.committed.paths)
    if not _paths(root, "diff", *_PLAIN, "--name-only", "-z", base, tip, "--", *paths):
        return False
    if _contains(root, defaults, tip):
        return True
    changes = _changes(root, _text(root, "merge-base", tip, *defaults), tip)
    return bool(changes.paths) and _has_arrived(root, work, changes, defaults)


def _was_merged_by_name(root: str, work: Work, defaults: Sequence[str]) -> bool:
    """For a fact from before any work, by the subjects that git and the hosts give a merge."""
    subjects = os.fsdecode(_log(root, work, defaults, "--merges", "--format=%s"))
    name = re.escape(work.branch)
    return bool(
        re.search(rf"(?m)^Merge (?:[\w-]+ )?branch '(?:origin/)?{name}'|^Merge .* from [^/]+/{name}$", subjects)
    )
