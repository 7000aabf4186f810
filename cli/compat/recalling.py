"""Rows for the table of old names, and the released functions that ox itself no longer calls."""

from collections.abc import Collection

from core.repo.checkout import Checkout
from core.search import indexer, loose_objects, refresh, similarity
from core.search.document import Units
from core.search.index import Index
from core.search.searcher import Progress, Searcher
from core.workspace.scope import View
from recall.record_types import SOURCES

MODULES = {f"recall.sources.{name}": f"teamctx.{name}" for name in ("observations", "rulings")}
NAMES = {
    "cli.fast.sync.mode": "cli.syncing.mode",
    "cli.fast.sync.publish": "cli.syncing.publish",
    "core.search.indexer.catch_up": "cli.compat.recalling.catch_up",
    "core.search.loose_objects.units": "cli.compat.recalling.loose_units",
    "core.search.refresh.forget": "cli.compat.recalling.forget_caches",
    "core.search.refresh.now": "cli.compat.recalling.index_now",
    "core.search.searcher.Library": "cli.compat.recalling.Library",
    "core.search.tokens.NEGATIONS": "cli.compat.recalling.NEGATIONS",
    "core.search.tokens.near_duplicates": "cli.compat.recalling.near_duplicates",
    "recall.hook.forget_old_sessions": "recall.shown.forget_old_sessions",
    "recall.on_prompt.answers": "recall.on_prompt.find_notes",
    "recall.on_prompt.pressing": "recall.on_prompt.rank_murmurs",
    "recall.on_prompt.spoken": "recall.on_prompt.render_context",
    "recall.session_start.primed": "flows.sync.notice.primed",
    "recall.session_start.text": "flows.sync.notice.primed_text",
    "recall.record_types.documents": "cli.compat.recalling.documents",
    "recall.record_types.unit_of": "cli.compat.recalling.unit_of",
    "teamctx.memories.freshness.note": "teamctx.memories.freshness.count_and_check",
    "teamctx.observations.documents": "teamctx.observations.index_rows",
    "teamctx.rulings.documents": "teamctx.rulings.index_rows",
}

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
    from teamctx.distill import cache

    refresh.delete_index(checkout)
    cache.delete(checkout)


def near_duplicates(one: Collection[str], other: Collection[str]) -> bool:
    return similarity.says_the_same(" ".join(one), " ".join(other))
