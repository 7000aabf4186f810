"""Which files hold memories, for the search index. The hooks load this module, so it imports their reader late."""

from core.search.document import Reader, Source


def _load_reader() -> Reader:
    from teamctx.memories import rows

    return rows.documents


FILE = r"[^/]+\.(?:md|draft|rejected)"
SOURCE = Source("memories", f"(memory/notes/[^/]+/){FILE}", _load_reader)
