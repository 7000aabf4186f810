"""Released functions and constants that ox itself no longer uses. Only `core.old_names` leads here."""

import sqlite3
from collections.abc import Collection, Container, Iterator, Sequence

from core.repo.checkout import Checkout
from core.repo.snapshot import Snapshot
from core.search import english, indexer, loose_objects, refresh, similarity
from core.search.document import Units
from core.search.index import Index
from core.search.ranking import Hit
from core.search.searcher import Progress, Searcher
from core.workspace.scope import View
from core.workspace.workspace import Workspace
from flows.corrections import choosing, retraction
from ledger.murmurs import murmur
from ledger.plans import changes, lookup
from ledger.plans.drafts import Draft
from ledger.plans.plan import Plan
from ledger.sessions import reading
from merge import parentage
from merge.structured import formats
from merge.versions import Versions
from recall.notes import Chooser
from recall.record_types import SOURCES
from recall.session import Session, name
from teamctx.distill import cache, selection
from teamctx.memories import model
from teamctx.memories.editor import Editor

CODE = r"^```.*?(?:^```|\Z)|`[^`\n]*`"
LEAST_SHARE = 0.4
SEARCHED = 400
LINK = model.LINK.pattern
NEGATIONS = frozenset(("no", "not", "never", "none", "nor", "without", "cannot", "t"))
documents = Units(SOURCES).documents
unit_of = Units(SOURCES).unit_of


class Library(Searcher):
    def __init__(self, view: View, *, most: int | None = None, progress: Progress | None = None) -> None:
        super().__init__(view, SOURCES, most=most, progress=progress)


def catch_up(index: Index, progress: Progress | None = None, most: int | None = None) -> bool:
    return indexer.update(index, SOURCES, progress, most)


def loose_units(checkout: str, old: str | None, new: str | None) -> dict[str, dict[str, bytes]] | None:
    return loose_objects.changed_units(checkout, Units(SOURCES), old, new)


def index_now(checkout: Checkout, progress: Progress | None = None) -> None:
    refresh.catch_up(checkout, SOURCES, progress)


def forget_caches(checkout: Checkout) -> None:
    refresh.delete_index(checkout)
    cache.delete(checkout)


def near_duplicates(one: Collection[str], other: Collection[str]) -> bool:
    return similarity.says_the_same(" ".join(one), " ".join(other))


def question(prompt: str) -> str | None:
    """Any prompt is searched now."""
    return prompt.strip() or None


def answers(library: Searcher, asked: str, shown: Container[str]) -> list[Hit]:
    verdicts = Chooser(library, Session()).for_prompt(asked)
    return [each.hit for each in verdicts if each.offered and name(each.hit) not in shown]


def key(project: str, wording: english.Wording) -> int:
    return english.stable_hash(f"{project}\0{wording.key}")


def points(db: sqlite3.Connection, some: Sequence[selection.Fact]) -> list[selection.Point]:
    return selection.fold(some)


def dispute(db: sqlite3.Connection, quarrel: selection.OpenDispute) -> selection.Dispute:
    return selection.sides(db, quarrel)


def murmurs_between(snapshot: Snapshot, since: str, until: str) -> Iterator[murmur.Murmur]:
    parsed = (murmur.parse(path, data) for path, data in snapshot.files(murmur.FOLDER) if path.endswith(".json"))
    return (each for each in parsed if isinstance(each, murmur.Murmur) and since <= each.time <= (until or "9999"))


def plan_target(saved: Sequence[Plan], draft: Draft) -> object:
    return changes.choose_target(lambda name: lookup.match(saved, name), draft)


def every_session(snapshot: Snapshot) -> Iterator[reading.Session]:
    return filter(None, (reading.parse(snapshot.read, name) for name in snapshot.names(reading.FOLDER)))


def group_callback() -> None:
    """It only carried a command group's help."""


def select_for_retraction(
    here: Workspace, ids: Sequence[str] = (), session: str = "", author: str = "", since: str = "", until: str = ""
) -> list[selection.Fact]:
    if session:
        return retraction.of_session(here, session).facts
    return choosing.by_id_or_author(here, ids, author, since, until)


def retract(here: Workspace, facts: Sequence[selection.Fact], reason: str = "") -> None:
    retraction.apply(Editor(here), retraction.of_facts(here, facts), reason)


def misread(versions: Versions, merged: bytes) -> str | None:
    """As `parentage.misplaced`, for any file. None where it cannot tell."""
    try:
        return parentage.misplaced(versions, merged) if formats.is_structured(versions.path) else None
    except parentage.Undecided:
        return None


def heads(memory: model.Memory) -> list[str]:
    return list(memory.head_ids)


def heads_of(memory: model.Memory) -> tuple[str, ...]:
    return memory.head_ids
