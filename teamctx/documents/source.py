"""Which files hold documents, for the search index. The hooks load this module, so it imports their reader late."""

from core.search.document import Reader, Source


def _load_reader() -> Reader:
    from teamctx.documents import rows

    return rows.documents


SOURCE = Source("documents", r"(data/docs/(?:[^/]+/)+)(?:metadata\.json|extracted\.md)", _load_reader)
