"""A sync of each repository, with what comes before and after it. One failure does not stop the others."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from core import log, settings, wording
from core.errors import OxError
from core.locks import Busy
from core.repo import blockers, hand_edits, swap, transport
from core.repo.blockers import UnfinishedWork
from core.repo.checkout import Checkout
from core.repo.git import Network
from core.search import refresh
from core.workspace.workspace import Workspace
from flows.sync import adopt_local, health, llm_tier
from flows.sync import rules as kinds
from flows.sync import state as sync_state
from merge import engine

_SILENCE_AT_A_TERMINAL = 180  # long enough to find and type a password


@dataclass(frozen=True)
class Mode:
    unattended: bool = False
    terminal: bool = False
    no_park: bool = False
    progress: Callable[[str], None] = lambda _text: None
    dry_run: bool = False

    def network(self, project: str | None) -> Network:
        prompts = self.terminal and not self.unattended
        silence = max(settings.number("sync.timeout_seconds", project), _SILENCE_AT_A_TERMINAL * prompts)
        return Network(silence, prompts, self.unattended, self.progress)


@dataclass(frozen=True)
class Report:
    checkout: Checkout
    result: engine.Result = field(default_factory=engine.Result)
    carried: int = 0
    warnings: list[str] = field(default_factory=list)
    dry_run: bool = False

    @property
    def outcome(self) -> str:
        result = self.result
        cases = (
            ("failed", result.error),
            ("aborted", result.aborted),
            ("parked", result.conflicts),
            ("local", not self.checkout.remote),
            ("synced", result.pulled or result.pushed),
        )
        return next((name for name, holds in cases if holds), "unchanged")

    @property
    def summary(self) -> str:
        result = self.result

        def did(past: str, plain: str, what: str) -> str:
            return f"would {plain} {what}" if self.dry_run else f"{past} {what}"

        if result.aborted:
            return "would abort on a conflict" if self.dry_run else "aborted; nothing was changed or pushed"
        parts = [did("carried", "carry", f"over {wording.count(self.carried, 'record')}")] if self.carried else []
        for past, plain, number in (("pulled", "pull", result.pulled), ("pushed", "push", result.pushed)):
            parts += [did(past, plain, wording.count(number, "commit"))] if number else []
        for tier in dict.fromkeys(each.tier for each in result.resolved):
            paths = [each.path for each in result.resolved if each.tier == tier]
            parts.append(did("merged", "merge", f"{wording.some(paths, 2)} ({tier})"))
        parts += [did("parked", "park", wording.count(len(result.conflicts), "conflict"))] if result.conflicts else []
        parts += ["failed"] if result.error else []
        if result.skipped and not result.error:
            return "another sync is running"
        return ", ".join(parts) or ("up to date" if self.checkout.remote else "kept on this machine")


def run(checkout: Checkout, users: list[Workspace], mode: Mode) -> Report:
    """`users` are the projects that the checkout serves. The first one's settings apply."""
    try:
        report = _run(checkout, users, mode)
    except Exception as error:
        report = Report(checkout, engine.Result(error=_known(error)))
    if mode.dry_run:
        return report
    result = report.result
    # `ox status` sees an abort and a person's rebase for itself, and so stops warning as soon as they are over.
    if checkout.exists and not (result.skipped or result.aborted or isinstance(result.error, UnfinishedWork)):
        failure = result.error
        down = isinstance(failure, transport.RemoteFailed) and not isinstance(failure, transport.PushRejected)
        sync_state.record(checkout, str(failure) if failure else None, remote_down=down)
    if mode.unattended and checkout.exists:
        name = f"{checkout.kind} {checkout.remote or checkout.path}"
        log.append("sync", [f"{name}: {report.summary}" + (f": {result.error}" if result.error else "")])
    return report


def _run(checkout: Checkout, users: list[Workspace], mode: Mode) -> Report:
    here, state = users[0], sync_state.read(checkout)
    if mode.unattended and state.seconds_to_wait:
        minutes = wording.count(int(state.seconds_to_wait // 60) + 1, "minute")
        waiting = OxError(f"Backing off for {minutes}: {state.error}", "A plain `ox sync` tries at once.")
        return Report(checkout, engine.Result(error=waiting, skipped=True))
    options = engine.Options(
        network=mode.network(here.key),
        park=not mode.no_park and settings.flag("sync.park", here.key),
        sign=settings.flag("commit.sign", here.key),
        model=llm_tier.tier(mode.unattended, mode.dry_run),
        wait=0 if mode.unattended else engine.Options.wait,
    )
    if mode.dry_run:
        return _preview(checkout, users, options)
    carried = sum(adopt_local.over(each, checkout.kind) for each in users)
    if not (checkout.exists or checkout.remote):
        return Report(checkout)
    here.open(checkout.kind)
    if here.from_environment:
        blockers.remove_stale(checkout, blockers.lock_files(checkout))
        checkout.adopt(here.git)  # a token in the URL changes from job to job
    checkout.refuse_unsupported()
    result = _sync_and_mend(checkout, here, options)
    checkout.note_base()
    if not result.skipped:
        refresh.now(checkout, mode.progress)
    if result.skipped and mode.unattended:
        result.error = None
    warnings = [] if result.error else [problem.message for problem in health.rescues(checkout)]
    warnings += [problem.message for problem in health.unsalvaged(checkout)]
    if result.resolved or result.conflicts:
        warnings += [problem.message for problem in health.manifest_faults(checkout)]
    if checkout.kind == "ledger" and (fault := llm_tier.fault(mode.unattended)):
        warnings.append(fault)
    return Report(checkout, result, carried, warnings)


def _sync_and_mend(checkout: Checkout, here: Workspace, options: engine.Options) -> engine.Result:
    """Only a failure is reason to look for damage, so a healthy checkout pays nothing for it."""
    rules = kinds.RULES[checkout.kind]
    try:
        first = engine.sync(checkout, rules, options)
    except Exception as error:  # libgit2 meets damage with errors of many types
        first = engine.Result(error=_known(error))
    if not first.error or isinstance(first.error, Busy):
        return first
    from flows.sync import repair

    try:
        if not repair.mend(checkout, here.git, options.network):
            return first
    except (OxError, OSError):
        return first
    again = engine.sync(replace(checkout), rules, options)  # a copy, as libgit2 remembers what it has read
    again.pulled += first.pulled
    again.resolved[:0], again.conflicts[:0], again.restored[:0] = first.resolved, first.conflicts, first.restored
    return again


def _known(error: Exception) -> OxError:
    return error if isinstance(error, OxError) else OxError(f"{error!r}.", "Run `ox doctor`.")


def _preview(checkout: Checkout, users: list[Workspace], options: engine.Options) -> Report:
    from core.repo import create

    rules = kinds.RULES[checkout.kind]
    carried = sum(load.records for each in users for load in adopt_local.waiting(each, checkout.kind, commit=False))
    settled = checkout.exists and not swap.interrupted(checkout)
    edits = hand_edits.find(checkout, rules.is_record, locked=False) if settled else hand_edits.Edits()
    with create.scratch(checkout, users[0].git) as copy:
        if users[0].from_environment:
            copy.adopt(users[0].git)
        result = engine.preview(copy, edits, rules, options)
    if error := result.error:
        error.message = error.message.replace(str(copy.path), str(checkout.path))
    return Report(checkout, result, carried, dry_run=True)
