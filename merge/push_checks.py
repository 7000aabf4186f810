"""Checks a person's own git work: no secret and no conflict marker is pushed, and no record vanishes unsaid.

What ox commits was checked as it was written, so only commits that ox did not make are read. The branch's
reflog tells them apart.
"""

import re
from collections.abc import Callable
from contextlib import suppress

from core import durable
from core.repo import hand_edits, history, snapshot, worktree
from core.repo.checkout import Checkout
from core.repo.git import GitFailed
from core.repo.history import Entry
from core.repo.snapshot import Snapshot
from merge import rewrites
from merge.plan import Span

_NOT_BY_OX = re.compile(rb"(?m)^([0-9a-f]{40}) ([0-9a-f]{40}) [^\t\n]*(?:\t(?!ox$).*)?$")


def _moves_by_hand(checkout: Checkout) -> list[tuple[str, str]]:
    """From where to where a person has moved the branch."""
    log = checkout.git_dir / "logs" / checkout.ref
    return [(old.decode(), new.decode()) for old, new in _NOT_BY_OX.findall(log.read_bytes())] if log.exists() else []


def has_work_by_hand(checkout: Checkout) -> bool:
    return bool(_moves_by_hand(checkout))


def objections(span: Span) -> dict[tuple[str, Entry], str]:
    """Why each unpushed version of a file must stay on this machine."""
    checkout = span.checkout
    by_hand = {new for _, new in _moves_by_hand(checkout)}
    if not by_hand or not span.local:
        return {}
    outgoing = history.commits(checkout, span.local, [span.upstream, *span.pushed])
    last = max((number for number, commit in enumerate(outgoing) if commit.id in by_hand), default=-1)
    published, found = Snapshot(checkout, span.fork), {}
    for path, entry in span.versions(outgoing[: last + 1]):
        why = entry.is_file and hand_edits.objection(snapshot.blob(checkout, entry.id), published.read(path), path)
        if why:
            found[path, entry] = why
    return found


def keep_dropped_records(checkout: Checkout, is_record: Callable[[str], bool]) -> None:
    """Rescues unpushed records that a reset or a rebase left behind. It may have been meant, so none is published."""
    note = checkout.own / "moves.json"
    moves = {f"{old}..{new}": (old, new) for old, new in _moves_by_hand(checkout)}
    fresh = moves.keys() - durable.read_state(note).keys()
    if not fresh:
        return
    now = Snapshot.of(checkout)
    pushed = rewrites.tips_seen(checkout)
    for old, new in (moves[name] for name in fresh):
        with suppress(GitFailed):  # the branch began there, or git has pruned that commit
            left = {path for commit in history.commits(checkout, old, [new, *pushed]) for path in commit.files}
            for path in filter(is_record, left):
                data = Snapshot(checkout, old).read(path)
                if data and not (now.entry(path) or Snapshot(checkout, new).entry(path)):
                    worktree.keep_copy(checkout, path, data)
    durable.write_json(note, dict.fromkeys(moves, True))
