"""Which files hold murmurs, for the search index. The hooks load this module, so it imports their reader late."""

from core.search.document import Reader, Source


def _load_reader() -> Reader:
    from ledger.murmurs import rows

    return rows.documents


SOURCE = Source("murmurs", r"data/murmurs/.+\.json", _load_reader)
