"""What a kind of repository tells the engine. `merge` itself knows no record type."""

from collections.abc import Callable
from dataclasses import dataclass

from core.snapshot import Snapshot

OWN_FOLDER = ".ox/"


def _nowhere(_path: str) -> bool:
    return False


@dataclass(frozen=True)
class Policy:
    """The paths on which the tiers that need permission may run."""

    union: Callable[[str], bool] = _nowhere
    theirs: Callable[[str], bool] = _nowhere


@dataclass(frozen=True)
class Rules:
    is_record: Callable[[str], bool]  # written once, so a missing one is an accident
    policy: Callable[[Snapshot | None], Policy]  # given the remote side, so that no local edit can widen it
