"""Which files hold memories, for the search index. The hooks load this module, so it imports their reader late."""

from core.search.document import Reader, Source


def _load_reader() -> Reader:
    from teamctx.memories import rows

    return rows.documents


SOURCE = Source("memories", r"(memory/notes/[^/]+/)[^/]+\.md", _load_reader)
