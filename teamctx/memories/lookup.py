"""Finds curated memories among those that a project may see, and follows their links."""

from collections.abc import Collection
from dataclasses import dataclass

from core import globs, ids
from core.errors import BadInput
from core.repo.checkout import Checkout
from core.repo.snapshot import Snapshot
from core.search import records, similarity
from core.search.document import Document
from core.search.index import Filters
from core.search.ranking import Hit
from core.search.records import Query
from core.search.searcher import Searcher
from core.workspace.workspace import Workspace
from teamctx import rulings
from teamctx.memories import folding, rows, visibility
from teamctx.memories.model import FOLDER, GONE, Memory, Version, first_slug_of, slug_of
from teamctx.memories.source import SOURCE

KINDS = ("team", "personal")
_SIMILAR_SHARE = 0.25  # of a memory's words, for another to count as related


@dataclass(frozen=True)
class Stored:
    checkout: Checkout
    memory: Memory


def open_index(here: Workspace) -> Searcher:
    return records.opened(here, SOURCE, *KINDS, also=[rulings.SOURCE])


def select(searcher: Searcher, query: Query, limit: int = 0) -> list[Document]:
    """Newest first. `rows` says which details and keys a memory has."""
    return [hit.document for hit in records.find(searcher, query, limit=limit)]


def _with_key(searcher: Searcher, name: str, values: Collection[str]) -> list[Document]:
    return select(searcher, Query("memory", {name: values}))


def listed(here: Workspace, *, all_projects: bool = False) -> list[Document]:
    """Every memory that is not deleted, newest first."""
    with open_index(here) as searcher:
        return select(searcher, Query("memory", projects=() if all_projects else ("", here.key)))


def homes(here: Workspace, identifier: str) -> list[Stored]:
    """A moved memory is in both repositories, and the one where it lives comes first.

    A teammate's edit can keep it alive in both. Then the personal one is first, so that a private edit stays private.
    """
    found = []
    for kind in reversed(KINDS):
        checkout = here.checkout(kind)
        memory = folding.read(Snapshot.of(checkout), identifier, here.author.name)
        if memory:
            found.append(Stored(checkout, memory))
    return sorted(found, key=lambda each: (each.memory.now.state in GONE, each.memory.now.state == "moved"))


def by_id(here: Workspace, identifier: str) -> Stored | None:
    return next(iter(homes(here, identifier)), None)


def row(here: Workspace, memory: Memory) -> Document:
    """As a search would give it, with what rulings say of it."""
    found = rows.document(memory)
    with open_index(here) as searcher:
        records.mark_standing(searcher, [found])
    return found


def versions(here: Workspace, identifier: str) -> list[Version]:
    """Its whole history, with the part that a move left behind first."""
    return [version for each in reversed(homes(here, identifier)) for version in each.memory.versions]


def as_of(here: Workspace, identifier: str, stamp: str) -> Memory:
    for each in homes(here, identifier):
        past = folding.as_of(each.memory, stamp)
        if past and past.now.state not in GONE:
            return past
    raise BadInput(f"That memory did not exist at {stamp}.", f"See `ox memory history {ids.short(identifier)}`.")


def every(here: Workspace) -> list[Stored]:
    """With their whole history, deleted ones and other projects' too. It reads every file."""
    snapshots = (Snapshot.of(here.checkout(kind)) for kind in KINDS)
    return [Stored(each.checkout, memory) for each in snapshots for memory in folding.every(each)]


def preference(project: str, state: str, own_project: str) -> tuple[bool, bool]:
    """Ranks memories that share a name: this project's win, and then the current ones."""
    return project in ("", own_project), state == "active"


def _named(searcher: Searcher, typed: str) -> list[Document]:
    """By id, by a part of one, or by slug. Only the most preferred are returned."""
    found = {hit.document.id: hit.document for hit in records.by_id(searcher, "memory", typed)}
    slug = slug_of(typed)
    if slug and typed.strip().lower() not in found:
        for name in ("slug", "title_slug"):
            found |= {each.id: each for each in _with_key(searcher, name, [slug])}
    if not found and slug != first_slug_of(typed):
        found = {each.id: each for each in _with_key(searcher, "slug", [first_slug_of(typed)])}

    def rank(memory: Document) -> tuple[bool, bool]:
        return preference(memory.project, memory.details.get("state", ""), searcher.view.key)

    best = max(map(rank, found.values()), default=None)
    return [each for each in found.values() if rank(each) == best]


