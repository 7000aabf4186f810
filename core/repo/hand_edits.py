"""What a person changed in a checkout without committing it: committed, held back, or undone."""

import os
import re
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache, partial

from core import wording
from core.own_rules import OF_THE_TEAM
from core.repo import git, history, markers, snapshot, swap, worktree
from core.repo.checkout import Checkout
from core.repo.history import Blobs, Change, Commit

LARGEST_FILE = 50 * 2**20  # hosts refuse files not far above this, and one such commit blocks all after it
LITTER = "it is an editor's or the system's own file"
_LITTER = re.compile(
    r"(?i)(.*(\.sw[m-p]|~|\.orig|\.rej|\.bak|\.tmp)|\.[#_].*|#.*#|\.~lock\..*|\.ds_store|thumbs\.db|4913)"
)


@dataclass(frozen=True)
class Edits:
    changes: dict[str, Change] = field(default_factory=dict)
    held: dict[str, str] = field(default_factory=dict)  # path: why
    undone: dict[str, Change] = field(default_factory=dict)
    restaged: dict[str, history.Entry | None] = field(default_factory=dict)  # only the index differs
    blobs: Blobs = field(default_factory=Blobs)


def find(checkout: Checkout, is_record: Callable[[str], bool], *, locked: bool = True) -> Edits:
    """Without the write lock it leaves the index alone, and may see a write that is half done."""
    flags = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    # Git uses its cache of untracked files only where the setting agrees with the flag.
    before = ("-c", "status.showUntrackedFiles=all", *(() if locked else ("--no-optional-locks",)))
    with _since_the_last_scan(checkout) if locked else nullcontext():
        listed = git.run(checkout.path, *before, "status", *flags)
    states = [(line[:2], os.fsdecode(line[3:]).rstrip("/")) for line in listed.split(b"\0")[:-1]]
    unmerged = {path for state, path in states if b"U" in state or state in (b"AA", b"DD")}
    return examine(checkout, list(dict.fromkeys(path for _, path in states)), is_record, unmerged)


@contextmanager
def _since_the_last_scan(checkout: Checkout) -> Iterator[None]:
    """Dates the index back to the last scan, so that git looks again at each folder that changed around then.

    Git trusts its cached listing of any folder that is older than the index, and compares whole seconds. A file
    made in the same second as a scan would stay unseen for good once a later commit had rewritten the index.
    """
    index = checkout.git_dir / "index"
    mark = checkout.own / "scanned"
    with suppress(FileNotFoundError):
        last = mark.stat().st_mtime
        if last < index.stat().st_mtime:
            os.utime(index, (last, last))
    started = time.time() - 0.05  # the clock that dates files runs a tick behind
    yield
    mark.touch()
    os.utime(mark, (started, started))


def examine(
    checkout: Checkout,
    paths: Sequence[str],
    is_record: Callable[[str], bool] = lambda _path: False,
    unmerged: Collection[str] = (),
) -> Edits:
    edits = Edits()
    if not paths:
        return edits
    head = snapshot.Snapshot.of(checkout)
    tree = worktree.WorkTree(checkout)
    names_in = cache(partial(_by_folded_name, head))
    for path in filter(worktree.is_safe, paths):
        old, mode = head.entry(path), tree.mode(path)
        if path in unmerged:
            edits.held[path] = "a git command left it unmerged"
        elif old and mode and _shares_a_file(names_in, tree.root, path) and tree.entry(path) != old:
            edits.held[path] = "another file's name or folder differs from it only in letter case"
        elif old and old.mode == history.SUBMODULE and stat.S_ISDIR(mode):
            continue  # a folder is what a submodule looks like
        elif old and (not mode or stat.S_ISDIR(mode)):
            edits.changes[path] = Change(old, None)
        elif not mode:
            edits.restaged[path] = None
        elif why := _why_held_back(tree, path, old):
            edits.held[path] = why
        elif (new := tree.entry(path)) and old and new.id == old.id and (new == old or not old.is_file):
            edits.restaged[path] = old
        elif new:
            data = tree.read(path)
            before = snapshot.content(checkout, old)
            if before and is_record(path) and _only_loses(path, before, data):
                edits.undone[path] = Change(new, old)
            elif why := objection(data, before, path):
                edits.held[path] = why
            else:
                edits.changes[path] = Change(old, edits.blobs.add(data, new.mode))
    _undo_accidents(head, edits, is_record)
    return edits


