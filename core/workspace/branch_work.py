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
from functools import partial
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
_PLAIN = ("--full-index", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-color")
_COMMIT = re.compile("[0-9a-f]{40,64}")


class Changes(NamedTuple):
    paths: list[str]
    lines: list[str]  # digests of a sample of those that were added or removed


_NONE = Changes([], [])


class Work(NamedTuple):
    project: str
    branch: str
    at: int  # Unix seconds
    tip: str
    since: list[str]  # what the default branch held then
    pushed: bool
    committed: Changes
    uncommitted: Changes
    untracked: Changes  # only where there is no other work, since such a file may be scratch that is never committed
    clone: str  # tells the writer's clone from the others

    def as_data(self) -> dict[str, object]:
        return {name: each._asdict() if isinstance(each, Changes) else each for name, each in self._asdict().items()}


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
        untracked=changes("untracked"),
        clone=json_values.string(data, "clone"),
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
    committed = _changes(root, _stacked_on(root, branch, fork) or fork, tip) if fork else _NONE
    uncommitted = _changes(root, "HEAD")
    untracked = _NONE if committed.lines or uncommitted.lines else _untracked(root)
    since = list(dict.fromkeys(filter(None, (*defaults, fork))))
    pushed = bool(branches.pushed_tip(root, branch))
    return Work(project, branch, int(time.time()), tip, since, pushed, committed, uncommitted, untracked, _clone(root))


def _clone(root: str) -> str:
    return _digest(os.fsencode(os.uname().nodename + os.path.realpath(branches.git_folders(root)[1])))


def _stacked_on(root: str, branch: str, fork: str) -> str:
    """Where it left another unmerged branch, if it did. That one's work may be merged without this one's."""
    start = next((commit for commit, _, _ in _reflog(root, f"refs/heads/{branch}")), "")
    if not start or _contains(root, [fork], start) or not _contains(root, ["HEAD"], start):
        return ""
    holders = _text(root, "for-each-ref", "--format=%(refname)", "--contains", start, "refs/heads", "refs/remotes")
    return start if any(not ref.endswith(f"/{branch}") for ref in holders.split()) else ""


def is_merged(root: str, work: Work, defaults: Sequence[str]) -> bool:
    """Whether one of the commits `defaults` holds the work: as it was described, or as its branch went on."""
    later = _later_tips(root, work, defaults)
    if any(_later_work_is_merged(root, work, tip, defaults) for tip in later):
        return True
    has_arrived = partial(_has_arrived, root, work, defaults=defaults)
    committed = work.committed.lines and (_contains(root, defaults, work.tip) or has_arrived(work.committed))
    if work.uncommitted.lines:
        return has_arrived(work.uncommitted) and bool(committed or not work.committed.lines)
    if work.committed.lines:  # the fact may be about work that was committed only later
        return bool(committed) and all(_contains(root, defaults, tip) for tip in later)
    return has_arrived(work.untracked) or _was_merged_by_name(root, work, defaults)


def is_abandoned(root: str, work: Work) -> bool:
    """For work that is not merged. A branch that this clone lacks may only be unpushed, or not yet fetched."""
    tips = branches.tips(root, work.branch)
    last_change = max([work.at, *(_commit_time(root, tip) for tip in tips)])
    if time.time() - last_change > IDLE_DAYS * 86400:
        return True
    if tips:
        return False
    was_here = any(message.endswith(f" to {work.branch}") for _, _, message in _reflog(root, "HEAD"))
    was_here |= work.clone == _clone(root)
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
    """A new mode counts as one, and so does the id of a binary file's new content."""
    return re.findall(
        rb"(?m)^(?!\+\+\+ |--- )[+-].*|^new mode \d+|(?<=\.\.)\w{40,64}(?=.*\nBinary files )", patch or b""
    )


def _digest(line: bytes) -> str:
    """Too short to give away the line."""
    return f"{crc32(b''.join(line.split())) & 0xFFFFFF:06x}"


def _sample(lines: Sequence[bytes]) -> list[str]:
    telling = [line for line in lines if len(b"".join(line.split())) > _SHORTEST_LINE]
    return sorted(set(map(_digest, telling or lines)))[:_MOST_LINES]


def _changes(root: str, *commits: str) -> Changes:
    paths = _paths(root, "diff", *_PLAIN, "--name-only", "-z", *commits, "--")[:_MOST_PATHS]
    patch = git.in_project(root, "diff", *_PLAIN, "-U0", *commits, "--", *paths) if paths else None
    return Changes(paths, _sample(_changed_lines(patch)))


def _untracked(root: str) -> Changes:
    """Those that are newer than the last commit, and are no tool's hidden files."""
    paths: list[str] = []
    lines: list[bytes] = []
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
    if not changes.lines:
        return False
    patch = _log(root, work, defaults, *_PLAIN, "-U0", "--format=", paths=changes.paths)
    arrived = set(map(_digest, _changed_lines(patch))).intersection(changes.lines)
    return len(arrived) >= _ARRIVED_SHARE * len(changes.lines)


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
    return _has_arrived(root, work, changes, defaults)


def _was_merged_by_name(root: str, work: Work, defaults: Sequence[str]) -> bool:
    """For a fact from before any work, by what git and the hosts call a merge."""
    moves = _reflog(root, f"refs/heads/{branches.default(root)}")
    merged_here = (
        commit for commit, at, message in moves if at >= work.at and message.startswith(f"merge {work.branch}:")
    )
    if any(_contains(root, defaults, commit) and not _contains(root, work.since, commit) for commit in merged_here):
        return True
    subjects = os.fsdecode(_log(root, work, defaults, "--merges", "--format=%s"))
    name = re.escape(work.branch)
    return bool(
        re.search(rf"(?m)^Merge (?:[\w-]+ )?branch '(?:origin/)?{name}'|^Merge .* from [^/]+/{name}$", subjects)
    )
