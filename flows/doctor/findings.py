"""What a check is given, and what it hands back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import IntEnum

from core import locks
from core.repo import transport
from core.repo.checkout import Checkout
from core.repo.git import Network
from core.workspace.workspace import Workspace
from flows.sync import runner as sync

_WAIT = 180  # seconds, for a sync or a write to end


class Needs(IntEnum):
    """Who can end a problem. The value is the exit status."""

    NOTHING = 0  # advice
    RETRY = 1
    PERSON = 3


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str  # with its remedy
    needs: Needs = Needs.PERSON
    mend: Callable[[], str] | None = None  # what `--fix` runs; it says what it did
    fixed: bool = False


@dataclass(frozen=True)
class Site:
    """One checkout under examination, and the projects that use it."""

    place: Checkout
    users: list[Workspace]
    mode: sync.Mode

    @property
    def checkout(self) -> Checkout:
        """A new value each time, as a repair may have replaced the repository that the last one has open."""
        return replace(self.place)

    @property
    def network(self) -> Network:
        return self.mode.network(self.users[0].key)

    def sync(self, *, must_push: bool = True) -> str:
        report = sync.run(self.checkout, self.users, self.mode)
        error = report.result.error
        if error and (must_push or not isinstance(error, transport.PushRejected)):
            raise error
        return f"Synced: {report.summary}."


@contextmanager
def alone(checkout: Checkout) -> Iterator[None]:
    """Keeps syncs and commits out. Writes go on, and wait in the pending folder."""
    with locks.held(checkout.own / "sync.lock", _WAIT), locks.held(checkout.own / "write.lock", _WAIT):
        yield
