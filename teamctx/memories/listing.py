"""Lists of memories, filtered and sorted by the index, at a cost that follows what they show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from core import paging, settings
from core.repo.snapshot import Snapshot
from core.search import records, tokens, usage
from core.search.document import Document
from core.search.index import Filters, match_expression
from core.search.meaning import use as meaning
from core.search.records import Query
from core.search.searcher import Searcher
from core.workspace.workspace import Workspace
from teamctx.memories import folding, freshness, lookup, rows
from teamctx.memories.citations import ProjectTree
from teamctx.memories.model import CATEGORIES, FOLDER

SIZE = 25
MOST_RANKED = 1000  # passages; words that more of them hold are too common to rank by, so the newest come first
_SHORTEST_SEARCHED_ID = 8
_ORDERS = {"oldest": "oldest", "title": "title_slug"}


@dataclass(frozen=True)
class Wanted:
    """An empty field asks for any."""

    words: str = ""
    project: str = ""
    scope: str = ""
    category: str = ""
    state: str = ""
    tag: str = ""
    pinned: bool = False
    sort: str = ""  # newest, oldest, title or used; by default the best match, else the newest
    among: tuple[str, ...] = ()  # ids


@dataclass(frozen=True)
class Page:
    documents: list[Document]
    number: int
    more: bool
    projects: list[str]  # all that have a memory
    loose: bool = False  # no memory has all the words, so these have some
    shown: paging.Shown = frozenset()


def listed(
    here: Workspace,
    wanted: Wanted,
    *,
    tags: Sequence[str] = (),
    forked: bool = False,
    needs_check: bool = False,
    all_projects: bool = False,
    limit: int = 0,
) -> tuple[list[Document], int]:
    """What `ox memory list` shows, pinned ones first and then the newest, and how many memories there are in all.

    It uses the scope, category, state and `pinned` of `wanted`. A memory must have each of `tags`. The citations of
    those that are returned have been checked.
    """
    everything = Query("memory", projects=() if all_projects else ("", here.key))
    keys = _keys(replace(wanted, tag=tags[0] if tags else "", pinned=False))
    if forked or needs_check:
        keys["mark"] = ["forked" if forked else "cites"]
    wanted_tags = set(map(rows.tag_key, tags))
    tree = ProjectTree(here.root, here.key)

    def passes(memory: Document) -> bool:
        if wanted.state == "active" and "set_aside" in memory.details:
            return False
        if not wanted_tags <= set(map(rows.tag_key, memory.details.get("tags", ()))):
            return False
        freshness.mark_doubts(tree, [memory])
        return "doubts" in memory.details or not needs_check

    queries = [everything._replace(keys=keys | {"pinned": [answer]}) for answer in ("yes", "no")]
    with lookup.open_index(here) as searcher:
        candidates = _in_batches(searcher, queries[:1] if wanted.pinned else queries, limit)
        return list(islice(filter(passes, candidates), limit or None)), records.count(searcher, everything)


def _in_batches(searcher: Searcher, queries: list[Query], size: int) -> Iterator[Document]:
    """Each query's memories, newest first, read only as far as they are used. A `size` of 0 reads all at once."""
    for query in queries:
        offset = 0
        while True:
            batch = records.find(searcher, query, limit=size, offset=offset)
            yield from (hit.document for hit in batch)
            if not size or len(batch) < size:
                break
            offset += size
            size *= 2


def _keys(wanted: Wanted) -> dict[str, list[str]]:
    values = {name: getattr(wanted, name) for name in ("project", "scope", "category", "state")}
    values["tag"] = rows.tag_key(wanted.tag)
    values["pinned"] = "yes" if wanted.pinned else ""
    keys = {name: [value] for name, value in values.items() if value}
    return keys | ({"id": [name.lower() for name in wanted.among]} if wanted.among else {})


def count(here: Workspace, wanted: Wanted) -> int:
    """How many memories all its pages hold."""
    with lookup.open_index(here) as searcher:
        if wanted.state == "deleted":
            return len(_deleted(here, searcher, wanted))
        if not wanted.words.strip():
            return records.count(searcher, Query("memory", _keys(wanted)))
        return len(_search(searcher, wanted, MOST_RANKED + 1)[0])


def page(here: Workspace, wanted: Wanted, number: int = 1, shown: paging.Shown = frozenset()) -> Page:
    """From the whole team context and the personal repository; past the end, the last. It does not count as a use."""
    with lookup.open_index(here) as searcher:
        projects = [name for name in records.key_values(searcher, "memory", "project") if name]
        if wanted.state == "deleted":
            deleted = _deleted(here, searcher, wanted)
            window = paging.window([each.id for each in deleted], number, SIZE, shown)
            documents = [deleted[position] for position in window.positions]
            return Page(documents, window.number, window.more, projects, shown=window.shown)
        names, loose = _search(searcher, wanted, paging.needed(number, SIZE, shown))
        if wanted.words.strip() and (loose or not names):
            near = _near_in_meaning(here, searcher, wanted)
            names, loose = list(dict.fromkeys([*near, *names])), loose or bool(near)
        window = paging.window(names, number, SIZE, shown)
        on_page = [names[position] for position in window.positions]
        by_id = {each.id: each for each in lookup.select(searcher, _among(Query("memory"), on_page))}
    return Page([by_id[name] for name in on_page], window.number, window.more, projects, loose, window.shown)


