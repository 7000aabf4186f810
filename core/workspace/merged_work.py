"""Which branches' work is in the default branch. The answers are cached, so that a hook seldom starts git."""

import json
import os
from binascii import crc32
from collections.abc import Sequence

from core.workspace import branches, cache

_MOST_IN_A_HURRY = 5


def among(root: str, works: Sequence[str], hurry: bool = False) -> tuple[set[str], bool]:
    """Which of these works, each a `branch_work.Work` as JSON, are in the default branch.

    The answers are cached until that branch moves. In a `hurry` only a few are renewed, and it returns whether it
    left any.
    """
    defaults = branches.tips(root, branches.default(root)) if works else []
    if not defaults:
        return set(), False
    path = cache.writable_file(f"branches/{crc32(os.fsencode(root)):08x}.json")
    known = _cached(path) if path else {}
    answers = {work: known.get(work, [None, False]) for work in works}
    outdated = [work for work in works if answers[work][0] != defaults]
    renewed = outdated[:_MOST_IN_A_HURRY] if hurry else outdated
    if renewed:
        from core.workspace import branch_work

        answers |= {
            work: [defaults, branch_work.is_merged(root, branch_work.parse(work), defaults)] for work in renewed
        }
        if path:
            cache.save(path, {work: each for work, each in known.items() if each[0] == defaults} | answers)
    return {work for work in works if answers[work][1]}, len(renewed) < len(outdated)


def _cached(path: str) -> dict[str, list[object]]:
    try:
        with open(path, "rb") as file:
            return {work: [commits, answer] for work, (commits, answer) in json.load(file).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
