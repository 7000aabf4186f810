"""What keeps ox from committing: a person's unfinished git work, and lock files that a killed git left."""

import os
import time
from contextlib import suppress
from pathlib import Path

from core.locks import Busy
from core.repo.checkout import Checkout

OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
_BRIEF = 1.0  # seconds that an editor's git library may hold a lock, with no git process to show for it
_ABANDONED = 600  # where processes cannot be listed


class UnfinishedWork(Busy):
    """A person has a git operation under way in the checkout."""


def on_branch(checkout: Checkout) -> bool:
    return os.fsdecode((checkout.git_dir / "HEAD").read_bytes()).strip() == f"ref: {checkout.ref}"


def unfinished_work(checkout: Checkout) -> str | None:
    """What a person has under way here, in words."""
    for name, operation in OPERATIONS.items():
        if (checkout.git_dir / name).exists():
            return f"a git {operation} is under way"
    return None if on_branch(checkout) else "HEAD is not on ox's branch"


def clear_the_way(checkout: Checkout) -> None:
    """Removes what is safe to remove, and raises Busy for the rest. Runs under the write lock."""
    _drop_half_started_rebase(checkout)
    if work := unfinished_work(checkout):
        raise UnfinishedWork(
            f"In {checkout.path}, {work}.",
            "New records are kept and wait. Finish or abort it there, or run `ox doctor --fix`.",
        )
    needed = [checkout.git_dir / f"{name}.lock" for name in ("index", "HEAD", "packed-refs", checkout.ref)]
    if held := remove_stale(checkout, needed):
        raise Busy(f"Another git process holds {held[0]}.", "New records are kept and wait. Try again later.")


def _drop_half_started_rebase(checkout: Checkout) -> None:
    # A rebase that died before it left the branch has changed nothing, and git itself cannot abort it.
    folder = checkout.git_dir / "rebase-merge"
    if folder.is_dir() and on_branch(checkout):
        whole = all((folder / name).exists() for name in ("head-name", "onto", "orig-head"))
        if not whole and not (folder / "autostash").exists() and git_is_running(checkout) is False:
            folder.rename(checkout.own / f"rebase-merge-{os.urandom(4).hex()}")


def lock_files(checkout: Checkout) -> list[Path]:
    places = ("*.lock", "refs/**/*.lock", "logs/**/*.lock", "objects/info/**/*.lock")
    return [path for pattern in places for path in checkout.git_dir.glob(pattern)]


def _age(path: Path) -> float | None:
    try:
        return abs(time.time() - path.stat().st_mtime)
    except FileNotFoundError:
        return None


def stale(checkout: Checkout, paths: list[Path]) -> list[Path]:
    """Those of git's lock files that no process will ever release. It waits a moment for fresh ones."""
    deadline = time.monotonic() + _BRIEF + 0.1
    while True:
        ages = {path: age for path in paths if (age := _age(path)) is not None}
        if min(ages.values(), default=_BRIEF) >= _BRIEF or time.monotonic() > deadline:
            break
        time.sleep(0.05)
    running = git_is_running(checkout) if ages else True
    limit = _ABANDONED if running is None else _BRIEF
    return [] if running else [path for path, age in ages.items() if age >= limit]


def remove_stale(checkout: Checkout, paths: list[Path]) -> list[Path]:
    """Returns the locks that are really held."""
    for path in stale(checkout, paths):
        path.unlink(missing_ok=True)
    return [path for path in paths if path.exists()]


def git_is_running(checkout: Checkout) -> bool | None:
    """Whether a git process works in this checkout; None where the system does not say."""
    import psutil

    root = os.path.realpath(checkout.path)
    try:
        gits = [each for each in psutil.process_iter(["name"]) if (each.info["name"] or "").startswith("git")]
    except (psutil.Error, OSError):
        return None
    for process in gits:
        with suppress(psutil.Error):  # it has ended, or is another user's
            if f"{process.cwd()}/".startswith(f"{root}/"):
                return True
    return False
