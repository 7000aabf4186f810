"""`ox doctor`: the tables of checks, and the loop that runs and mends them.

A check only looks, and yields findings. A finding that can be mended carries the function that does it, and
counts as fixed only when the check no longer yields it.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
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
            needs = Needs.RETRY if state.sync.remote_failures else Needs.PERSON
            yield Finding(problem.kind, problem.message, needs, site.sync)


def _waiting_work(site: Site) -> Iterator[Finding]:
    """What `ox status` shows and no other check covers."""
    for problem in health.of(site.checkout).problems:
        if problem.kind not in ("sync", "unfinished", "salvage"):
            yield Finding(problem.kind, problem.message, Needs.PERSON if problem.needs_person else Needs.NOTHING)


# In order, since each repair clears the way for the next. The name is the kind of a check's own failure.
OF_A_CHECKOUT: tuple[tuple[str, Callable[[Site], Iterable[Finding]]], ...] = (
    ("lock", damage.stale_locks),
    ("config", damage.set_up),
    ("unfinished", unfinished.check),
    ("remote", remote.check),
    ("salvage", salvage.check),
    ("sync", _last_sync),
    ("checkout", _waiting_work),
    ("backup", decisions.copies),
    ("malformed", records.malformed),
    ("conflict", records.open_conflicts),
)
OF_THE_MACHINE: tuple[tuple[str, Check], ...] = (
    ("settings", machine.unknown_settings),
    ("timer", machine.timer),
    ("draft", machine.drafts),
    ("unused", machine.unused_checkouts),
)


@dataclass(frozen=True)
class Orders:
    fix: bool = False
    restore: bool = False
    discard: bool = False
    set_aside: str | None = None


def run(everything: bool, orders: Orders, mode: runner.Mode, more: Iterable[tuple[str, Check]] = ()) -> list[Finding]:
    """`more` are checks of the machine that belong to a layer above this one."""
    if orders.restore and orders.discard:
        raise BadInput("--restore and --discard are opposites.", "Choose one. Nothing was changed.")
    sites = [Site(checkout, users, mode) for checkout, users in workspace.repositories(everything)]
    with ExitStack() as stack:
        if orders != Orders():
            folders.state().mkdir(parents=True, exist_ok=True, mode=0o700)
            stack.enter_context(locks.held(folders.state() / "doctor.lock", 600))
        found = [finding for site in sites for finding in _examine(site, orders)]
        found += [finding for kind, check in (*OF_THE_MACHINE, *more) for finding in _settled(kind, check, orders.fix)]
    if orders.set_aside is not None and not any(each.kind == "set-aside" for each in found):
        raise BadInput(
            f"No unpushed commit holds {orders.set_aside}.",
            "Give its path inside the checkout, as the remote named it.",
        )
    return list({(each.kind, each.message): each for each in found}.values())


def _examine(site: Site, orders: Orders) -> Iterator[Finding]:
    site.mode.progress(f"{site.place.kind}: checking")
    found = _settled("checkout", partial(damage.check, site), orders.fix)
    yield from found
    if not site.checkout.exists or not all(each.fixed for each in found):
        return
    if site.place.remote:
        if orders.restore or orders.discard:
            yield from _looked("rewritten", partial(decisions.restore if orders.restore else decisions.discard, site))
        if orders.set_aside is not None:
            yield from _looked("set-aside", partial(decisions.set_aside, site, orders.set_aside))
    for kind, check in OF_A_CHECKOUT:
        yield from _settled(kind, partial(check, site), orders.fix)


def _settled(kind: str, check: Check, fix: bool) -> list[Finding]:
    found = _looked(kind, check)
    done: dict[Finding, str] = {}
    failures = []
    for finding in found if fix else ():
        try:
            if finding.mend:
                done[finding] = finding.mend()
        except (OxError, OSError) as error:
            failure = _failure(kind, error)
            said = finding.message
            said = said if str(error) in said else f"{_problem(finding)} It could not be mended: {error}"
            failures.append((finding, replace(failure, message=said)))
    if not (done or failures):
        return found
    left = {each.message: each for each in _looked(kind, check)}
    fixed = [
        replace(finding, message=f"{_problem(finding)} {what}", fixed=True)
        for finding, what in done.items()
        if finding.message not in left
    ]
    return fixed + list((left | {finding.message: failure for finding, failure in failures}).values())


def _problem(finding: Finding) -> str:
    """The message without its last sentence, which is the remedy."""
    return finding.message.rpartition(". ")[0] + "."


def _looked(kind: str, check: Check) -> list[Finding]:
    """One check's failure is a finding too, and does not stop the others."""
    found: list[Finding] = []
    try:
        found.extend(check())
    except (OxError, OSError) as error:
        found.append(_failure(kind, error))
    return found


def _failure(kind: str, error: Exception) -> Finding:
    for_good = isinstance(error, BadInput) or (isinstance(error, transport.PushRejected) and not error.race)
    return Finding(kind, str(error), Needs.PERSON if for_good else Needs.RETRY)
