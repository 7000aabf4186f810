"""Gives the LLM tier a model: the user's choice, a cap on calls, and a cache of each conflict's answer."""

import os
import time
from functools import partial

from core.errors import BadInput, OxError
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


def tier(unattended: bool = False, dry_run: bool = False) -> Tier | None:
    """Returns the tier for one sync, or None while it is switched off."""
    if not _program(unattended):
        return None
    from core import secrets
    from core.models import cached, runner
    from merge.tiers import llm

    # A call that never reached the model is made again by a person's next sync, and by the timer an hour later.
    failures_since = time.time() - (_TIMER_RETRIES_AFTER if unattended else 0)
    asker: cached.Asker | None = None  # made at the first conflict

    def ask(path: str, question: str) -> str | Refused:
        nonlocal asker
        try:
            model = runner.choose(_program(unattended), _variable(unattended))
            asker = asker or cached.Asker(model, calls=0 if dry_run else CALLS_PER_SYNC)
            data = {"path": path, "file": question}
            request = partial(runner.ask, model, llm.INSTRUCTIONS, data, most_bytes=llm.LONGEST_ANSWER)
            return asker.cached_call((model.name, str(model.program), path, question), request, failures_since)
        except cached.OutOfCalls:
            if dry_run:
                return Refused(f"a real sync would ask {model.name} first")
            return Refused(f"this sync has made its {CALLS_PER_SYNC} model calls")
        except OxError as error:
            return Refused(error.message.rstrip("."))

    def merge(versions: Versions) -> Verdict:
        verdict = llm.merge(versions, ask)
        # A reason may quote the model, and is committed with the conflict.
        return Refused(secrets.redact(verdict.reason)) if isinstance(verdict, Refused) else verdict

    return merge
