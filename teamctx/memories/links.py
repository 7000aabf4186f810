"""All links between memories, read from the index in one pass, and the groups that they form."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from core.search.searcher import Library
from core.workspace import cache
from core.workspace.workspace import Workspace
from teamctx.memories.model import slug_of

_FACTS = ("heading", "state", "slug", "title_slug", "links", "successor")
_ROWS = f"""SELECT id, project, json_extract(details, {", ".join(f"'$.{each}'" for each in _FACTS)})
    FROM passages WHERE kind = 'memory' AND part = 0"""
_SHORTEST_ID = 4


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
        seen, found = set[str](), []
        for centre in sorted(self.neighbours, key=self.rank):
            if centre not in seen:
                seen.add(centre)
                group = [centre]
                for name in group:
                    group += (new := self.neighbours[name] - seen)
                    seen |= new
                found.append((centre, len(group)))
        return sorted(found, key=lambda each: -each[1])


def read(here: Workspace) -> Graph:
    with Library(cache.of_workspace(here)) as library:
        nodes = {row[0]: Node(row[0], row[1], *json.loads(row[2])) for _, row in library.rows(_ROWS, [])}
    leads = _leads(nodes, here.key)
    targets, neighbours = defaultdict[str, dict[str, str]](dict), defaultdict[str, set[str]](set)
    for node in nodes.values():
        for target, tie in (*((leads[link], "link") for link in node.links or ()), (node.successor, "successor")):
            if target and target in nodes and target != node.id:
                targets[node.id][target] = tie
                neighbours[node.id].add(target)
                neighbours[target].add(node.id)
    return Graph(nodes, dict(targets), dict(neighbours))


def _leads(nodes: Mapping[str, Node], project: str) -> dict[str, str | None]:
    """Where each link leads, as `finding.links` has it, which would search the index once for each."""
    links = {link for node in nodes.values() for link in node.links or ()}
    by_slug, by_end = defaultdict[str | None, list[Node]](list), defaultdict[str, list[Node]](list)
    for node in nodes.values():
        for slug in {node.slug, node.title_slug}:
            by_slug[slug].append(node)
        by_end[node.id[-_SHORTEST_ID:]].append(node)
    lengths = {len(link) for link in links if len(link) >= _SHORTEST_ID and not link.lower().strip("0123456789abcdef-")}
    starts, by_start = {link.lower() for link in links}, defaultdict[str, list[Node]](list)
    for node in nodes.values():
        for start in starts.intersection(node.id[:length] for length in lengths):
            by_start[start].append(node)

    def lead(link: str) -> str | None:
        if (typed := link.lower()) in nodes:
            return typed
        ending = (each for each in by_end[typed[-_SHORTEST_ID:]] if each.id.endswith(typed))
        named = (*by_slug[slug_of(link)], *by_start[typed], *ending)
        ranks = {each.id: (each.project in ("", project), each.state == "active") for each in named}
        top = max(ranks.values(), default=None)
        best = [name for name, rank in ranks.items() if rank == top]
        return best[0] if len(best) == 1 else None

    return {link: lead(link) for link in links}
