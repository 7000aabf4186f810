"""How a ledger merges."""

import re

from core.repo.snapshot import Snapshot
from merge import attributes
from merge.policy import OWN_FOLDER, Policy, Rules

_PLAN_TEXT = re.compile(r"(?i)data/plans/[^/]+/plan\.md")
_RECORD = re.compile(r"sessions/|\.ox/|data/murmurs/|data/plans/[^/]+/(feedback/|events\.jsonl|meta\.json)")


def _local_wins(path: str) -> bool:
    # Machines rewrite these files all day, and hundreds of clashes must not wait for a person:
    #   sessions/   each folder has one true author, whose copy is the local one; others only add metadata,
    #   data/       murmurs are new files, and a plan's meta.json can be worked out again from its events.
    # A plan.md is left out because people write it. The trade: the remote side of a clashing value is
    # overwritten, and only `ox conflicts log` shows it.
    return path.startswith(("data/", "sessions/")) and not _PLAN_TEXT.fullmatch(path)


def policy(remote: Snapshot | None) -> Policy:
    return Policy(
        union=attributes.union_paths(remote), theirs=_local_wins, llm=lambda path: not path.startswith(OWN_FOLDER)
    )


RULES = Rules(is_record=lambda path: bool(_RECORD.match(path)), policy=policy)