def find(here: Workspace, typed: str, *, deleted: bool = False) -> Stored:
    """With `deleted`, one that was deleted is found too, by its id."""
    with open_index(here) as searcher:
        named = _named(searcher, typed.strip().removeprefix("[[").removesuffix("]]"))
    if len(named) > 1:
        choices = ", ".join(ids.short(each.id) for each in named[:8])
        raise BadInput(f"{typed!r} fits more than one memory: {choices}.", "Give one of those ids.")
    if named:
        identifier = named[0].id
    else:  # the index leaves out deleted and unreadable ones
        names = {name for kind in KINDS for name in Snapshot.of(here.checkout(kind)).names(FOLDER)}
        identifier = ids.pick(names, typed, str, "memory", "ox memory list")
    stored = by_id(here, identifier)
    if stored is None:
        hint = "If it is a draft that waits for review, `ox suggestions list` shows it."
        raise BadInput(f"The memory {typed!r} has no approved version in {FOLDER}/{identifier}.", hint)
    if stored.memory.now.state in GONE and not (deleted or stored.memory.newer_format):
        hint = f"`ox memory history {ids.short(identifier)}` has its texts, and `ox memory restore` brings it back."
        raise BadInput(f"The memory {typed!r} is {stored.memory.now.state}.", hint)
    return stored


def _target(searcher: Searcher, link: str) -> Document | None:
    named = _named(searcher, link)
    return named[0] if len(named) == 1 else None


def namesake(searcher: Searcher, new: Memory) -> Document | None:
    """The current memory that links by the new one's title led to until now, if there are such links."""
    slug = new.now.slug
    if not (slug and _with_key(searcher, "link", [slug])):
        return None
    others = [each for each in _named(searcher, slug) if each.id != new.id]
    if len(others) == 1 and all(preference(others[0].project, others[0].details.get("state", ""), searcher.view.key)):
        return others[0]
    return None


def links(here: Workspace, memory: Memory) -> dict[str, Document | None]:
    """Where each `[[link]]` leads; None when nowhere, or to several."""
    with open_index(here) as searcher:
        return {link: _target(searcher, link) for link in memory.now.links}


def backlinks(here: Workspace, memory: Memory) -> list[Document]:
    """The memories that link to this one, oldest first."""
    lengths = range(records.SHORTEST_ID, len(memory.id) + 1)
    id_parts = [part for length in lengths for part in (memory.id[:length], memory.id[-length:])]
    names = {slug_of(name) for name in (memory.now.slug, memory.now.heading, *id_parts)}
    with open_index(here) as searcher:
        candidates = [each for each in _with_key(searcher, "link", names) if each.id != memory.id]
        spellings = {link for each in candidates for link in each.details["links"] if slug_of(link) in names}
        targets = {link: _target(searcher, link) for link in spellings}
    leading_here = {link for link, target in targets.items() if target and target.id == memory.id}
    return [each for each in reversed(candidates) if leading_here.intersection(each.details["links"])]


def similar(here: Workspace, text: str, limit: int = 5) -> list[Hit]:
    """Current memories that share its words, best first. It does not count as a use."""
    with open_index(here) as searcher:
        return searcher.search(text[:2000], Filters(kinds=["memory"]), limit)[:limit]


def related(here: Workspace, memory: Memory) -> list[tuple[Document, list[str]]]:
    """Each with its ties to this memory, the closest kinds of tie first."""
    now = memory.now
    files = [*now.paths, *(each.path for each in now.citations)]
    alike = similar(here, f"{now.title} {now.text}", 10)
    with open_index(here) as searcher:

        def current(name: str, *values: str) -> list[Document]:
            return select(searcher, Query("memory", {name: values}, {"state": ["retired"]}, ("", here.key)))

        with_files = current("mark", "has_files") if files else []
        ties = {
            "linked to": [each for each in links(here, memory).values() if each],
            "links here": backlinks(here, memory),
            "its successor": current("id", now.successor.lower()),
            "succeeded by this one": current("successor", memory.id),
            "same files": [each for each in with_files if globs.overlap(each.files, files)],
            "same tag": current("tag", *map(rows.tag_key, now.tags)),
            "similar words": [hit.document for hit in alike if hit.share >= _SIMILAR_SHARE],
        }
    found: dict[str, tuple[Document, list[str]]] = {}
    for tie, documents in ties.items():
        for each in documents:
            _, its_ties = found.setdefault(each.id, (each, []))
            if tie not in its_ties:
                its_ties.append(tie)
    found.pop(memory.id, None)
    return list(found.values())


def once_replaced_by(here: Workspace, successor: str) -> list[Stored]:
    """The memories whose last change brought them back from being replaced by that record."""
    with open_index(here) as searcher:
        names = [each.id for each in _with_key(searcher, "former_successor", [successor])]
    return [stored for name in names if (stored := by_id(here, name))]


def near_duplicate(here: Workspace, text: str) -> Document | None:
    """A current memory of this project, the team or the user that says the same."""
    with open_index(here) as searcher:
        candidates = select(searcher, Query("memory", {"text": [rows.text_key(text)]}, projects=("", here.key)))
    return next((each for each in candidates if not visibility.why_hidden(each) and says_the_same(each, text)), None)


def says_the_same(memory: Document, text: str) -> bool:
    """A row has only the first passage of a long text, so its key must do."""
    length = memory.details.get("length", 0)
    if length > len(memory.text):
        return bool(memory.details.get("text_key") == rows.text_key(text))
    return similarity.says_the_same(text, memory.text[:length])
