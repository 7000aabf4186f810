"""Retractions, as the ids that they take out of recall."""

from collections.abc import Iterator, Mapping

from core.search.document import RETRACTION, Document
from teamctx import rulings


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    for name in (rulings.parse(files[unit]) or rulings.Ruling()).retracts:
        yield Document(id=name, kind=RETRACTION, path=unit, text="")
