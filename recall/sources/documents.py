"""An imported document as a document of the index. One whose text is in an LFS store is found by its title."""

from collections.abc import Iterator, Mapping

from core import json_values, text
from core.search.document import Document


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    name, extracted = unit.split("/")[-2], f"{unit}extracted.md"
    metadata = json_values.table(json_values.load(files.get(f"{unit}metadata.json")))
    title = json_values.trimmed(metadata.get("title")) or name
    yield Document(
        id=unit.removeprefix("data/docs/").rstrip("/"),
        kind="document",
        path=extracted if extracted in files else f"{unit}metadata.json",
        title=title,
        text=text.leniently(files.get(extracted, b"")).strip() or title,
        author=json_values.trimmed(metadata.get("imported_by")),
        time=json_values.time(metadata.get("created_at")),
    )
