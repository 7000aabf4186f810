"""The pull-rebase engine.

    commit what waits -> fetch -> replay local commits on upstream, off the work tree -> swap -> push
          (lock)                       (tiers run here, no lock)                        (lock)  (rejected: again)

One sync runs per checkout at a time, under a lock that writes never take.
"""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from core import locks
from core.errors import OxError
from core.repo import blockers, gc, hand_edits, history, snapshot, store, swap, transport, worktree
from core.repo.checkout import BASE_REF, FORMER_AUTHORS, Checkout
from core.repo.git import Network
from core.repo.snapshot import Snapshot
from merge import conflicts, deletions, outgoing, parking, plan, push_checks, rewrites
from merge.audit import Resolved
from merge.conflicts import Conflict
from merge.plan import Barrier, ReplayPlan, Span
from merge.policy import Rules, Tier
from merge.replay import replay

TRIES = 30


@dataclass(frozen=True)
class Options:
    network: Network = field(default_factory=Network)
    park: bool = True
    sign: bool = False
    model: Tier | None = None
    wait: float = 180  # seconds, for another sync of this checkout to end
    find_malformed: deletions.FindMalformed = lambda _snapshot: ()  # removing one of these is not reported
    prefix: Callable[[], str] = str  # for commit messages; asked after the fetch, which may bring the team's
    push: bool = True


@dataclass
class Result:
    """Filled in as the sync goes, so that a failure still reports what came before it."""

    pulled: int = 0
    pushed: int = 0
    rejected: int = 0
    resolved: list[Resolved] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    aborted: bool = False
    skipped: bool = False  # another sync was running
    held: dict[str, str] = field(default_factory=dict)
    restored: list[str] = field(default_factory=list)
    error: OxError | None = None
    redacted: dict[str, str] = field(default_factory=dict)  # by commit: the kind of secret taken out of its message


def sync(checkout: Checkout, rules: Rules, options: Options) -> Result:
    run = _Sync(checkout, rules, options)
    run.result.skipped = True
    try:
        with locks.held(checkout.own / "sync.lock", options.wait):
            run.result.skipped = False
            run.run_all()
    except OxError as error:
        run.result.error = error
    except OSError as error:
        run.result.skipped = False
        run.result.error = OxError(f"{error}.", "Check the disk's space and permissions, then run `ox doctor`.")
    return run.result


def preview(copy: Checkout, edits: hand_edits.Edits, rules: Rules, options: Options) -> Result:
    """What a sync would do, worked out on a scratch copy of the checkout, up to the swap and the push."""
    run = _Sync(copy, rules, replace(options, sign=False))
    run.result.held = edits.held
    run.result.restored = list(edits.undone)
    try:
        head = hand_edits.as_commit(copy, copy.head(), edits)
        if head:
            copy.set_refs({copy.ref: head})
        run.preview()
    except OxError as error:
        run.result.error = error
    return run.result


@dataclass(frozen=True)
class _Rebased:
    tip: str | None
    plan: ReplayPlan = field(default_factory=ReplayPlan)
    parked: list[Conflict] = field(default_factory=list)  # or reopened


