"""Recall for a person who is only looking: nothing counts as a use, and nothing as shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from core.search import recency
from core.search.ranking import Hit
from core.search.searcher import Searcher
from core.workspace.scope import View
from recall import notes, project_docs
from recall.murmurs import fresh_murmurs, rank_murmurs
from recall.notes import Chooser, Moment, Verdict
from recall.record_types import SOURCES
from recall.render import render_context
from recall.session import Session, name
from teamctx.memories import freshness


@dataclass(frozen=True)
class Reply:
    asked: str | None  # the prompt; None when nothing was searched
    hits: list[Hit]
    said: str
    verdicts: list[tuple[str, Verdict]] = field(default_factory=list)  # each with its kind of moment
    switched_off: list[str] = field(default_factory=list)  # the settings that keep the hook from looking


def prompt(view: View, typed: str) -> Reply:
    """What the prompt hook would say in a session that has been shown nothing yet."""
    return explain(view, Moment(prompt=typed), Session())


def explain(view: View, moment: Moment, session: Session, loads: Sequence[str] = ()) -> Reply:
    """What a hook would say, and why. A prompt that comes with files or a failure only ranks the files' notes."""
    asked = {notes.PROMPT: moment.prompt, notes.FILE: moment.files, notes.FAILURE: moment.failure}
    needed = ["memory.enabled", *(f"recall.on_{kind}" for kind, given in asked.items() if given)]
    switched_off = [setting for setting in needed if not view.settings[setting]]
    if "memory.enabled" in switched_off:
        return Reply(None, [], "", switched_off=switched_off)
    Searcher(view, SOURCES).close()  # catches up, so that the one below can search in a hurry, as the hook does
    project_docs.catch_up(view, hurry=False)
    with Searcher(view, SOURCES, most=0) as searcher:
        project_docs.add_to(searcher)
        chooser = Chooser(searcher, session, explain=True, loads=loads)
        if moment.prompt and (moment.files or moment.failure):
            chooser.for_prompt(moment.prompt)
            session.prompts.append(" ".join(chooser.topic))
            moment = Moment(files=moment.files, command=moment.command, failure=moment.failure)
        fresh = fresh_murmurs(searcher, session.shown)
        murmurs = rank_murmurs(fresh, moment.prompt or moment.failure, moment.files, moment.prompt is not None)
        session.shown.update(map(name, murmurs))
        verdicts = list(chooser.judge(moment))
    for kind, verdict in verdicts:
        if verdict.offered and notes.over_budget(session, kind, view.settings):
            verdict.refuse("the session has used up recall.session_bytes")
    hits = [verdict.hit for _, verdict in verdicts if verdict.offered]
    freshness.count_and_check(view, hits, counted=False)
    recency.mark([hit.document for hit in hits])
    said = render_context(view.key, hits, murmurs)
    for _, verdict in verdicts:
        if verdict.offered and verdict.hit not in hits:
            verdict.refuse("the answer was full")
    return Reply(moment.prompt, hits + murmurs, said, verdicts, switched_off)
