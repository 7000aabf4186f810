"""The files of a ledger that the search index reads, by record type."""

from core.search.document import Reader, Source


def _murmurs() -> Reader:
    from ledger.murmurs import rows

    return rows.documents


def _plans() -> Reader:
    from ledger.plans import rows

    return rows.documents


def _sessions() -> Reader:
    from ledger.sessions import rows

    return rows.documents


MURMURS = Source("murmurs", r"data/murmurs/.+\.json", _murmurs)
PLANS = Source("plans", r"(data/plans/[^/]+/)(?:plan\.md|meta\.json|events\.jsonl|feedback/.+\.json)", _plans)
SESSIONS = Source("sessions", r"(sessions/[^/]+/)(?:meta\.json|summary\.json|summary\.md|session\.md)", _sessions)
ALL = (MURMURS, PLANS, SESSIONS)