@dataclass
class _Sync:
    checkout: Checkout
    rules: Rules
    options: Options
    result: Result = field(default_factory=Result)

    def run_all(self) -> None:
        checkout = self.checkout
        blockers.remove_stale(checkout, blockers.lock_files(checkout))
        with store.writing(checkout):
            self._commit_hand_edits()
        push_checks.keep_dropped_records(checkout, self.rules.is_record)
        for ref, edit in checkout.refs(store.OUTDATED_REFS).items():
            self._replay_outdated_edit(ref, edit)
        if checkout.remote:
            self._pull_and_push()
            rewrites.release_settled(checkout)
            deletions.forget_settled(checkout)
        gc.run(checkout)

    def preview(self) -> None:
        checkout = self.checkout
        with store.writing(checkout):
            pass  # taking the lock commits the records that wait
        for ref, edit in checkout.refs(store.OUTDATED_REFS).items():
            self._replay_outdated_edit(ref, edit)
        if not checkout.remote:
            return
        tip = fetch(checkout, self.options.network)
        span = self._span(tip, rewrites.gone(checkout, tip))
        rebased = self._rebase(span)
        if rebased:
            self.result.pulled = history.count(checkout, tip, [span.local])
            self.result.pushed = history.count(checkout, rebased.tip, [tip])
            self.result.resolved += rebased.plan.resolved
            self.result.conflicts += rebased.parked

    def _commit_hand_edits(self) -> None:
        edits = hand_edits.find(self.checkout, self.rules.is_record)
        hand_edits.commit(self.checkout, edits)
        self.result.held = edits.held
        self.result.restored += edits.undone

    def _pull_and_push(self) -> None:
        rejection = None
        rejected_at = None
        for _ in push_attempts():
            tip = fetch(self.checkout, self.options.network)
            if rejection and not rejection.race and tip == rejected_at:
                raise rejection  # nobody else pushed first, so trying again would not help
            ours = self._integrate(tip)
            if self.result.aborted or ours is None or ours == tip or not self.options.push:
                return
            try:
                transport.push(self.checkout, self.options.network, ours, tip)
            except transport.PushRejected as error:
                rejection = error
                rejected_at = tip
                self.result.rejected += 1
            else:
                self.result.pushed = history.count(self.checkout, ours, [tip])
                (self.checkout.own / FORMER_AUTHORS).unlink(missing_ok=True)
                return
        raise OxError(
            f"The push did not get through in {TRIES} tries. {rejection and rejection.message}",
            "Nothing is lost. Try again; if it lasts, look for a stale lock file on the remote.",
        )

    def _integrate(self, tip: str | None) -> str | None:
        """Puts the local work on top of `tip`, and returns the commit to push."""
        checkout = self.checkout
        pushed = rewrites.gone(checkout, tip)
        refs: dict[str, str | None] = {BASE_REF: tip, **{rewrites.RESCUE_REFS + old: old for old in pushed}}
        if tip is None:
            refs[checkout.tracking_ref] = None
        known = checkout.resolve(BASE_REF)
        if tip and known and tip != known:
            deletions.note_pulled(checkout, tip, known, self.rules.is_record, self.options.find_malformed)
        for _ in range(TRIES):
            span = self._span(tip, pushed)
            rebased = self._rebase(span)
            if rebased is None:
                return None
            up_to_date = rebased.tip == span.local and not pushed and checkout.resolve(BASE_REF) == tip
            if not up_to_date:
                if not self._swap(span.local, rebased, refs):
                    continue
                self.result.pulled += history.count(checkout, tip, [span.local])
            rewrites.forget_tips(checkout)
            conflicts.keep_applied(checkout, {each.path for each in rebased.plan.resolved if each.tier == "person"})
            conflicts.drop_aborted(checkout)
            # What was written during the replay is not signed or prefixed yet, and goes with the next sync.
            return rebased.tip if up_to_date or self.options.sign or self.options.prefix() else checkout.head()
        raise _too_busy(checkout)

    def _span(self, tip: str | None, pushed: tuple[str, ...]) -> Span:
        local = self.checkout.head()
        return Span(self.checkout, history.fork_point(self.checkout, local, [tip, *pushed]), tip, local, pushed)

    def _rebase(self, span: Span) -> _Rebased | None:
        """Replays the local commits on upstream. None when the sync is aborted."""
        if span.fork == span.local:
            return _Rebased(span.upstream)
        rebased = _Rebased(span.local)
        barred = self._barrier(span)
        if span.pushed or span.fork != span.upstream or barred:
            planned = self._plan(span, barred)
            if planned.unsettled and not self.options.park:
                self.result.conflicts += parking.abort(span, planned)
                self.result.aborted = True
                return None
            rebased = _park_and_replay(span, planned)
        if rebased.tip is None:
            return rebased
        demands = outgoing.Demands(
            self.options.prefix(), self.options.sign, push_checks.has_work_by_hand(self.checkout)
        )
        ready = outgoing.prepare(self.checkout, rebased.tip, span.upstream, demands)
        self.result.redacted |= ready.redacted
        return replace(rebased, tip=ready.tip)

    def _barrier(self, span: Span) -> Barrier | None:
        """Bars what was purged from the remote, and what a person committed that must not be pushed."""
        purged = rewrites.barrier(span)
        objections = push_checks.objections(span)
        if not objections:
            return purged
        for (path, _), why in objections.items():
            self.result.held[path] = f"{why}, so it was taken out of your commits"
        return lambda path, entry: (path, entry) in objections or bool(purged and purged(path, entry))

    def _replay_outdated_edit(self, ref: str, edit: str) -> None:
        """Replays an edit that was made to an outdated version of its file."""
        for _ in range(TRIES):
            head = self.checkout.head()
            span = Span(self.checkout, self.checkout.resolve(f"{edit}^"), head, edit)
            rebased = _park_and_replay(span, self._plan(span, None))
            if self._swap(head, rebased, {ref: None}):
                return
        raise _too_busy(self.checkout)

    def _plan(self, span: Span, barred: Barrier | None) -> ReplayPlan:
        remote = Snapshot(self.checkout, span.upstream)
        policy = cache(lambda: replace(self.rules.policy(remote), model=self.options.model))
        return plan.make(span, policy, barred, self.options.network.progress)

    def _swap(self, local: str | None, rebased: _Rebased, refs: dict[str, str | None]) -> bool:
        """Moves the checkout to the rebased tip. False when a write made meanwhile collides with it."""
        checkout = self.checkout
        new = rebased.tip
        for path, entry in rebased.plan.held.items():
            worktree.keep_copy(checkout, path, snapshot.content(checkout, entry) or b"")
        changes = history.difference(checkout, local, new)
        self.options.network.progress(f"updating {len(changes):,} files")
        with store.writing(checkout):
            tree = worktree.WorkTree(checkout)
            if not all(tree.holds(path, *change) for path, change in changes.items() if worktree.is_safe(path)):
                self._commit_hand_edits()
            head = checkout.head()
            if head != local:
                late_writes = Span(checkout, local, new, head)
                planned = plan.make(late_writes, policy=None)
                if planned.unsettled or history.fork_point(checkout, local, [head]) != local:
                    return False
                new = replay(late_writes, planned)
            swap.swap(checkout, head, new, changes=changes if head == local else None, refs=refs)
        self.result.resolved += rebased.plan.resolved
        self.result.conflicts += rebased.parked
        return True


