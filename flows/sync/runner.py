"""Syncs one repository, with the steps before and after the engine's. A failure is reported, never raised."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from core import log, settings, wording
from core.errors import OxError
from core.locks import Busy
from core.repo import blockers, hand_edits, swap, transport
from core.repo.blockers import UnfinishedWork
from core.repo.checkout import Checkout
from core.repo.git import Network
from core.repo.snapshot import Snapshot
from core.search import refresh
from core.workspace import cache, house_rules, team_settings
from core.workspace.workspace import KINDS, Workspace
from flows.sync import adopt_local, branch_facts, health, llm_tier, moved, state
from flows.sync.rules import RULES
from merge import engine
from recall.record_types import SOURCES

_PROMPT_TIMEOUT = 180  # seconds; long enough to find and type a password
_PAST = {
    "carry over": "carried over",
    "pull": "pulled",
    "push": "pushed",
    "merge": "merged",
    "park": "parked",
    "reopen": "reopened",
}


@dataclass(frozen=True)
class Mode:
    unattended: bool = False
    terminal: bool = False
    no_park: bool = False
    progress: Callable[[str], None] = lambda _text: None
    dry_run: bool = False

    def network(self, project: str | None) -> Network:
        prompts = self.terminal and not self.unattended
        timeout = settings.number("sync.timeout_seconds", project)
        if prompts:
            timeout = max(timeout, _PROMPT_TIMEOUT)
        return Network(timeout, prompts, self.unattended, self.progress)


@dataclass(frozen=True)
class Report:
    checkout: Checkout
    result: engine.Result = field(default_factory=engine.Result)
    carried: int = 0
    warnings: list[str] = field(default_factory=list)
    dry_run: bool = False

    @property
    def outcome(self) -> str:
        if self.result.error:
            return "failed"
        if self.result.aborted:
            return "aborted"
        if self.result.conflicts:
            return "parked"
        if not self.checkout.remote:
            return "local"
        return "synced" if self.result.pulled or self.result.pushed else "unchanged"

    @property
    def summary(self) -> str:
        if self.result.aborted:
            return "would abort on a conflict" if self.dry_run else "aborted; nothing was changed or pushed"
        if self.result.skipped and not self.result.error:
            return "another sync is running"
        parts = [f"would {verb} {what}" if self.dry_run else f"{_PAST[verb]} {what}" for verb, what in self._steps()]
        if self.result.error:
            parts.append("failed")
        return ", ".join(parts) or ("up to date" if self.checkout.remote else "kept on this machine")

    def _steps(self) -> Iterator[tuple[str, str]]:
        """Yields what the sync did, each as a verb and its object."""
        result = self.result
        if self.carried:
            yield "carry over", wording.count(self.carried, "record")
        if result.pulled:
            yield "pull", wording.count(result.pulled, "commit")
        if result.pushed:
            yield "push", wording.count(result.pushed, "commit")
        for tier in dict.fromkeys(each.tier for each in result.resolved):
            paths = [each.path for each in result.resolved if each.tier == tier]
            yield "merge", f"{wording.some(paths, 2)} ({tier})"
        reopened = sum(bool(each.resolutions) for each in result.conflicts)
        if len(result.conflicts) > reopened:
            yield "park", wording.count(len(result.conflicts) - reopened, "conflict")
        if reopened:
            yield "reopen", wording.count(reopened, "conflict")


def run(checkout: Checkout, users: list[Workspace], mode: Mode) -> Report:
    """`users` are the projects that the checkout serves. The first one's settings apply."""
    try:
        with house_rules.of_projects(users):
            report = _run(checkout, users, mode)
    except Exception as error:
        report = Report(checkout, engine.Result(error=_as_ox_error(error)))
    if mode.dry_run:
        return report
    result = report.result
    # `ox status` sees an abort and a person's rebase for itself, and so stops warning as soon as they are over.
    if checkout.exists and not (result.skipped or result.aborted or isinstance(result.error, UnfinishedWork)):
        failure = result.error
        is_refusal = isinstance(failure, transport.PushRejected) and not failure.race
        state.record(checkout, str(failure) if failure else None, is_outage(failure), result.held, refused=is_refusal)
    if mode.unattended and checkout.exists:
        reason = f": {result.error}" if result.error else ""
        log.append("sync", [f"{checkout.kind} {checkout.remote or checkout.path}: {report.summary}{reason}"])
    return report


def commit_prefix(here: Workspace) -> str:
    return str(team_settings.read(here, "commit.prefix").value)


