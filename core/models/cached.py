"""Model calls with a cap on their number and a cache of their answers, so that a retry costs nothing."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core import durable, folders, settings
from core.errors import OxError

if TYPE_CHECKING:
    from core.models.runner import Model

_KEPT_SECONDS = 30 * 86400
_MOST_FAILURES = 2


class OutOfCalls(OxError):
    """The answer is not cached, and the cap allows no more calls."""


def verdict_file(*parts: object) -> Path:
    digest = hashlib.sha256(json.dumps(parts).encode()).hexdigest()
    return folders.state() / "verdicts" / f"{digest}.json"


def remember(file: Path, known: dict[str, Any]) -> None:
    """Stores a verdict if it can, and deletes the expired ones."""
    with suppress(OSError):
        durable.write_json(file, known)
        for other in file.parent.iterdir():
            if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                other.unlink()


@dataclass
class Asker:
    model: "Model"
    calls: int  # how many it may still make
    failures: int = 0

    def ask(self, instructions: str, data: Mapping[str, str], most_bytes: int) -> str:
        """Returns the answer, without a code fence around it. Raises OxError."""
        from core.models import runner

        def request() -> str:
            seconds = settings.number("model.timeout_seconds")
            return runner.unfenced(runner.ask(self.model, instructions, data, seconds=seconds, most_bytes=most_bytes))

        return self.cached_call((self.model.program, self.model.model, instructions, dict(data)), request)

    def cached_call(
        self, key: tuple[object, ...], request: Callable[[], str], failures_since: float | None = None
    ) -> str:
        """Returns the answer cached under `key`, or else spends a call on `request`. Raises OutOfCalls or OxError.

        With `failures_since` (a Unix time), failures are cached too: for good if the call was paid for, and otherwise
        while they are no older than that time. Without it, the model is not asked again after two failures.
        """
        from core.models import runner

        file = verdict_file(*key)
        known = durable.read_state(file)
        answer = known.get("answer")
        if isinstance(answer, str):
            return answer
        if failures_since is None and self.failures >= _MOST_FAILURES:
            raise OxError(f"{self.model.name} keeps failing, so it was not asked again.")
        if failures_since is not None and _is_standing_failure(known, failures_since):
            raise OxError(f"{known['failure']}.")
        if self.calls <= 0:
            raise OutOfCalls("It needs a model call, and this run (a dry one, or one at its limit) may make none.")
        self.calls -= 1
        try:
            answer = request()
        except OxError as error:
            self.failures += 1
            if failures_since is not None:
                paid = isinstance(error, runner.Unusable | runner.TimedOut)
                remember(file, {"failure": error.message.rstrip("."), "final": paid, "at": time.time()})
            raise
        remember(file, {"answer": answer})
        return answer


def _is_standing_failure(known: dict[str, Any], since: float) -> bool:
    """A call that never reached the model, as with an expired login, is worth trying again later."""
    if "failure" not in known:
        return False
    return bool(known.get("final")) or since <= known.get("at", 0) <= time.time()


def configured(setting: str, project: str, calls: int) -> Asker | None:
    """Returns None while the setting is empty. Raises BadInput when it names a program that ox will not run."""
    name = settings.text(setting, project).strip()
    if not name:
        return None
    from core.models import runner

    return Asker(runner.choose(name, f"The setting {setting}"), calls)
