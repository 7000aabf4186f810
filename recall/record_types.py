"""Every record type that search covers. The hooks load this module, so it imports each reader late."""

import ledger.murmurs.source
import ledger.plans.source
import ledger.sessions.source
import teamctx.discussions.source
import teamctx.documents.source
import teamctx.handbook.source
import teamctx.memories.source
from core.search.document import Reader, Source
from teamctx import rulings


def _observations() -> Reader:
    from teamctx import observations

    return observations.index_rows


def _pages() -> Reader:
    from teamctx.distill import rows

    return rows.documents


RULINGS = rulings.SOURCE
SOURCES = (
    Source("observations", r"memory/\.observations/.+\.jsonl", _observations),
    RULINGS,
    Source("pages", r"MEMORY\.md|memory/(?:daily|weekly|monthly)/[^/]+\.md", _pages),
    teamctx.handbook.source.SOURCE,
    teamctx.memories.source.SOURCE,
    teamctx.discussions.source.SOURCE,
    teamctx.documents.source.SOURCE,
    ledger.murmurs.source.SOURCE,
    ledger.plans.source.SOURCE,
    ledger.sessions.source.SOURCE,
)
KINDS = (
    "observation", "memory", "guide", "summary", "murmur", "plan", "feedback", "session",
    "discussion", "atom", "document", "decision", "rule",
)  # fmt: skip
