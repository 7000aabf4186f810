"""What the prompt and after-tool hooks say. It opens no socket, starts no model, and gives up at a deadline."""

import os
from collections.abc import Sequence

from core.search.ranking import Hit
from core.search.searcher import Searcher
from core.workspace import background, cache
from core.workspace.scope import View
from recall import deadline, project_docs
from recall.murmurs import fresh_murmurs, rank_murmurs
from recall.notes import Chooser, Moment, over_budget
from recall.session import Session, name

SECONDS = 0.1
_SECONDS_FOR_DOCS = 0.4  # more, once after each commit or change of branch
_MOST_INDEXED = 50  # records that a hook indexes itself


def on_prompt(
    folder: str, session: str, prompt: str, entered: float, *, subagent: str = "", loads: Sequence[str] = ()
) -> str:
    """`entered` is when the hook began, by `time.monotonic`. `loads` are the rules files that the agent reads."""
    return _Run(folder, Session(session, subagent), Moment(prompt=prompt), prompt, loads).answer(entered)


def on_tool(
    folder: str,
    session: str,
    activity: str,
    files: Sequence[str],
    entered: float,
    *,
    subagent: str = "",
    command: str = "",
    failure: str = "",
    loads: Sequence[str] = (),
) -> str:
    """`activity` is the tool's input and output as text, and `files` are those that it touched.

    `failure` is the output of a `command` that failed.
    """
    moment = Moment(files=[os.path.join(folder, each) for each in files], command=command, failure=failure)
    return _Run(folder, Session(session, subagent), moment, activity, loads).answer(entered)


class _Run:
    """Filled in as the work goes, so that the deadline takes only what was not ready."""

    def __init__(self, folder: str, session: Session, moment: Moment, activity: str, loads: Sequence[str]) -> None:
        self.loads = loads
        self.folder = folder
        self.session = session
        self.moment = moment
        self.activity = activity
        self.searcher: Searcher | None = None
        self.notes: dict[Hit, str] = {}  # each with the kind of moment that brought it up
        self.murmurs: list[Hit] = []
        self.own_murmurs: list[Hit] = []  # those that this session sent
        self.topic: list[str] = []
        self.is_complete = False
        self.is_behind = False

    def answer(self, entered: float) -> str:
        limit = deadline.within(SECONDS, entered, self._find)
        if self.searcher:
            self.searcher.close()  # it may flush to disk, which is no reason to drop the answer
        self._account(limit)
        if not (self.searcher and (self.notes or self.murmurs or self.own_murmurs or self.topic)):
            return ""
        return self._say_once(self.searcher)

    def _find(self) -> None:
        view = cache.of_folder(self.folder)
        if not view.settings["memory.enabled"]:
            self.is_complete = True
            return
        self.searcher = _open(view)
        project_docs.add_to(self.searcher, lambda: deadline.extend(_SECONDS_FOR_DOCS))
        moment = self.moment.within(view.root)
        if self.session.id:
            fresh = fresh_murmurs(self.searcher, self.session.shown)
            self.own_murmurs = [hit for hit in fresh if self._is_own(hit)]
            others = [hit for hit in fresh if hit not in self.own_murmurs]
            self.murmurs = rank_murmurs(others, self.activity[:20_000], moment.files, moment.prompt is not None)
            self.session.shown.update(map(name, [*self.murmurs, *self.own_murmurs]))
        chooser = Chooser(self.searcher, self.session, loads=self.loads)
        for kind, verdict in chooser.judge(moment):
            if verdict.offered:
                self.notes[verdict.hit] = kind
        self.topic = chooser.topic
        self.is_behind = self.searcher.behind or any(index.holds.behind for index in self.searcher.indexes)
        self.is_complete = True
        if self.notes:
            _check_citations(self.searcher, list(self.notes))

    def _is_own(self, murmur: Hit) -> bool:
        """An agent that has just sent one has its id in the tool's output. Any text might hold a short id."""
        is_named = len(murmur.document.id) > 20 and murmur.document.id in self.activity
        return is_named or self.session.wrote(murmur.document)

    def _account(self, limit: str) -> None:
        """Counts the run, and logs why it could not look at everything."""
        reason = ""
        if not self.is_complete:
            reason = f"gave up after {limit}"
        elif self.is_behind:
            reason = "missed the newest records, since the index is behind"
        if reason:
            background.index_soon(self.folder)
        hook = "tool" if self.moment.prompt is None else "prompt"
        deadline.count_run(reason and f"The {hook} hook {reason}, in {self.folder}.")

    def _say_once(self, searcher: Searcher) -> str:
        from core.search import recency
        from recall import render

        view = searcher.view
        session = self.session
        with session.locked() as update:
            new = {hit: kind for hit, kind in self.notes.items() if name(hit) not in session.shown}
            refused = {kind for kind in new.values() if over_budget(session, kind, view.settings)}
            notes = [hit for hit, kind in new.items() if kind not in refused]
            murmurs = [hit for hit in self.murmurs if name(hit) not in session.shown]
            recency.mark([hit.document for hit in notes])
            text = render.render_context(view.key, notes, murmurs)
            update.shown([name(hit) for hit in (*notes, *murmurs, *self.own_murmurs)])
            if notes:
                kind = new[notes[0]]
                update.spent(kind, len(render.render_notes(view.key, notes).encode()))
            if refused and "budget" not in session.shown:
                update.shown(["budget"])
                text = f"{text}\n{render.BUDGET_SPENT}".lstrip("\n")
            if self.topic:
                update.prompted(self.topic)
        return text


def _open(view: View) -> Searcher:
    """The record types take a twentieth of a hook's time to load, so they wait until an index lacks something."""
    searcher = Searcher(view, (), most=_MOST_INDEXED)
    # Observations have no look-up of their own, so they are only ever indexed along with all the other types.
    if all(index.heads().get("observations") == index.repo.head() for index in searcher.indexes):
        return searcher
    from recall.record_types import SOURCES

    searcher.close()
    return Searcher(view, SOURCES, most=_MOST_INDEXED)


def _check_citations(searcher: Searcher, notes: Sequence[Hit]) -> None:
    """It comes last, since it may use up the time. A note then says that it was not checked."""
    from teamctx.memories import freshness

    cited = {hit.document: hit.document.note for hit in notes if "citations" in hit.document.details}
    for memory, note in cited.items():
        memory.note = f"{note}; cited code not checked".lstrip("; ")
    freshness.count_use(notes)
    if cited:
        code = freshness.code_of(searcher.view)
        for memory, note in cited.items():
            memory.note = freshness.with_doubts(note, freshness.doubts(code, memory))
