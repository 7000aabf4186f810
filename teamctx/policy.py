"""How a team context merges. The personal repository is laid out alike and merges alike."""

import re

from core.repo.snapshot import Snapshot
from merge import attributes
from merge.policy import OWN_FOLDER, Policy, Rules
from teamctx import manifest

# Accept-theirs drops one side's change with nobody looking. That must never happen to
#   SOUL.md, AGENTS.md, TEAM.md, MEMORY.md, coworkers/   which every agent is told to follow,
#   memory/, discussions/, sessions/, docs/              the team's only copy of what people said and wrote,
#   .sageox/, .ox/                                       the rules themselves, and the conflicts that wait.
# The trade: a clash there waits for a person, even where either side would have done.
PROTECTED = (
    "SOUL.md", "AGENTS.md", "TEAM.md", "MEMORY.md", "coworkers/",
    "memory/", "discussions/", "sessions/", "docs/", ".sageox/", OWN_FOLDER,
)  # fmt: skip
_FOLDED = tuple(path.casefold() for path in PROTECTED)
_RECORD = re.compile(
    r"memory/(\.observations|\.rulings|notes)/|\.ox/(?!settings\.toml$)|data/murmurs/|discussions/[^/]+/"
)


def reaches_protected(prefix: str) -> bool:
    """Whether a rule is equal to, above or inside a protected path, in any letter case."""
    folded = prefix.casefold()
    return folded.startswith(_FOLDED) or any(path.startswith(folded) for path in _FOLDED)


def policy(remote: Snapshot | None) -> Policy:
    stated = manifest.parse(remote.read(manifest.PATH) if remote else None).rules
    rules = [(prefix, auto) for prefix, auto in stated if not (auto and reaches_protected(prefix))]

    def accepts_theirs(path: str) -> bool:
        # The longest prefix wins, and `none` wins a tie.
        longest = max((prefix for prefix, _auto in rules if path.startswith(prefix)), key=len, default=None)
        return longest is not None and all(auto for prefix, auto in rules if prefix == longest)

    return Policy(union=attributes.union_paths(remote), theirs=accepts_theirs)


def warnings(data: bytes | None) -> list[str]:
    """The rules in a manifest that do not do what they say."""
    stated = manifest.parse(data)
    dropped = [prefix for prefix, auto in stated.rules if auto and reaches_protected(prefix)]
    return [*stated.warnings, *(f"`resolve auto {each}` reaches a protected path, and is skipped" for each in dropped)]


RULES = Rules(is_record=lambda path: bool(_RECORD.match(path)), policy=policy)
