"""Imported documents, under `data/docs/`. With no LFS store to point into, the text itself is kept in git."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from core import clock, formats, ids, json_values, text
from core.errors import BadInput
from core.json_values import Record, trimmed
from core.repo import lfs, store
from core.repo.pending import Write
from core.repo.snapshot import Snapshot, blob
from core.search import refresh
from core.search.document import Document
from core.workspace import locate
from core.workspace.workspace import Workspace
from teamctx import fields

FOLDER = "data/docs"
METADATA = "metadata.json"
TEXT = "extracted.md"
LARGEST_TEXT = 1_000_000
LARGEST_ORIGINAL = 100_000_000
_BINARY = re.compile(
    rb"%PDF-|PK\x03\x04|\{\\rtf|\x89PNG|\xff\xd8\xff|GIF8|\x1f\x8b|\xd0\xcf\x11"
)  # how such files start
_TYPES = dict.fromkeys(("title", "created_at", "imported_by", "source_oid"), str)


@dataclass(frozen=True)
class Source:
    file: Path
    original: bytes
    text: str


def local_file(name: str) -> Path:
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", name):
        raise BadInput("ox does not fetch URLs.", "Download it as text, then import the file.")
    return locate.file(name)


def read_text(file: Path, limit: int, way_out: str) -> tuple[bytes, str]:
    data = text.read_bytes(file, limit)
    if _BINARY.match(data):
        raise BadInput(f"{file} is not a text file.", way_out)
    if lfs.is_pointer(data):
        raise BadInput(f"{file} is a Git LFS pointer, not the file itself.", "Fetch it with `git lfs pull`.")
    content = text.decode(data, str(file))
    if not content.strip():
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


def _stored(snapshot: Snapshot) -> Iterator[tuple[str, Record]]:
    """Each document's folder and metadata."""
    for path, entry in snapshot.walk(FOLDER):
        if path.endswith(f"/{METADATA}"):
            yield path.removesuffix(f"/{METADATA}"), json_values.load(blob(snapshot.checkout, entry.id)) or {}


def known(snapshot: Snapshot, source: Source) -> Record | None:
    """The earlier import of the same file, or of the same text saved in another way."""
    oids = {"source_oid": _oid(source.original), "text_oid": _oid(source.text.encode())}
    for folder, metadata in _stored(snapshot):
        if any(metadata.get(name) == oid for name, oid in oids.items()):
            return {"title": trimmed(metadata, "title"), "source_oid": trimmed(metadata, "source_oid"), "path": folder}
    return None


def new(source: Source, title: str, time: str, author: str) -> tuple[Record, list[Write]]:
    import mimetypes

    heading = re.search(r"^# +(\S.*)", source.text[:2000], re.MULTILINE)
    default_title = heading[1] if heading else source.file.stem
    title = fields.checked_line(title or default_title[: fields.LONGEST_TITLE], "The title")
    folder = f"{FOLDER}/{time[:10].replace('-', '/')}/{fields.folder_name(title, ids.new())}"
    is_markdown = source.file.suffix.lower() in (".md", ".markdown")
    metadata = {
        "version": "1",
        "title": title,
        "source_filename": fields.checked_line(source.file.name, "The file's name", 255),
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


def import_document(
    here: Workspace,
    file: str,
    *,
    title: str = "",
    date: str = "",
    extracted: Path | None = None,
    force: bool = False,
    redact: bool = False,
) -> Record:
    """Stores a document, unless it is there already. Returns its metadata, with a `status`."""
    source = read(local_file(file), locate.file(extracted) if extracted else None, redact)
    metadata, writes = new(source, title, fields.time_of(date), here.author.name)
    earlier = None if force else known(Snapshot.of(here.checkout("team")), source)
    if earlier:
        return {"status": "already_imported", **earlier}
    checkout = here.open("team")
    store.save(checkout, writes, f"import: {metadata['title']}"[:72] + "\n", here.author)
    refresh.now(checkout)
    return {"status": "imported", **metadata}


def _is_newer(metadata: Record) -> bool:
    return formats.is_newer(metadata.get("version"), 1)


def malformed(snapshot: Snapshot) -> Iterator[str]:
    for folder, metadata in _stored(snapshot):
        why = formats.NEWER if _is_newer(metadata) else fields.fault(metadata, _TYPES)
        if why or not metadata:
            yield f"{folder}/{METADATA}: {why or 'it describes no document'}"


def index_rows(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    metadata = json_values.load(files.get(unit + METADATA)) or {}
    title = trimmed(metadata, "title") or unit.split("/")[-2]
    yield Document(
        id=unit.removeprefix(f"{FOLDER}/").rstrip("/"),
        kind="document",
        path=unit + (TEXT if unit + TEXT in files else METADATA),
        title=title,
        text=text.leniently(files.get(unit + TEXT, b"")).strip() or title,
        author=trimmed(metadata, "imported_by"),
        time=json_values.time(metadata, "created_at"),
        note=formats.NEWER if _is_newer(metadata) else "",
    )
