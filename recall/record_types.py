"""Every record type that search covers."""

from ledger import sources as ledger_sources
from teamctx import sources as team_sources

SOURCES = (*team_sources.ALL, *ledger_sources.ALL)
KINDS = (
    "observation", "memory", "guide", "summary", "murmur", "plan", "feedback", "session",
    "discussion", "atom", "document",
)  # fmt: skip
