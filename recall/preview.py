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
    Searcher(view, SOURCES).close()  # catches up, so that the one below may search in the hook's hurried way
    with Searcher(view, SOURCES, most=0) as library:
        heard = on_prompt.pressing(on_prompt.fresh_murmurs(library, ()), typed, (), prompt=True)
        hits = on_prompt.answers(library, asked, set(map(on_prompt.name, heard))) if asked else []
    freshness.count_and_check(view, hits, counted=False)
    said = on_prompt.spoken(view.key, hits, heard)
    return Reply(asked, hits + heard, said)
