"""Gives the LLM tier a model: the user's choice, a cap on calls, and a memory of what each conflict was told."""

import os
import time
from dataclasses import dataclass, field
from typing import Any

from core import durable
from core.errors import BadInput, OxError
from core.models import cached
from merge.policy import Tier
from merge.versions import Refused, Verdict, Versions

CALLS_PER_SYNC = 10
TIMER_VARIABLE = "OX_DAEMON_LLM_MERGE_BIN"
_TIMER_RETRIES_AFTER = 3600


def _variable(unattended: bool) -> str:
    # A timer must not start spending because its user once exported a variable in a shell.
    return TIMER_VARIABLE if unattended else "OX_LLM_MERGE_BIN"


def _named(unattended: bool) -> str:
    return os.environ.get(_variable(unattended), "").strip()


def tier(unattended: bool = False, dry_run: bool = False) -> Tier | None:
    """None while the tier is switched off. Each sync takes a new one."""
    return _Merger(unattended, dry_run).merge if _named(unattended) else None


def fault(unattended: bool) -> str | None:
    """Why the program that the user named cannot be used."""
    if not _named(unattended):
        return None
    from core.models import runner

    try:
        runner.choose(_named(unattended), _variable(unattended))
    except BadInput as error:
        return str(error)
    return None


@dataclass
class _Merger:
    unattended: bool
    dry_run: bool
    calls: int = 0
    started: float = field(default_factory=time.time)

    def merge(self, versions: Versions) -> Verdict:
        from core import secrets
        from merge.tiers import llm

        verdict = llm.merge(versions, self._ask)
        # A reason may quote the model, and is committed with the conflict.
        return Refused(secrets.redact(verdict.reason)) if isinstance(verdict, Refused) else verdict

    def _ask(self, path: str, question: str) -> str | Refused:
        from core.models import runner
        from merge.tiers import llm

        try:
            model = runner.choose(_named(self.unattended), _variable(self.unattended))
        except BadInput as error:
            return Refused(error.message.rstrip("."))
        file = cached.verdict_file(model.name, str(model.program), path, question)
        known = durable.read_state(file)
        if not self._stands(known):
            if self.dry_run:
                return Refused(f"a real sync would ask {model.name} first")
            if self.calls == CALLS_PER_SYNC:
                return Refused(f"this sync has made its {CALLS_PER_SYNC} model calls")
            self.calls += 1
            try:
                data = {"path": path, "file": question}
                known = {"answer": runner.ask(model, llm.INSTRUCTIONS, data, most_bytes=llm.LONGEST_ANSWER)}
            except OxError as error:
                paid = isinstance(error, runner.Unusable | runner.TimedOut)
                known = {"failure": error.message.rstrip("."), "final": paid, "at": time.time()}
            cached.remember(file, known)
        return str(known["answer"]) if "answer" in known else Refused(str(known["failure"]))

    def _stands(self, known: dict[str, Any]) -> bool:
        """A call that got nowhere, as with an expired login, is no verdict: a person's next sync tries again."""
        if "answer" in known or "failure" not in known:
            return "answer" in known
        since = self.started - _TIMER_RETRIES_AFTER * self.unattended
        return bool(known.get("final")) or since <= known.get("at", 0) <= time.time()
