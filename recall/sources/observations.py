"""Observations as documents."""

from collections.abc import Iterator, Mapping

from recall.document import Document
from teamctx import observations


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    for each in observations.parse(unit, files[unit])[0]:
        yield Document(
            id=each.id,
            kind="observation",
            path=unit,
            text="\n".join(filter(None, (each.text, each.summary, each.rationale))),
            author=each.who,
            time=each.time,
            project=each.project,
        )
