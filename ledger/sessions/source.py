"""Which files hold sessions, for the search index. The hooks load this module, so it imports their reader late."""

from core.search.document import Reader, Source


def _load_reader() -> Reader:
    from ledger.sessions import rows

    return rows.documents


SOURCE = Source(
    "sessions", r"(sessions/[^/]+/)(?:meta\.json|summary\.json|summary\.md|session\.md|plan\.md)", _load_reader
)
