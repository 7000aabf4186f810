"""The files of a team context that the search index reads, by record type."""

from core.search.document import Reader, Source


def _observations() -> Reader:
    from teamctx import observations

    return observations.index_rows


def _rulings() -> Reader:
    from teamctx import rulings

    return rulings.index_rows


def _pages() -> Reader:
    from teamctx.distill import rows

    return rows.documents


def _memories() -> Reader:
    from teamctx.memories import rows

    return rows.documents


def _discussions() -> Reader:
    from teamctx.discussions import rows

    return rows.documents


def _documents() -> Reader:
    from teamctx.documents import rows

    return rows.documents


OBSERVATIONS = Source("observations", r"memory/\.observations/.+\.jsonl", _observations)
RULINGS = Source("rulings", r"memory/\.rulings/.+\.json", _rulings)
PAGES = Source("pages", r"MEMORY\.md|memory/(?:daily|weekly|monthly)/[^/]+\.md", _pages)
MEMORIES = Source("memories", r"(memory/notes/[^/]+/)[^/]+\.md", _memories)
DISCUSSIONS = Source(
    "discussions", r"(discussions/[^/]+/)(?:metadata\.json|summary\.(?:json|md)|distillation/\w+\.jsonl)", _discussions
)
DOCUMENTS = Source("documents", r"(data/docs/(?:[^/]+/)+)(?:metadata\.json|extracted\.md)", _documents)
ALL = (OBSERVATIONS, RULINGS, PAGES, MEMORIES, DISCUSSIONS, DOCUMENTS)
