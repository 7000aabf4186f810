"""Which files hold plans, for the search index. The hooks load this module, so it imports their reader late."""

from core.search.document import Reader, Source


def _load_reader() -> Reader:
    from ledger.plans import rows

    return rows.documents


SOURCE = Source("plans", r"(data/plans/[^/]+/)(?:plan\.md|meta\.json|events\.jsonl|feedback/.+\.json)", _load_reader)
