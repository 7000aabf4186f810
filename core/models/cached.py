"""Asks the model that a setting names, with a cap on calls and a memory of answers, so that a retry costs nothing."""

import hashlib
import json
import time
from collections.abc import Mapping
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


def verdict_file(*parts: object) -> Path:
    return folders.state() / "verdicts" / f"{hashlib.sha256(json.dumps(parts).encode()).hexdigest()}.json"


def remember(file: Path, known: dict[str, Any]) -> None:
    with suppress(OSError):
        durable.write_json(file, known)
        for other in file.parent.iterdir():
            if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                other.unlink()


@dataclass
class Asker:
    model: "Model"
    calls: int  # that it may still make
    failures: int = 0

    def ask(self, instructions: str, data: Mapping[str, str], most_bytes: int) -> str:
        """The answer, without a code fence around it. Raises OxError."""
        from core.models import runner

        file = verdict_file(self.model.program, self.model.model, instructions, dict(data))
        if isinstance(answer := durable.read_state(file).get("answer"), str):
            return answer
        if self.failures >= _MOST_FAILURES:
            raise OxError(f"{self.model.name} keeps failing, so it was not asked again.")
        if self.calls <= 0:
            raise OxError("It needs a model call, and this run (a dry one, or one at its limit) may make none.")
        self.calls -= 1
        try:
            seconds = settings.number("model.timeout_seconds")
            answer = runner.unfenced(runner.ask(self.model, instructions, data, seconds=seconds, most_bytes=most_bytes))
        except OxError:
            self.failures += 1
            raise
        remember(file, {"answer": answer})
        return answer


def configured(setting: str, project: str, calls: int) -> Asker | None:
    """None while the setting is empty. BadInput when it names a program that ox will not run."""
    if not (named := settings.text(setting, project).strip()):
        return None
    from core.models import runner

    return Asker(runner.choose(named, f"The setting {setting}"), calls)
