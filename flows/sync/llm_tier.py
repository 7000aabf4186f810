"""Gives the LLM tier a model: the user's choice, a cap on calls, and a cache of each conflict's answer."""

import os
import time
from dataclasses import dataclass, field
from functools import partial

from core.errors import BadInput, OxError
from core.models import cached
from merge.policy import Tier
from merge.versions import Refused, Verdict, Versions

CALLS_PER_SYNC = 10
TIMER_VARIABLE = "OX_DAEMON_LLM_MERGE_BIN"
_TIMER_RETRIES_AFTER = 3600  # seconds


def _variable(unattended: bool) -> str:
    # A timer must not start spending because its user once exported a variable in a shell.
    return TIMER_VARIABLE if unattended else "OX_LLM_MERGE_BIN"


def _program(unattended: bool) -> str:
    return os.environ.get(_variable(unattended), "").strip()


def tier(unattended: bool = False, dry_run: bool = False) -> Tier | None:
    """Returns the tier for one sync, or None while it is switched off."""
    return _Merger(unattended, dry_run).merge if _program(unattended) else None


def fault(unattended: bool) -> str | None:
    """Why the program that the user named cannot be used."""
    if not _program(unattended):
        return None
    from core.models import runner

    try:
        runner.choose(_program(unattended), _variable(unattended))
    except BadInput as error:
        return str(error)
    return None


@dataclass
class _Merger:
    unattended: bool
    dry_run: bool
    asker: cached.Asker | None = None  # made at the first conflict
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

        # A call that never reached the model is made again by a person's next sync, and by the timer an hour later.
        failures_since = self.started - _TIMER_RETRIES_AFTER if self.unattended else self.started
        try:
            model = runner.choose(_program(self.unattended), _variable(self.unattended))
            self.asker = self.asker or cached.Asker(model, calls=0 if self.dry_run else CALLS_PER_SYNC)
            data = {"path": path, "file": question}
            request = partial(runner.ask, model, llm.INSTRUCTIONS, data, most_bytes=llm.LONGEST_ANSWER)
            return self.asker.cached_call((model.name, str(model.program), path, question), request, failures_since)
        except cached.OutOfCalls:
            if self.dry_run:
                return Refused(f"a real sync would ask {model.name} first")
            return Refused(f"this sync has made its {CALLS_PER_SYNC} model calls")
        except OxError as error:
            return Refused(error.message.rstrip("."))
