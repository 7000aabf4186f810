"""Holds a person's own commits to the rules for hand edits: no secret and no conflict marker is pushed.

What ox commits was checked as it was written, so only commits that ox did not make are read. The branch's
reflog tells them apart.
"""

import re

from core import hand_edits, history, snapshot
from core.history import Entry
from core.snapshot import Snapshot
from merge.plan import Span

_NOT_BY_OX = re.compile(rb"(?m)^[0-9a-f]{40} ([0-9a-f]{40}) [^\t\n]*(?:\t(?!ox$).*)?$")


def objections(span: Span) -> dict[tuple[str, Entry], str]:
    """Why each unpushed version of a file must stay on this machine."""
    checkout = span.checkout
    log = checkout.git_dir / "logs" / checkout.ref
    by_hand = {each.decode() for each in _NOT_BY_OX.findall(log.read_bytes())} if log.exists() else set()
    if not by_hand or not span.local:
        return {}
    outgoing = history.commits(checkout, span.local, [span.upstream, *span.pushed])
    last = max((number for number, commit in enumerate(outgoing) if commit.id in by_hand), default=-1)
    versions = {(path, entry) for commit in outgoing[: last + 1] for path, entry in commit.files.items() if entry}
    published, found = Snapshot(checkout, span.fork), {}
    for path, entry in versions:
        if entry.is_file and (why := hand_edits.objection(snapshot.blob(checkout, entry.id), published.read(path))):
            found[path, entry] = why
    return found
