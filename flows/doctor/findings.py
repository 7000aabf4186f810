"""What a check is given, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

from core.repo import transport
from core.repo.checkout import Checkout
from core.repo.git import Network
from core.workspace.workspace import Workspace
from flows.sync import runner


class Needs(IntEnum):
    """What it takes to solve a problem. The value is the exit status."""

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
    subject: Path | None = None  # the checkout or file that `mend` acts on

    @property
    def key(self) -> tuple[str, Path | str]:
        """Identifies the problem before and after a repair, though its message may change."""
        return self.kind, self.subject or self.message


@dataclass(frozen=True)
class Site:
    """One checkout under examination, and the projects that use it."""

    place: Checkout
    users: list[Workspace]
    mode: runner.Mode

    @property
    def checkout(self) -> Checkout:
        """Returns a fresh copy, since a repair may have replaced the repository that an earlier one has open."""
        return replace(self.place)

    @property
    def network(self) -> Network:
        return self.mode.network(self.users[0].key)

    def sync(self, *, must_push: bool = True) -> str:
        report = runner.run(self.checkout, self.users, self.mode)
        error = report.result.error
        if error and (must_push or not isinstance(error, transport.PushRejected)):
            raise error
        return f"Synced: {report.summary}."