def _only_loses(path: str, before: bytes, after: bytes) -> bool:
    """Cut short, as by a power cut, or with lines of a log taken out: that too is deleting a record."""
    if before.startswith(after):
        return bool(before[len(after) :].strip())
    return path.endswith(".jsonl") and {*after.splitlines(), b""} < {*before.splitlines(), b""}


def _why_held_back(tree: worktree.WorkTree, path: str, old: history.Entry | None) -> str | None:
    name = os.path.basename(path)
    if not stat.S_ISREG(tree.mode(path)):
        return "it is a link, a device or a repository of its own"
    if old is None and _LITTER.fullmatch(name):
        return LITTER
    if os.path.getsize(f"{tree.root}/{path}") > LARGEST_FILE:
        return f"it is larger than {LARGEST_FILE // 2**20} MB"
    return None


def _shares_a_file(names_in: Callable[[str], dict[str, list[str]]], root: str, path: str) -> bool:
    """Where the disk ignores letter case, two files of the tree share one, and either looks edited."""
    spellings = [""]
    for part in path.split("/"):
        spellings = [
            os.path.join(above, name) for above in spellings for name in names_in(above)[worktree.folded(part)]
        ]
    with suppress(OSError):
        return any(os.path.samefile(f"{root}/{path}", f"{root}/{other}") for other in spellings if other != path)
    return False


def _by_folded_name(head: snapshot.Snapshot, folder: str) -> dict[str, list[str]]:
    names = defaultdict[str, list[str]](list)
    for name in head.names(folder):
        names[worktree.folded(name)].append(name)
    return names


def objection(data: bytes, before: bytes | None, path: str = "") -> str | None:
    """Why this content must not be committed. What the file held before is not held against it."""
    from core import secrets

    if line := markers.first_new(data, before, lone_divider=False):
        return f"line {line} is a conflict marker"
    now, earlier = _as_text(data), _as_text(before or b"")
    for secret in secrets.find_all(now, own_rules=path != OF_THE_TEAM):  # that file has to spell them out
        if now[secret.start : secret.end] not in earlier:
            return f"line {secret.line} holds a secret ({secret.kind})"
    return None


def _as_text(data: bytes) -> str:
    # Dropping NULs lets the scan see UTF-16 text too.
    return data.replace(b"\0", b"").decode(errors="replace")


def _undo_accidents(head: snapshot.Snapshot, edits: Edits, is_record: Callable[[str], bool]) -> None:
    """Records are never deleted by hand, and what vanished along with one was no more meant to go."""
    deleted = [path for path, change in edits.changes.items() if change.new is None]
    wiped = len(deleted) > 1 and os.listdir(head.checkout.path) == [".git"]
    if wiped or any(map(is_record, deleted)):
        edits.undone.update({path: Change(None, edits.changes.pop(path).old) for path in deleted})
        for path in [path for path in edits.changes if _is_below(path, edits.undone)]:
            del edits.changes[path]  # the swap rescues what stands in the way


def _is_below(path: str, files: Collection[str]) -> bool:
    return any(path[:at] in files for at, letter in enumerate(path) if letter == "/")


def as_commit(checkout: Checkout, head: str | None, edits: Edits) -> str | None:
    """The commit that holds the edits, or `head` when there are none. The branch does not move."""
    if not edits.changes:
        return head
    files = {path: change.new for path, change in edits.changes.items()}
    edit = Commit(checkout.author(), f"edit: {wording.some(sorted(files))}\n", files)
    return history.write(checkout, head, [edit], edits.blobs)


def commit(checkout: Checkout, edits: Edits) -> None:
    """Runs under the write lock."""
    if edits.undone:
        swap.put_in_place(checkout, edits.undone)
    tree = worktree.WorkTree(checkout)
    if edits.changes:
        # The files are in place already, so no journal is needed: a crash leaves them as hand edits.
        new = as_commit(checkout, checkout.head(), edits)
        tree.stage({path: change.new for path, change in edits.changes.items()})
        checkout.set_refs({checkout.ref: new})
    tree.stage(edits.restaged)
