"""`ox doctor`: the tables of checks, and the loop that runs and mends them.

A check only looks, and yields findings. A finding that can be mended carries the function that does it, and
counts as fixed only when the check no longer yields it.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

from core import folders, locks
from core.errors import BadInput, OxError
from core.repo import transport
from core.workspace import workspace
from flows.doctor import damage, decisions, machine, records, remote, salvage, unfinished
from flows.doctor.findings import Finding, Needs, Site
from flows.sync import health, runner

Check = Callable[[], Iterable[Finding]]


def _last_sync(site: Site) -> Iterator[Finding]:
    state = health.of(site.checkout)
    for problem in state.problems:
        if problem.kind == "sync":
            needs = Needs.RETRY if state.sync.remote_failures and not state.sync.refused else Needs.PERSON
            yield Finding(problem.kind, problem.message, needs, site.sync, subject=site.place.path)


def _other_status_problems(site: Site) -> Iterator[Finding]:
    """What `ox status` shows and no other check covers."""
    for problem in health.of(site.checkout).problems:
        if problem.kind not in ("sync", "unfinished", "salvage"):
            yield Finding(problem.kind, problem.message, Needs.PERSON if problem.needs_person else Needs.NOTHING)


# In order, since each repair clears the way for the next. The name is the kind of a check's own failure.
OF_A_CHECKOUT: tuple[tuple[str, Callable[[Site], Iterable[Finding]]], ...] = (
    ("lock", damage.stale_locks),
    ("config", damage.git_settings),
    ("unfinished", unfinished.check),
    ("remote", remote.check),
    ("salvage", salvage.check),
    ("sync", _last_sync),
    ("checkout", _other_status_problems),
    ("backup", decisions.set_aside_copies),
    ("malformed", records.malformed),
    ("lfs", records.missing_texts),
    ("moved", remote.has_moved),
    ("redact", records.broken_rules),
    ("conflict", records.open_conflicts),
)
OF_THE_MACHINE: tuple[tuple[str, Check], ...] = (
    ("settings", machine.unknown_settings),
    ("unbound", machine.not_joined),
    ("cache", machine.cache_folder),
    ("hooks", machine.hook_rate),
    ("capture", machine.unrecorded_sessions),
    ("timer", machine.timer),
    ("notify", machine.notifier),
    ("draft", machine.drafts),
    ("unused", machine.unused_checkouts),
)


@dataclass(frozen=True)
class Options:
    fix: bool = False
    restore: bool = False
    discard: bool = False
    set_aside: str | None = None


def run(everything: bool, orders: Options, mode: runner.Mode, more: Iterable[tuple[str, Check]] = ()) -> list[Finding]:
    """`more` are checks of the machine that belong to a layer above this one."""
    if orders.restore and orders.discard:
        raise BadInput("--restore and --discard are opposites.", "Choose one. Nothing was changed.")
    sites = [Site(checkout, users, mode) for checkout, users in workspace.repositories(everything)]
    only_looking = orders == Options()
    with nullcontext() if only_looking else locks.held(folders.state() / "doctor.lock", 600):
        found = [finding for site in sites for finding in _examine(site, orders)]
        for kind, check in (*OF_THE_MACHINE, *more):
            found += _check_and_mend(kind, check, orders.fix)
    if orders.set_aside is not None and not any(each.kind == "set-aside" for each in found):
        raise BadInput(
            f"No unpushed commit holds {orders.set_aside}.",
            "Give its path inside the checkout, as the remote named it.",
        )
    # Several checks may fail with one error, such as a bad setting. Print it once.
    return list({(each.kind, each.message): each for each in found}.values())


def _examine(site: Site, options: Options) -> Iterator[Finding]:
    site.mode.progress(f"{site.place.kind}: checking")
    found = _check_and_mend("checkout", partial(damage.check, site), options.fix)
    yield from found
    if not site.checkout.exists or not all(each.fixed for each in found):
        return
    if site.place.remote:
        if options.restore:
            yield from _run_check("rewritten", partial(decisions.restore, site))
        if options.discard:
            yield from _run_check("rewritten", partial(decisions.discard, site))
        if options.set_aside is not None:
            yield from _run_check("set-aside", partial(decisions.set_aside, site, options.set_aside))
    for kind, check in OF_A_CHECKOUT:
        yield from _check_and_mend(kind, partial(check, site), options.fix)


def _check_and_mend(kind: str, check: Check, fix: bool) -> list[Finding]:
    """Runs a check. With `fix` it then mends what it can, and runs the check again to see what remains."""
    found = _run_check(kind, check)
    if not (fix and any(each.mend for each in found)):
        return found
    mended = []
    failures = {}
    for finding in found:
        try:
            if finding.mend:
                mended.append((finding, finding.mend()))
        except (OxError, OSError) as error:
            message = finding.message
            if str(error) not in message:
                message = f"{_without_remedy(finding)} It could not be mended: {error}"
            failures[finding.key] = replace(_failure(kind, error), message=message)
    remaining = {each.key: each for each in _run_check(kind, check)}
    fixed = [
        replace(finding, message=f"{_without_remedy(finding)} {outcome}", fixed=True)
        for finding, outcome in mended
        if finding.key not in remaining
    ]
    return [*fixed, *(remaining | failures).values()]


def _without_remedy(finding: Finding) -> str:
    """The remedy is the message's last sentence."""
    return finding.message.rpartition(". ")[0] + "."


def _run_check(kind: str, check: Check) -> list[Finding]:
    """One check's failure is a finding too, and does not stop the others."""
    found: list[Finding] = []
    try:
        found.extend(check())
    except (OxError, OSError) as error:
        found.append(_failure(kind, error))
    return found


def _failure(kind: str, error: Exception) -> Finding:
    permanent = isinstance(error, BadInput) or (isinstance(error, transport.PushRejected) and not error.race)
    return Finding(kind, str(error), Needs.PERSON if permanent else Needs.RETRY)
