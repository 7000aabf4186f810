"""Records that a sync found deleted. ox never deletes one, so a person must bring them back or accept it.

What was pulled is noted on this machine. An acceptance is a file in the repository, so it holds for the whole team.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from core import durable, formats, ids
from core.globs import parents
from core.repo import git
from core.repo.checkout import DELETIONS_NOTE, Checkout
from core.repo.history import Entry
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from merge import rewrites

ACCEPTED_FOLDER = ".ox/deleted"
_DELETED = re.compile(rb"\x01([0-9a-f]{40}) ([^\0]*)\0|\n?:(\d+) 0+ ([0-9a-f]{40}) 0+ D\0([^\0]*)\0")
FindMalformed = Callable[[Snapshot], Iterable[str]]  # each fault as `path: why`


class Deletion(NamedTuple):
    path: str
    commit: str
    author: str
    mode: str
    blob: str

    @property
    def entry(self) -> Entry:
        return Entry(self.mode, self.blob)

    @property
    def row(self) -> str:
        """As an acceptance lists it. A record that is restored and deleted again is reported again."""
        return json.dumps({"commit": self.commit, "path": self.path})


def _note(checkout: Checkout) -> Path:
    return checkout.own / DELETIONS_NOTE


def _noted(checkout: Checkout) -> dict[str, Deletion]:
    rows = durable.read_state(_note(checkout)).items()
    return {path: Deletion(path, *row) for path, row in rows if isinstance(row, list) and len(row) == 4}


def _save(checkout: Checkout, deletions: Iterable[Deletion]) -> None:
    rows = {each.path: each[1:] for each in deletions}
    if rows:
        durable.write_json(_note(checkout), rows)
    else:
        _note(checkout).unlink(missing_ok=True)


def note_pulled(
    checkout: Checkout, tip: str, known: str, is_record: Callable[[str], bool], find_malformed: FindMalformed
) -> None:
    """Looks through the commits that `tip` has and `known` lacks. Call it before the branch moves."""
    found = {each.path: each for each in _between(checkout, known, tip) if is_record(each.path)}
    now = Snapshot(checkout, tip)
    by_commit = defaultdict(list)
    for each in found.values():
        if now.entry(each.path) is None and each.entry.is_file:
            by_commit[each.commit].append(each)
    noted = _noted(checkout)
    for commit, deletions in by_commit.items():
        # `ox doctor` tells people to remove a malformed record.
        before = Snapshot(checkout, checkout.resolve(f"{commit}^"))
        faults = (fault for fault in find_malformed(before) if not fault.endswith(formats.NEWER))
        named = {re.split(r":[ \d]|, line ", fault)[0] for fault in faults}
        noted |= {each.path: each for each in deletions if not _is_named(each.path, named)}
    if by_commit:
        _save(checkout, noted.values())


def _between(checkout: Checkout, known: str, tip: str) -> Iterable[Deletion]:
    """The newest first, so that a merge comes before the commit whose deletion it repeats."""
    commits = git.run(checkout.path, "rev-list", "--topo-order", tip, f"^{known}", "--")
    flags = ("--stdin", "-r", "-m", "-z", "--raw", "--no-renames", "--diff-filter=D", "--format=%x01%H %an")
    output = git.run(checkout.path, "diff-tree", *flags, stdin=commits, variables=git.without_index(checkout.path))
    commit = author = ""
    for found in _DELETED.finditer(output):
        if found[1]:
            commit = found[1].decode()
            author = found[2].decode(errors="replace")
        else:
            yield Deletion(os.fsdecode(found[5]), commit, author, found[3].decode(), found[4].decode())


def _is_named(path: str, named: set[str]) -> bool:
    """A fault may name a record's file or its folder."""
    return path in named or not named.isdisjoint(parents(path))


def waiting(checkout: Checkout) -> list[Deletion]:
    """Those that are neither back nor accepted."""
    noted = _noted(checkout)
    if not noted:
        return []
    head = Snapshot.of(checkout)
    accepted = {row for _, data in head.files(ACCEPTED_FOLDER) for row in data.decode(errors="replace").splitlines()}
    purged = rewrites.purged(head)
    gone = [each for each in noted.values() if each.row not in accepted and head.entry(each.path) is None]
    # A rewritten history may have lost the commit. What it held may have been purged for a reason.
    reached = {commit for commit in {each.commit for each in gone} if _is_reached(checkout, commit, head.commit)}
    return [each for each in gone if each.commit in reached and each.blob not in purged]


def _is_reached(checkout: Checkout, commit: str, head: str | None) -> bool:
    return git.attempt(checkout.path, "merge-base", "--is-ancestor", commit, head or commit).returncode == 0


def forget_settled(checkout: Checkout) -> None:
    if _note(checkout).exists():
        _save(checkout, waiting(checkout))


def acceptance(deletions: Iterable[Deletion]) -> Write:
    return Write(f"{ACCEPTED_FOLDER}/{ids.new()}", "".join(f"{each.row}\n" for each in deletions).encode())
