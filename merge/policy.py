"""What a kind of repository tells the engine. `merge` itself knows no record type."""

from collections.abc import Callable
from dataclasses import dataclass

from core.repo.snapshot import Snapshot
from merge.versions import Verdict, Versions

OWN_FOLDER = ".ox/"
Tier = Callable[[Versions], Verdict]


def _nowhere(_path: str) -> bool:
    return False


@dataclass(frozen=True)
class Policy:
    """The paths on which the tiers that need permission may run."""

    union: Callable[[str], bool] = _nowhere
    theirs: Callable[[str], bool] = _nowhere
    llm: Callable[[str], bool] = _nowhere
    model: Tier | None = None  # the LLM tier, where the user has switched it on


@dataclass(frozen=True)
class Rules:
    is_record: Callable[[str], bool]  # written once, so a missing one is an accident
    policy: Callable[[Snapshot | None], Policy]  # given the remote side, so that no local edit can widen it
