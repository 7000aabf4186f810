"""Imported documents, under `data/docs/`. With no LFS store to point into, the text itself is kept in git."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from core import clock, json_values, text
from core.errors import BadInput
from core.json_values import Record
from core.repo import lfs
from core.repo.pending import Write
from core.repo.snapshot import Snapshot, blob
from core.search.document import Document
from teamctx import fields

FOLDER, METADATA, TEXT = "data/docs", "metadata.json", "extracted.md"
LARGEST_TEXT, LARGEST_ORIGINAL = 1_000_000, 100_000_000
_BINARY_STARTS = (
    b"%PDF-",
    b"PK\x03\x04",
    b"{\\rtf",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"\x1f\x8b",
    b"\xd0\xcf\x11",
)


@dataclass(frozen=True)
class Source:
    file: Path
    original: bytes
    text: str


def local_file(name: str) -> Path:
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", name):
        raise BadInput("ox does not fetch URLs.", "Download it as text, then import the file.")
    return Path(name)


def read_text(file: Path, limit: int, way_out: str) -> tuple[bytes, str]:
    data = text.read_bytes(file, limit)
    if data.startswith(_BINARY_STARTS):
        raise BadInput(f"{file} is not a text file.", way_out)
    if lfs.is_pointer(data):
        raise BadInput(f"{file} is a Git LFS pointer, not the file itself.", "Fetch it with `git lfs pull`.")
    if not (content := text.decode(data, str(file))).strip():
        raise BadInput(f"{file} is empty.", "Nothing was stored.")
    return data, content


def read(file: Path, extracted: Path | None, redact: bool) -> Source:
    way_out = "Convert it, with pdftotext or pandoc for example, and name the result with --text."
    data, content = read_text(extracted or file, LARGEST_TEXT, way_out)
    safe = fields.without_secrets(content, str(extracted or file), redact)
    if safe != content:
        data = safe.encode()  # the original's hash would let a reader test guesses at the secret
    elif extracted:
        data = text.read_bytes(file, LARGEST_ORIGINAL)
    return Source(file, data, safe.strip("\n") + "\n")


def _oid(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def _every(snapshot: Snapshot) -> Iterator[tuple[str, Record]]:
    for path, entry in snapshot.walk(FOLDER):
        if path.endswith(f"/{METADATA}"):
            yield (
                path.removesuffix(f"/{METADATA}"),
                json_values.table(json_values.load(blob(snapshot.checkout, entry.id))),
            )


def known(snapshot: Snapshot, source: Source) -> Record | None:
    """The earlier import of the same file, or of the same text saved in another way."""
    oids = {"source_oid": _oid(source.original), "text_oid": _oid(source.text.encode())}
    for folder, metadata in _every(snapshot):
        if any(metadata.get(name) == oid for name, oid in oids.items()):
            stated = {name: json_values.trimmed(metadata.get(name)) for name in ("title", "source_oid")}
            return stated | {"path": folder}
    return None


def new(source: Source, title: str, time: str, author: str) -> tuple[Record, list[Write]]:
    import mimetypes

    from uuid6 import uuid7

    heading = re.search(r"^# +(\S.*)", source.text[:2000], re.MULTILINE)
    title = fields.typed(title or (heading[1] if heading else source.file.stem)[: fields.LONGEST_TITLE], "The title")
    folder = f"{FOLDER}/{time[:10].replace('-', '/')}/{fields.folder_name(title, str(uuid7()))}"
    is_markdown = source.file.suffix.lower() in (".md", ".markdown")
    metadata = {
        "version": "1",
        "title": title,
        "source_filename": fields.typed(source.file.name, "The file's name", 255),
        "content_type": "text/markdown" if is_markdown else mimetypes.guess_type(source.file)[0] or "text/plain",
        "source_size": len(source.original),
        "source_oid": _oid(source.original),
        "created_at": time,
        "imported_at": clock.stamp(),
        "path": folder,
        "sidecars": {},
        "text_oid": _oid(source.text.encode()),
        "imported_by": author,
    }
    files = {METADATA: json_values.dump(metadata), TEXT: source.text.encode()}
    return metadata, [Write(f"{folder}/{name}", data) for name, data in files.items()]


def malformed(snapshot: Snapshot) -> Iterator[str]:
    return (f"{folder}/{METADATA}: it describes no document" for folder, metadata in _every(snapshot) if not metadata)


def index_rows(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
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
