"""What the team already knows about a plan's subject, and who else is at work on its files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.search.index import Filters
from core.search.ranking import Hit
from core.workspace.scope import View
from ledger.plans.plan import CLOSED
from recall import query as querying
from recall.on_prompt import FRESH_HOURS

MOST_HITS, MOST_FILES = 8, 50
_CANDIDATES, _OPENING = 30, 600
# Of a query's weight. A plan's opening says much that no other record will, so less is asked of it.
_TOPIC_SHARE, _OPENING_SHARE = 0.3, 0.15
_PATH = re.compile(r"[\w.@-]+(?:/[\w.@*-]+)*/(?:[\w@*-]+(?:\.\w+)+)?")


@dataclass(frozen=True)
class Findings:
    related: list[Hit]
    collisions: list[Hit]  # open plans and fresh murmurs about the same files
    files: list[str]


def search(view: View, topic: str, text: str = "", files: Sequence[str] = (), own: str = "") -> Findings:
    """`own` is the folder of the plan itself. Dropped plans count: that it was tried before is worth knowing."""

    def others(query: str, filters: Filters) -> list[Hit]:
        # A near copy may stand behind the plan itself.
        groups = ((hit, *hit.repeats) for hit in querying.find(view, query, filters, _CANDIDATES, counted=False))
        foreign = ([hit for hit in group if not hit.document.path.startswith(f"{own}/")] for group in groups)
        return [group[0] for group in foreign if group]

    related: dict[tuple[str, str], Hit] = {}
    for query, share in ((topic, _TOPIC_SHARE), (text[:_OPENING], _OPENING_SHARE)):
        for hit in others(query, Filters(superseded=True)) if query.strip() else ():
            if hit.share >= share and (len(hit.counts) >= 2 or hit.share > 0.99):
                related.setdefault((hit.document.kind, hit.document.id), hit)
    named = list(dict.fromkeys([*querying.filters(view, files=files).files, *_paths(text)]))[:MOST_FILES]
    collisions = []
    if named:
        collisions += others("", querying.filters(view, ["murmur"], since=f"{FRESH_HOURS}h", files=named))
        plans = others("", Filters(kinds=["plan"], files=named))
        collisions += [hit for hit in plans if hit.document.details.get("status") not in CLOSED]
    return Findings(list(related.values())[:MOST_HITS], collisions[:MOST_HITS], named)


def _paths(text: str) -> list[str]:
    words = (word.strip("`'\"()[]<>,;:.!?*") for word in text.split())
    return [word for word in words if len(word) <= 200 and _PATH.fullmatch(word)]