def is_outage(error: Exception | None) -> bool:
    """Whether the remote could not be reached, as opposed to refusing a push."""
    return isinstance(error, transport.RemoteFailed) and not isinstance(error, transport.PushRejected)


def prepare_hooks(projects: Iterable[Workspace]) -> None:
    """Refreshes each project's cached view, which a hook has no time to work out."""
    for root in {project.root for project in projects}:
        if root.is_dir():
            cache.prepare(str(root))


def _run(checkout: Checkout, users: list[Workspace], mode: Mode) -> Report:
    here = users[0]
    last = state.read(checkout)
    if mode.unattended and last.seconds_to_wait:
        minutes = wording.count(int(last.seconds_to_wait // 60) + 1, "minute")
        waiting = OxError(f"Backing off for {minutes}: {last.error}", "A plain `ox sync` tries at once.")
        return Report(checkout, engine.Result(error=waiting, skipped=True))
    options = engine.Options(
        network=mode.network(here.key),
        park=not mode.no_park and settings.flag("sync.park", here.key),
        sign=settings.flag("commit.sign", here.key),
        model=llm_tier.tier(mode.unattended, mode.dry_run),
        wait=0 if mode.unattended else engine.Options.wait,
        find_malformed=_find_malformed,
        prefix=partial(commit_prefix, here) if checkout.kind in KINDS else str,
    )
    if mode.dry_run:
        return _preview(checkout, users, options)
    carried = sum(adopt_local.carry_over(each, checkout.kind) for each in users)
    if not (checkout.exists or checkout.remote):
        return Report(checkout)
    here.open(checkout.kind)
    if here.from_environment:
        blockers.remove_stale(checkout, blockers.lock_files(checkout))
        checkout.adopt(here.git)  # a token in the URL changes from job to job
    checkout.refuse_unsupported()
    for each in users if checkout.kind != "ledger" else ():
        branch_facts.release_merged(each, checkout)
    result = _sync_and_mend(checkout, here, options)
    checkout.note_base()
    if not result.skipped:
        refresh.catch_up(checkout, SOURCES, mode.progress)
    if result.skipped and mode.unattended:
        result.error = None
    problems = [] if result.error else [*health.rescues(checkout), *health.deleted(checkout), *health.blocked(checkout)]
    problems += health.unsalvaged(checkout)
    if result.resolved or result.conflicts:
        problems += health.manifest_faults(checkout)
    warnings = [problem.message for problem in problems]
    warnings += filter(None, (moved.message(each, checkout.kind) for each in users))
    model_fault = llm_tier.fault(mode.unattended) if checkout.kind == "ledger" else None
    if model_fault:
        warnings.append(model_fault)
    return Report(checkout, result, carried, warnings)


def _find_malformed(snapshot: Snapshot) -> Iterator[str]:
    from flows.sync import malformed  # it loads every record type, and few syncs need it

    return malformed.find(snapshot)


def _sync_and_mend(checkout: Checkout, here: Workspace, options: engine.Options) -> engine.Result:
    """Syncs. After a failure, and only then, it looks for damage, repairs it and syncs again."""
    rules = RULES[checkout.kind]
    try:
        first = engine.sync(checkout, rules, options)
    except Exception as error:  # libgit2 meets damage with errors of many types
        first = engine.Result(error=_as_ox_error(error))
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
    again.resolved = first.resolved + again.resolved
    again.conflicts = first.conflicts + again.conflicts
    again.restored = first.restored + again.restored
    return again


def _as_ox_error(error: Exception) -> OxError:
    return error if isinstance(error, OxError) else OxError(f"{error!r}.", "Run `ox doctor`.")


def _preview(checkout: Checkout, users: list[Workspace], options: engine.Options) -> Report:
    from core.repo import create

    rules = RULES[checkout.kind]
    transfers = [found for each in users for found in adopt_local.waiting(each, checkout.kind, commit=False)]
    carried = sum(transfer.records for transfer in transfers)
    settled = checkout.exists and not swap.interrupted(checkout)
    edits = hand_edits.find(checkout, rules.is_record, locked=False) if settled else hand_edits.Edits()
    with create.scratch(checkout, users[0].git) as copy:
        if users[0].from_environment:
            copy.adopt(users[0].git)
        result = engine.preview(copy, edits, rules, options)
    if result.error:
        result.error.message = result.error.message.replace(str(copy.path), str(checkout.path))
    return Report(checkout, result, carried, dry_run=True)
