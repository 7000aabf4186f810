"""All links between memories, read from the index in one pass, and the groups that they form."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from core.search import records
from core.workspace.workspace import Workspace
from teamctx.memories import lookup
from teamctx.memories.model import slug_of

_DETAILS = ("heading", "state", "slug", "title_slug", "links", "successor")


class Node(NamedTuple):
    id: str
    project: str
    title: str
    state: str
    slug: str | None
    title_slug: str | None
    links: list[str] | None
    successor: str | None


@dataclass(frozen=True)
class Graph:
    nodes: Mapping[str, Node]
    targets: Mapping[str, Mapping[str, str]]  # from, to, and "link" or "successor"
    neighbours: Mapping[str, set[str]]  # either way, and only of those that have any

    def rank(self, name: str) -> tuple[int, str]:
        """The best connected first."""
        return -len(self.neighbours[name]), name

    def groups(self) -> list[tuple[str, int]]:
        """Each connected group's best connected memory and its size, the largest first."""
        seen: set[str] = set()
        found = []
        for centre in sorted(self.neighbours, key=self.rank):
            if centre in seen:
                continue
            seen.add(centre)
            group = [centre]
            for name in group:  # it grows as we go
                new = self.neighbours[name] - seen
                group += new
                seen |= new
            found.append((centre, len(group)))
        return sorted(found, key=lambda each: -each[1])


def read(here: Workspace) -> Graph:
    with lookup.open_index(here) as searcher:
        briefs = records.briefs(searcher, records.Query("memory"), _DETAILS)
    nodes = {each.id: Node(each.id, each.project, *each.details) for each in briefs}
    link_targets = _link_targets(nodes, here.key)
    targets: dict[str, dict[str, str]] = defaultdict(dict)
    neighbours: dict[str, set[str]] = defaultdict(set)
    for node in nodes.values():
        ties = [(link_targets[link], "link") for link in node.links or ()]
        for target, tie in (*ties, (node.successor, "successor")):
            if target and target in nodes and target != node.id:
                targets[node.id][target] = tie
                neighbours[node.id].add(target)
                neighbours[target].add(node.id)
    return Graph(nodes, dict(targets), dict(neighbours))


def _link_targets(nodes: Mapping[str, Node], project: str) -> dict[str, str | None]:
    """Where each link leads, as `lookup.links` has it, but without asking the index once for each."""
    by_slug: dict[str | None, set[str]] = defaultdict(set)
    for node in nodes.values():
        by_slug[node.slug].add(node.id)
        by_slug[node.title_slug].add(node.id)
    sorted_ids = sorted(nodes)
    reversed_ids = sorted(name[::-1] for name in nodes)

    def target(link: str) -> str | None:
        typed = link.lower()
        if typed in nodes:
            return typed
        named = {*by_slug[slug_of(link)], *_starting_with(sorted_ids, typed)}
        named.update(name[::-1] for name in _starting_with(reversed_ids, typed[::-1]))
        ranks = {name: lookup.preference(nodes[name].project, nodes[name].state, project) for name in named}
        top = max(ranks.values(), default=None)
        best = [name for name in named if ranks[name] == top]
        return best[0] if len(best) == 1 else None

    return {link: target(link) for link in {link for node in nodes.values() for link in node.links or ()}}


def _starting_with(sorted_ids: list[str], start: str) -> Iterator[str]:
    if len(start) >= records.SHORTEST_ID:
        yield from sorted_ids[bisect_left(sorted_ids, start) : bisect_left(sorted_ids, start + "\U0010ffff")]
