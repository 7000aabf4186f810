"""One run: gather what the sources have, ask a model within the day's allowance, and store what is new."""

import math
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, chdir, nullcontext
from dataclasses import dataclass, field, replace

from core import clock, settings
from core.errors import BadInput
from core.models import runner
from core.models.runner import Model
from core.workspace.workspace import Workspace
from flows.suggestions import allowance, clean_up, from_docs, from_sessions, repeats, replies, review, storage
from flows.suggestions.allowance import Progress
from flows.suggestions.request import Request, Survey
from flows.suggestions.suggestion import Suggestion
from teamctx.memories.editor import Editor

WEEKLY = ("docs", clean_up.SOURCE)
TURN_ON = "To turn them on: `ox config set suggestions.enabled true --project`."
_FIX_A_MODEL = "Choose one with `ox config set suggestions.model claude`."
_SPENT = f"Today's {allowance.CALLS_PER_DAY} model calls are used up. It waits until tomorrow (UTC)."


@dataclass(frozen=True)
class Options:
    sources: Collection[str]  # session, docs, clean-up
    ask: bool = True  # whether a model may be asked
    dry_run: bool = False
    unattended: bool = False
    progress: Callable[[str], None] = lambda _: None
    until: float = math.inf  # by `time.monotonic`; no call starts later


@dataclass(frozen=True)
class Report:
    skipped: list[tuple[str, str]]  # what, and why
    failed: list[tuple[str, str]] = field(default_factory=list)
    suggested: list[Suggestion] = field(default_factory=list)  # a saved one has the state `approved`
    sent: list[tuple[Request, Model]] = field(default_factory=list)  # in a dry run, what would be


def run(here: Workspace, options: Options) -> Report:
    # Approvals take another lock, so that nobody waits for a model.
    with nullcontext() if options.dry_run else storage.locked(storage.folder(here), "run", 0):
        return _Run(here, options).all()


class _Run:
    def __init__(self, here: Workspace, options: Options) -> None:
        self.here = here
        self.options = options
        self.progress = Progress.of(here)
        self.survey = Survey(here, self.progress)
        self.report = Report(self.survey.skipped)
        self.earlier = repeats.Earlier(self.survey)
        self.broken: set[str] = set()  # programs that have failed in this run
        self.unfinished: set[str] = set()  # sources to try again before their week is up

    def all(self) -> Report:
        options, progress = self.options, self.progress
        if not options.dry_run:
            storage.note_place(self.here)
            storage.sweep(self.here)
        if clean_up.SOURCE in options.sources:
            for each in clean_up.findings(self.survey, self.earlier):
                self._store(each)
        # One that fails every time goes last, or it would hold up the others for good.
        for request in sorted(self._requests(), key=lambda each: progress.failed.get(each.origin, "")):
            if reason := self._send(request):
                self.report.skipped.append((f"{request.source}, {request.origin}", reason))
        if not options.dry_run:
            for source in (each for each in WEEKLY if options.ask and each in options.sources):
                progress.put_off(source, finished=source not in self.unfinished)
            progress.save(self.here)
        return self.report

    def _requests(self) -> Iterator[Request]:
        sources: dict[str, Callable[[Survey], Iterator[Request]]] = {
            "session": from_sessions.requests,
            "docs": from_docs.requests,
            clean_up.SOURCE: lambda survey: clean_up.requests(survey, self.earlier.busy),
        }
        for source, requests in sources.items():
            if self.options.ask and source in self.options.sources:
                yield from requests(self.survey)

    def _in_project(self) -> AbstractContextManager[object]:
        """The runner distrusts the working folder's programs, and the timer starts elsewhere."""
        return chdir(self.here.root) if self.here.root.is_dir() else nullcontext()

    def _model(self, request: Request) -> Model:
        key = self.here.key
        if fixed := settings.text("suggestions.model", key).strip():
            chosen = runner.choose(fixed, "The setting suggestions.model")
            return replace(chosen, model=settings.text("suggestions.model_id", key).strip() or None)
        if request.source == "session":
            if request.agent not in runner.RECIPES:
                raise BadInput(f"ox cannot run {request.agent or 'its agent'} with its tools off.", _FIX_A_MODEL)
            return runner.choose(request.agent, "The session's agent")
        used = map(from_sessions.agent_of, from_sessions.mine(self.survey))
        if agent := next((each for each in used if each in runner.RECIPES), None):
            return runner.choose(agent, "Your last session's agent")
        raise BadInput("No model is chosen, and no recorded session of yours names one.", _FIX_A_MODEL)

    def _send(self, request: Request) -> str | None:
        """Returns why it was not sent, if it was not."""
        options, progress = self.options, self.progress
        if request.digest in progress.answered:
            progress.read.update(request.read)
            return "A model has answered this very input before."
        self.unfinished.add(request.source)
        try:
            with self._in_project():
                model = self._model(request)
        except BadInput as error:
            return str(error)
        if time.monotonic() > options.until:
            return "The next sync must not wait for it, so it waits for a later run."
        if model.program in self.broken or (options.unattended and progress.is_paused(model.program)):
            return f"{model.name} has just failed, so this waits for a later run."
        may_call = len(self.report.sent) < allowance.calls_left() if options.dry_run else allowance.take_call()
        if not may_call:
            return _SPENT
        self.report.sent.append((request, model))
        if not options.dry_run:
            options.progress(f"asking {model.name} about {request.origin}")
            self._ask(request, model)
            progress.save(self.here)
        return None

    def _ask(self, request: Request, model: Model) -> None:
        progress = self.progress
        what = f"{request.source}, {request.origin}"
        seconds = settings.number("model.timeout_seconds", self.here.key)
        try:
            with self._in_project():
                answer = runner.ask(
                    model, request.instructions, request.data, seconds=seconds, most_bytes=replies.LARGEST
                )
            found = replies.read(answer, request, Editor(self.here, model.name, limited=True))
        except (BadInput, runner.Unusable) as error:
            self.report.failed.append((what, f"The reply was refused, and is not asked for again. {error.message}"))
            found = []
        except runner.ModelFailed as error:
            self.report.failed.append((what, f"{error.message} It will be tried again."))
            self.broken.add(model.program)
            progress.failed[request.origin] = clock.stamp()
            progress.pause(model.program)
            return
        for each in found:
            self._store(each)
        self.unfinished.discard(request.source)
        progress.resume(model.program)
        progress.failed.pop(request.origin, None)
        progress.read.update(request.read)
        progress.answered[request.digest] = clock.stamp()

    def _store(self, one: Suggestion) -> None:
        if self.earlier.has(one):
            return
        self.earlier.add(one)
        if not self.options.dry_run:
            with storage.locked(storage.folder(self.here)):
                storage.put(self.here, one)
                stale = self.earlier.outdated.get(one.targets)
                if stale and stale.action == one.action:
                    storage.drop(self.here, stale.id)
            # Only additions: a planted instruction must not rewrite or retire what people wrote, unseen.
            if one.action == "add" and not settings.flag("suggestions.review", self.here.key):
                review.approve(self.here, one.id, reviewed=False)
                one = replace(one, state="approved")
        self.report.suggested.append(one)
