"""Recall for a person who is only looking: nothing counts as a use, and nothing as shown."""

from dataclasses import dataclass

from core.search.ranking import Hit
from core.search.searcher import Searcher
from core.workspace.scope import View
from recall import on_prompt
from recall.record_types import SOURCES
from teamctx.memories import freshness


@dataclass(frozen=True)
class Reply:
    asked: str | None  # what was searched for; None when the prompt is no question
    hits: list[Hit]
    said: str


def prompt(view: View, typed: str) -> Reply:
    """What the prompt hook would say in a session that has been shown nothing yet."""
    if not view.settings["memory.enabled"]:
        return Reply(None, [], "")
    asked = on_prompt.question(typed)
    Searcher(view, SOURCES).close()  # catches up, so that the one below can search in a hurry, as the hook does
    with Searcher(view, SOURCES, most=0) as searcher:
        murmurs = on_prompt.rank_murmurs(on_prompt.fresh_murmurs(searcher, ()), typed, (), prompt=True)
        notes = on_prompt.find_notes(searcher, asked, set(map(on_prompt.name, murmurs))) if asked else []
    freshness.count_and_check(view, notes, counted=False)
    said = on_prompt.render_context(view.key, notes, murmurs)
    return Reply(asked, notes + murmurs, said)
