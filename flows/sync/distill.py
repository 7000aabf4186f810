"""Runs a distillation so that two machines never conflict.

It is computed on the remote's tip and pushed only if the remote still stands there, so it never goes through the
tiers. The checkout then receives it as it would a teammate's.
"""

from dataclasses import dataclass, replace
from functools import partial

from core import clock, locks, settings, wording
from core.errors import NeedsPerson, OxError
from core.models import cached
from core.repo import history, store, transport
from core.repo.checkout import BASE_REF, Checkout
from core.repo.git import Network
from core.repo.history import Blobs, Commit
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.search import refresh
from core.workspace.workspace import Workspace
from flows.sync import runner
from flows.sync.runner import Mode
from merge import engine, outgoing
from recall.record_types import SOURCES
from teamctx import rulings
from teamctx.distill import block, cache, model, policy
from teamctx.distill.plan import Distillation, make

CALLS_PER_RUN = 30
_INPUTS = ("memory/daily", "memory/weekly", "memory/monthly", block.PATH, policy.PATH, rulings.FOLDER)


@dataclass(frozen=True)
class _Job:
    here: Workspace
    checkout: Checkout
    mode: Mode
    asker: cached.Asker | None

    def plan(self, commit: str | None) -> Distillation:
        ask = partial(self.asker.ask, model.INSTRUCTIONS, most_bytes=model.LONGEST_ANSWER) if self.asker else None
        snapshot = Snapshot(self.checkout, commit)
        with cache.at(self.checkout, commit, self.mode.progress) as db:
            return make(snapshot, db, clock.now().date(), ask=ask, whole_days=self.mode.unattended)

    def commit(self, parent: str | None, plan: Distillation) -> str:
        blobs = Blobs()
        files: dict[str, history.Entry | None] = {path: blobs.add(data) for path, data in plan.files.items()}
        return str(history.write(self.checkout, parent, [Commit(self.here.author, _message(plan), files)], blobs))

    def sync(self) -> list[str]:
        """Syncs, and returns a warning for each hand edit that was parked, since it is gone from the checkout."""
        result = runner.run(self.checkout, [self.here], self.mode).result
        if result.error:
            raise OxError(f"Distillation waits for a sync that works. {result.error.message}", result.error.hint)
        if result.aborted:
            raise NeedsPerson("Distillation waits, since a conflict stops the sync.", "See `ox conflicts list`.")
        return _parked_warnings(result)


def _parked_warnings(result: engine.Result) -> list[str]:
    return [
        f"Your edit to {each.path} clashes with a teammate's and waits for you: see `ox conflicts list`."
        for each in result.conflicts
    ]


def _message(plan: Distillation) -> str:
    return "\n\n".join((f"distill: {wording.count(plan.observations, 'observation')}", *plan.warnings[:20])) + "\n"


def preview(here: Workspace) -> tuple[Distillation, Snapshot]:
    """Plans a distillation of the checkout as it is, with no network and only a model's cached answers."""
    checkout = here.checkout("team")
    snapshot = Snapshot.of(checkout)
    job = _Job(here, checkout, Mode(), cached.configured("distill.model", here.key, calls=0))
    plan = job.plan(snapshot.commit) if snapshot.commit else Distillation()
    return plan, snapshot


def run(here: Workspace, mode: Mode, *, synced: bool = False) -> Distillation:
    checkout = here.checkout("team")
    job = _Job(here, checkout, mode, cached.configured("distill.model", here.key, CALLS_PER_RUN))
    if not (checkout.exists or checkout.remote):
        return Distillation()
    warnings = [] if synced else job.sync()
    with locks.held(checkout.own / "distill.lock", 0 if mode.unattended else 600):
        if not checkout.remote:
            return _save_locally(job)
        plan = _publish(job, mode.network(here.key))
    if plan.files:
        # It is on the remote, so a failure now only delays this machine's copy.
        warnings += _parked_warnings(runner.run(checkout, [here], mode).result)
    return replace(plan, warnings=warnings + plan.warnings)


def _save_locally(job: _Job) -> Distillation:
    snapshot = Snapshot.of(job.checkout)
    plan = job.plan(snapshot.commit)
    if plan.files:
        writes = [Write(path, data, replaces=snapshot.read(path)) for path, data in plan.files.items()]
        store.save(job.checkout, writes, _message(plan), job.here.author)
        refresh.catch_up(job.checkout, SOURCES)
    return plan


def _publish(job: _Job, network: Network) -> Distillation:
    checkout = job.checkout
    tip = checkout.resolve(BASE_REF)
    plan = job.plan(tip)
    for _ in engine.push_attempts():
        if not plan.files:
            return plan
        with locks.held(checkout.own / "sync.lock", engine.Options.wait):
            commit = job.commit(tip, plan)
            demands = outgoing.Demands(runner.commit_prefix(job.here), settings.flag("commit.sign", job.here.key))
            commit = outgoing.prepare(checkout, commit, tip, demands).tip
            try:
                transport.push(checkout, network, commit, tip, held=False)
                return plan
            except transport.PushRejected as error:
                before = tip
                tip = transport.fetch(checkout, network)
                if tip == before and not error.race:
                    raise
        # After a rewrite, the plan may quote what was purged.
        rewritten = history.fork_point(checkout, tip, [before]) != before
        if rewritten or history.difference(checkout, before, tip, *_INPUTS):
            plan = job.plan(tip)
    raise OxError("The remote kept moving, so the distillation was not pushed.", "Nothing is lost. Try again.")


def set_timer(here: Workspace, on: bool) -> None:
    checkout = here.open("team")
    old = Snapshot.of(checkout).read(policy.PATH)
    write = Write(policy.PATH, policy.with_timer(old, on), replaces=old)
    store.save(checkout, [write], f"distill: timer {'on' if on else 'off'}\n", here.author)
