"""Observations as documents."""

from collections.abc import Iterator, Mapping

from core.search.document import Document
from teamctx import observations


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    for each in observations.parse(unit, files[unit])[0]:
        # What a shared session's end leaves. A fact that was learnt in a session is a record of its own.
        is_pointer = each.source_type == "session" and each.text == f"Session: {each.source_title}"
        yield Document(
            id=each.id,
            kind="observation",
            path=unit,
            text="\n".join(filter(None, (each.text, each.summary, each.rationale))),
            author=each.who,
            time=each.time,
            project=each.project,
            details={"points_to": each.source_ref} if is_pointer else None,
        )
