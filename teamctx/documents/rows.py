"""Imported documents, a folder each under `data/docs/`, as the search index and `ox doctor` read them."""

from collections.abc import Iterator, Mapping

from core import formats, json_values, text
from core.json_values import Record, trimmed
from core.repo.snapshot import Snapshot, blob
from core.search.document import Document

FOLDER = "data/docs"
METADATA = "metadata.json"
TEXT = "extracted.md"
_TYPES = dict.fromkeys(("title", "created_at", "imported_by", "source_oid"), str)


def stored(snapshot: Snapshot, folder: str = FOLDER) -> Iterator[tuple[str, Record]]:
    """The folder and the metadata of each document at or below `folder`."""
    for path, entry in snapshot.walk(folder):
        if path.endswith(f"/{METADATA}"):
            yield path.removesuffix(f"/{METADATA}"), json_values.load(blob(snapshot.checkout, entry.id)) or {}


def malformed(snapshot: Snapshot) -> Iterator[str]:
    for folder, metadata in stored(snapshot):
        why = formats.NEWER if formats.is_newer(metadata.get("version"), 1) else formats.fault(metadata, _TYPES)
        if why or not metadata:
            yield f"{folder}/{METADATA}: {why or 'it describes no document'}"


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    metadata = json_values.load(files.get(unit + METADATA)) or {}
    title = trimmed(metadata, "title") or unit.split("/")[-2]
    name = unit.removeprefix(f"{FOLDER}/").rstrip("/")
    no_text = "" if unit + TEXT in files else f"its text is not here: `ox import --show {name}` fetches it"
    yield Document(
        id=name,
        kind="document",
        path=unit + (TEXT if unit + TEXT in files else METADATA),
        title=title,
        text=text.leniently(files.get(unit + TEXT, b"")).strip() or title,
        author=trimmed(metadata, "imported_by"),
        time=json_values.time(metadata, "created_at"),
        note=formats.NEWER if formats.is_newer(metadata.get("version"), 1) else no_text,
        keys=[
            *(("oid", oid) for oid in {trimmed(metadata, "source_oid"), trimmed(metadata, "text_oid")}),
            ("project", trimmed(metadata, "project")),
            ("source", f"{trimmed(metadata, 'project')} {trimmed(metadata, 'source_path')}"),
        ],
    )
