"""Which files hold discussions, for the search index. The hooks load this module, so it imports their reader late."""

from core.search.document import Reader, Source


def _load_reader() -> Reader:
    from teamctx.discussions import rows

    return rows.documents


SOURCE = Source(
    "discussions", r"(discussions/[^/]+/)(?:metadata\.json|summary\.(?:json|md)|distillation/\w+\.jsonl)", _load_reader
)
