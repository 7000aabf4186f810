"""What the team already knows about a plan's subject, and who else is at work on its files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core import dates
from core.search.index import Filters
from core.search.ranking import Hit
from core.workspace.scope import View
from ledger.plans.plan import CLOSED
from recall import query
from recall.murmurs import FRESH_HOURS

MOST_HITS = 8
MOST_FILES = 50
_CANDIDATES = 30
_OPENING = 600  # characters of a plan's text that are searched for
# Of a query's weight. A plan's opening says much that no other record will, so less is asked of it.
_TOPIC_SHARE = 0.3
_OPENING_SHARE = 0.15
_PATH = re.compile(r"[\w.@-]+(?:/[\w.@*-]+)*/(?:[\w@*-]+(?:\.\w+)+)?")


@dataclass(frozen=True)
class Findings:
    related: list[Hit]
    collisions: list[Hit]  # open plans and fresh murmurs about the same files
    files: list[str]


def search(view: View, topic: str, text: str = "", files: Sequence[str] = (), own: str = "") -> Findings:
    """`own` is the folder of the plan itself. Dropped plans count: that it was tried before is worth knowing."""

    def others(words: str, filters: Filters) -> list[Hit]:
        found = []
        for hit in query.find(view, words, filters, _CANDIDATES, counted=False):
            # A copy may be hidden behind the plan itself.
            found += [each for each in (hit, *hit.repeats) if not each.document.path.startswith(f"{own}/")][:1]
        return found

    related: dict[tuple[str, str], Hit] = {}
    for words, share in ((topic, _TOPIC_SHARE), (text[:_OPENING], _OPENING_SHARE)):
        if not words.strip():
            continue
        for hit in others(words, Filters(superseded=True)):
            if hit.share >= share and (len(hit.counts) >= 2 or hit.share > 0.99):
                related.setdefault((hit.document.kind, hit.document.id), hit)
    named = list(dict.fromkeys([*query.filters(view, files=files).files, *_paths(text)]))[:MOST_FILES]
    collisions = []
    if named:
        collisions += others("", Filters(kinds=["murmur"], since=dates.bound(f"{FRESH_HOURS}h", "An age"), files=named))
        plans = others("", Filters(kinds=["plan"], files=named))
        collisions += [hit for hit in plans if hit.document.details.get("status") not in CLOSED]
    return Findings(list(related.values())[:MOST_HITS], collisions[:MOST_HITS], named)


def _paths(text: str) -> list[str]:
    words = (word.strip("`'\"()[]<>,;:.!?*") for word in text.split())
    return [word for word in words if len(word) <= 200 and _PATH.fullmatch(word)]