def _among(query: Query, names: Sequence[str]) -> Query:
    wanted = {name.lower() for name in names}
    return query._replace(keys={**query.keys, "id": wanted.intersection(query.keys.get("id", wanted))})


def _search(searcher: Searcher, wanted: Wanted, need: int) -> tuple[list[str], bool]:
    """The first `need` ids, and whether they have only some of the words."""
    query = Query("memory", _keys(wanted))
    if not wanted.words.strip():
        return _sorted(searcher, query, wanted.sort, need), False
    by_words, loose = _by_words(searcher, query, wanted, need)
    labelled = _by_label(searcher, query, wanted, need)
    if loose and labelled:
        return labelled, False
    return list(dict.fromkeys(by_words + labelled))[:need], loose


def _by_label(searcher: Searcher, query: Query, wanted: Wanted, need: int) -> list[str]:
    """The memories of the category, or about the file, that was typed."""
    typed = wanted.words.strip()
    if typed.lower() in CATEGORIES and not wanted.category:
        return _sorted(searcher, query._replace(keys={**query.keys, "category": [typed.lower()]}), wanted.sort, need)
    if not may_be_path(typed):
        return []
    about = Filters(kinds=["memory"], files=[typed], superseded=True)
    hits = searcher.each(lambda index: index.newest(about, MOST_RANKED))
    return _passing(searcher, query, [hit.document.id for hit in hits], need)


def may_be_path(typed: str) -> bool:
    return typed.isprintable() and " " not in typed and ("/" in typed or "." in typed.strip("."))


def _by_words(searcher: Searcher, query: Query, wanted: Wanted, need: int) -> tuple[list[str], bool]:
    terms = tokens.of_query(wanted.words)
    # From strict to loose: all the words, words that begin so, and any of them.
    for operator, ending in (("AND", ""), ("AND", "*"), ("OR", "")) if terms else ():
        names = _matching(searcher, query, wanted, match_expression(terms, operator, ending), need)
        if names:
            return names, operator == "OR"
    return [], False


def _near_in_meaning(here: Workspace, searcher: Searcher, wanted: Wanted) -> list[str]:
    searcher.view.settings = settings.all_values(here.key)
    hits = meaning.near(searcher, wanted.words, Filters(kinds=["memory"], superseded=True), SIZE)
    return _passing(searcher, Query("memory", _keys(wanted)), [hit.document.id for hit in hits], SIZE)


def _matching(searcher: Searcher, query: Query, wanted: Wanted, match: str, need: int) -> list[str]:
    ranked = records.ranked_ids(searcher, "memory", match, MOST_RANKED)
    if ranked is None:
        return _sorted(searcher, query._replace(match=match), wanted.sort, need)
    if len(wanted.words.strip()) >= _SHORTEST_SEARCHED_ID:
        by_id = [hit.document.id for hit in records.by_id(searcher, "memory", wanted.words)]
        ranked = list(dict.fromkeys(by_id + ranked))
    if wanted.sort:
        return _sorted(searcher, _among(query, ranked), wanted.sort, need)
    return _passing(searcher, query, ranked, need)


def _sorted(searcher: Searcher, query: Query, sort: str, need: int) -> list[str]:
    if sort != "used":
        return records.ids(searcher, query, _ORDERS.get(sort, "newest"), need)
    weights = usage.weights()
    used = sorted(weights, key=weights.__getitem__, reverse=True)
    names = _passing(searcher, query, used, need)
    if len(names) < need:
        names += records.ids(searcher, query._replace(without={"id": used}), limit=need - len(names))
    return names


def _passing(searcher: Searcher, query: Query, names: Sequence[str], need: int) -> list[str]:
    """The first `need` of the named memories that the query finds, in the order given."""
    if "id" in query.keys:
        allowed = set(query.keys["id"])
        names = [name for name in names if name.lower() in allowed]
    found: list[str] = []
    for start in range(0, len(names), 2 * need):
        batch = names[start : start + 2 * need]
        passed = set(records.ids(searcher, _among(query, batch)))
        found += [name for name in batch if name in passed]
        if len(found) >= need:
            break
    return found[:need]


def _deleted(here: Workspace, searcher: Searcher, wanted: Wanted) -> list[Document]:
    """The index lacks them, so they are read from git, and come as they last stood, the last deleted first."""
    indexed = set(records.ids(searcher, Query("memory")))
    wanted_keys = {(name, value) for name, (value,) in _keys(replace(wanted, among=())).items()}
    wanted_words = tokens.of_query(wanted.words)
    found = []
    for kind in lookup.KINDS:
        snapshot = Snapshot.of(here.checkout(kind))
        for name in set(snapshot.names(FOLDER)) - indexed:
            memory = folding.read(snapshot, name)
            last = folding.last_alive(memory) if memory and memory.now.state == "deleted" else None
            if not (memory and last):
                continue
            row = rows.document(replace(memory, now=replace(last.now, state="deleted")))
            its_words = " ".join(tokens.split(f"{last.now.title} {last.now.text}"))
            if wanted_keys <= set(row.keys) and all(word in its_words for word in wanted_words):
                found.append(row)
    return sorted(found, key=lambda each: (each.time, each.id), reverse=True)
