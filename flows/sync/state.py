"""How a checkout's last syncs went, for `ox status` and for backing off."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from core import clock, durable
from core.repo.checkout import Checkout

_FREE_FAILURES = 2  # a closed lid or a change of network should cost no delay
# In seconds. Both end just before a run of a five-minute timer.
_FIRST_WAIT = 8 * 60
_LONGEST_WAIT = 58 * 60


@dataclass(frozen=True)
class State:
    last_sync: str | None = None  # the last one that went through
    error: str | None = None
    failing_since: str | None = None
    remote_failures: int = 0
    retry_at: float = 0
    refused: bool = False  # the host answered, and would not take the push
    held: list[str] = field(default_factory=list)  # the hand edits that the last sync held back

    @property
    def is_short_outage(self) -> bool:
        return 0 < self.remote_failures <= _FREE_FAILURES and not self.refused

    @property
    def seconds_to_wait(self) -> float:
        left = self.retry_at - time.time()
        return left if 0 < left <= _LONGEST_WAIT else 0  # more than that, and the clock was set back


def read(checkout: Checkout) -> State:
    stored = durable.read_state(checkout.own / "sync.json")
    return State(**{name: stored[name] for name in asdict(State()) if name in stored})


def record(
    checkout: Checkout, error: str | None, remote_down: bool, held: Iterable[str] = (), *, refused: bool = False
) -> None:
    """The timer backs off from a host that refuses a push, as from one that is down."""
    state = State(last_sync=clock.stamp())
    if error:
        before = read(checkout)
        failures = before.remote_failures + 1 if remote_down or refused else 0
        doublings = min(failures - _FREE_FAILURES - 1, 10)
        wait = min(_FIRST_WAIT * 2**doublings, _LONGEST_WAIT) if failures > _FREE_FAILURES else 0
        since = before.failing_since or clock.stamp()
        state = replace(before, error=error, failing_since=since, remote_failures=failures, retry_at=time.time() + wait)
        state = replace(state, refused=refused)
    with suppress(OSError):  # on a full disk the sync's own error is the one to show
        durable.write_json(checkout.own / "sync.json", asdict(replace(state, held=list(held))))
