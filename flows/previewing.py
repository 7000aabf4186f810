"""Recall for a person who is only looking: nothing counts as a use, and nothing as shown."""

from dataclasses import dataclass

from flows import querying
from recall import findings, prompts, ranking, showing
from recall.index import Filters
from recall.ranking import Hit
from recall.search import Library
from recall.view import View


@dataclass(frozen=True)
class Reply:
    asked: str | None  # what was searched for; None when the prompt is no question
    hits: list[Hit]
    said: str


def prompt(view: View, typed: str) -> Reply:
    """What the prompt hook would say in a session that has been shown nothing yet."""
    if not view.settings["memory.enabled"]:
        return Reply(None, [], "")
    asked = prompts.question(typed)
    Library(view).close()  # catches up, so that the one below may search in the hook's hurried way
    with Library(view, most=0) as library:
        heard = prompts.pressing(prompts.fresh_murmurs(library, ()), typed, (), prompt=True)
        hits = prompts.answers(library, asked, set(map(prompts.name, heard))) if asked else []
    findings.mark_doubts(findings.code_of(view), (hit.document for hit in hits))
    while len((said := prompts.spoken(view.key, hits, heard)).encode()) > showing.MOST_BYTES:
        (heard or hits).pop()
    return Reply(asked, hits + heard, said)


def search(view: View, text: str, wanted: Filters, limit: int) -> list[Hit]:
    """In the order of `ox query`."""
    limit = min(limit, querying.MOST_RESULTS)
    with Library(view) as library:
        hits = ranking.distinct(library.search(text[: querying.LONGEST_QUERY], wanted, limit), limit)
    findings.mark_doubts(findings.code_of(view), (hit.document for hit in hits))
    return hits