def _park_and_replay(span: Span, planned: ReplayPlan) -> _Rebased:
    parked = parking.park(span, planned)
    return _Rebased(replay(span, planned), planned, parked + planned.reopened)


def push_attempts() -> Iterator[int]:
    """Yields once for each try at a push, up to `TRIES` times.

    Between tries it waits a random and growing time, so that teammates who push at once do not collide again.
    """
    for attempt in range(TRIES):
        yield attempt
        time.sleep(random.uniform(0, min(0.05 * 2**attempt, 1.5)))


def fetch(checkout: Checkout, network: Network) -> str | None:
    """Returns the remote's tip. The first fetch also chooses the branch, and refuses one that holds code."""
    known = checkout.resolve(BASE_REF) is not None
    if not known and checkout.remote and not checkout.remote.branch and not rewrites.tips_seen(checkout):
        branch = transport.choose_branch(checkout, network)
        if branch != checkout.branch:
            with store.writing(checkout):
                if checkout.head():
                    checkout.follow(branch)
                else:
                    checkout.start_on(branch)
    tip = transport.fetch(checkout, network)
    if tip and not known:
        transport.refuse_code(checkout, tip)
    return tip


def _too_busy(checkout: Checkout) -> OxError:
    return OxError(f"Files in {checkout.path} kept changing during the sync.", "Nothing is lost. Try again.")
