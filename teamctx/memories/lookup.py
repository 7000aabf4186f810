"""Finds curated memories among those that a project may see, and follows their links."""

from collections.abc import Sequence
from dataclasses import dataclass

from core import globs, ids
from core.errors import BadInput
from core.repo.checkout import Checkout
from core.repo.snapshot import Snapshot
from core.search import ranking, tokens
from core.search.document import Document
from core.search.index import Filters
from core.search.searcher import Library
from core.workspace import cache
from core.workspace.workspace import Workspace
from teamctx.memories import folding
from teamctx.memories.model import FOLDER, GONE, Memory, Version, slug_of

KINDS = ("team", "personal")
_MEMORIES = "kind = 'memory' AND part = 0"


@dataclass(frozen=True)
class Stored:
    checkout: Checkout
    memory: Memory


def _select(here: Workspace, where: str = "1", values: Sequence[object] = ()) -> list[Document]:
    with Library(cache.of_workspace(here)) as library:
        return [hit.document for hit in library.each(lambda index: index.select(f"{_MEMORIES} AND ({where})", values))]


def listed(here: Workspace, *, all_projects: bool = False) -> list[Document]:
    """Every memory that is not deleted, as the index has it, newest first. `teamctx.memories.rows` has the fields."""
    found = _select(here) if all_projects else _select(here, "project IN ('', ?)", [here.key])
    return sorted(found, key=lambda each: (each.time, each.id), reverse=True)


def homes(here: Workspace, identifier: str) -> list[Stored]:
    """A moved memory is in both repositories, and the one where it lives comes first.

    A teammate's edit can keep it alive in both. Then it is the personal one, lest a private edit go to the team.
    """
    snapshots = (Snapshot.of(here.checkout(kind)) for kind in reversed(KINDS))
    found = [Stored(each.checkout, memory) for each in snapshots if (memory := folding.read(each, identifier))]
    return sorted(found, key=lambda each: (each.memory.now.state in GONE, each.memory.now.state == "moved"))


def by_id(here: Workspace, identifier: str) -> Stored | None:
    return next(iter(homes(here, identifier)), None)


def versions(here: Workspace, identifier: str) -> list[Version]:
    """Its whole history, with the part that a move left behind first."""
    return [version for each in reversed(homes(here, identifier)) for version in each.memory.versions]


def as_of(here: Workspace, identifier: str, stamp: str) -> Memory:
    past = (folding.as_of(each.memory, stamp) for each in homes(here, identifier))
    if found := next((each for each in past if each and each.now.state not in GONE), None):
        return found
    raise BadInput(f"That memory did not exist at {stamp}.", f"See `ox memory history {ids.short(identifier)}`.")


def every(here: Workspace) -> list[Stored]:
    """With their whole history, deleted ones and other projects' too. It reads every file."""
    snapshots = (Snapshot.of(here.checkout(kind)) for kind in KINDS)
    return [Stored(each.checkout, memory) for each in snapshots for memory in folding.every(each)]


def _named(here: Workspace, typed: str) -> list[Document]:
    """By id, by a unique part of one, or by slug. Among namesakes, this project's current ones win."""
    wanted, slug = typed.strip().lower(), slug_of(typed)
    found = _select(
        here,
        "id = ?1 OR (length(?1) >= 4 AND (substr(id, 1, length(?1)) = ?1 OR substr(id, -length(?1)) = ?1))"
        " OR (?2 != '' AND ?2 IN (json_extract(details, '$.slug'), json_extract(details, '$.title_slug')))",
        [wanted.encode(errors="replace").decode(), slug],
    )

    def rank(each: Document) -> tuple[bool, bool, bool]:
        return each.id == wanted, each.project in ("", here.key), each.details["state"] == "active"

    best = max(map(rank, found), default=None)
    return list({each.id: each for each in found if rank(each) == best}.values())


def find(here: Workspace, typed: str, *, deleted: bool = False) -> Stored:
    """With `deleted`, one that was deleted is found too, by its id."""
    named = _named(here, typed.strip().removeprefix("[[").removesuffix("]]"))
    if len(named) > 1:
        choices = ", ".join(ids.short(each.id) for each in named[:8])
        raise BadInput(f"{typed!r} fits more than one memory: {choices}.", "Give one of those ids.")
    if named:
        identifier = named[0].id
    else:
        names = {name for kind in KINDS for name in Snapshot.of(here.checkout(kind)).names(FOLDER)}
        identifier = ids.pick(names, typed, str, "memory", "ox memory list")
    stored = by_id(here, identifier)
    if stored is None or (stored.memory.now.state in GONE and not deleted):
        how = stored.memory.now.state if stored else "malformed"
        raise BadInput(f"The memory {typed!r} is {how}.", f"`ox memory history {ids.short(identifier)}` has its texts.")
    return stored


def links(here: Workspace, memory: Memory) -> dict[str, Document | None]:
    """Where each `[[link]]` leads; None when nowhere, or to several."""
    return {link: found[0] if len(found := _named(here, link)) == 1 else None for link in memory.now.links}


def backlinks(here: Workspace, memory: Memory) -> list[Document]:
    slugs = {memory.now.slug, slug_of(memory.now.heading)}

    def leads_here(link: str) -> bool:
        might = slug_of(link) in slugs or link.lower() in memory.id
        return might and [each.id for each in _named(here, link)] == [memory.id]

    linking = _select(here, "json_extract(details, '$.links') IS NOT NULL AND id != ?", [memory.id])
    return [each for each in linking if any(map(leads_here, each.details["links"]))]


def similar(here: Workspace, text: str, limit: int = 5) -> list[ranking.Hit]:
    """Current memories that share its words, best first. It does not count as a use."""
    with Library(cache.of_workspace(here)) as library:
        return library.search(text[:2000], Filters(kinds=["memory"]), limit)[:limit]


def related(here: Workspace, memory: Memory) -> list[tuple[Document, list[str]]]:
    """Each with its ties to this memory, the closest kinds of tie first."""
    now, current = memory.now, [each for each in listed(here) if each.details["state"] != "retired"]
    files, tags = [*now.paths, *(each.path for each in now.citations)], {each.casefold() for each in now.tags}
    ties = {
        "linked to": filter(None, links(here, memory).values()),
        "links here": backlinks(here, memory),
        "its successor": (each for each in current if each.id == now.successor),
        "succeeded by this one": (each for each in current if each.details.get("successor") == memory.id),
        "same files": (each for each in current if globs.overlap(each.files, files)),
        "same tag": (each for each in current if tags & {tag.casefold() for tag in each.details.get("tags", ())}),
        "similar words": (hit.document for hit in similar(here, f"{now.title} {now.text}", 10) if hit.share >= 0.25),
    }
    found: dict[str, tuple[Document, list[str]]] = {}
    for tie, documents in ties.items():
        for each in {each.id: each for each in documents if each.id != memory.id}.values():
            found.setdefault(each.id, (each, []))[1].append(tie)
    return list(found.values())


def near_duplicate(here: Workspace, text: str) -> Document | None:
    said = tokens.split(text)
    for hit in similar(here, text):
        body = hit.document.text[: int(hit.document.details.get("length", 0)) or None]
        if hit.document.project in ("", here.key) and tokens.near_duplicates(said, tokens.split(body)):
            return hit.document
    return None
