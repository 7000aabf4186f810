"""A repository's sync in a few words, for Home and for the message after a change."""

import math
from datetime import timedelta
from typing import NamedTuple

from core import clock, wording
from core.workspace.workspace import Workspace
from flows.sync import state
from flows.sync.health import Health

_FRESH = timedelta(hours=1)
_OLD = timedelta(days=1)


class Badge(NamedTuple):
    text: str
    tone: str = ""


def badge(health: Health) -> Badge:
    """Green only just after a sync, since nothing else tells what teammates have pushed."""
    last = health.sync.last_sync
    if health.sync.error:
        return Badge("Sync is failing", "bad")
    if health.needs_person:
        return Badge("Needs a person", "warn")
    if not health.checkout.remote:
        return Badge("On this machine")
    if last and last < clock.stamp(clock.now() - _OLD):
        return Badge("May be out of date", "warn")
    if health.unpushed or health.behind or not last:
        return Badge("To be synced")
    if last < clock.stamp(clock.now() - _FRESH):
        return Badge("Nothing to send")
    return Badge("Up to date", "good")


def next_try(sync: state.State) -> str:
    if not sync.seconds_to_wait:
        return ""
    return f"The next automatic try is in {wording.count(math.ceil(sync.seconds_to_wait / 60), 'minute')}."


def delay(here: Workspace) -> str:
    """Empty unless a change will not reach teammates soon."""
    states = (state.read(each) for each in here.checkouts() if each.remote)
    failing = next((each for each in states if each.error), None)
    if failing is None:
        return ""
    return f"The last sync failed, so this may stay on your machine for now. {next_try(failing)}".strip()
