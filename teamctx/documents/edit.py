"""Imports a document. With no LFS store to point into, the text itself is kept in git."""

import hashlib
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from core import clock, ids, json_values, markdown, text
from core.errors import BadInput
from core.json_values import Record, trimmed
from core.repo import lfs, store
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.search import records, refresh
from core.search.searcher import Searcher
from core.workspace import locate, worktrees
from core.workspace.workspace import Workspace
from teamctx import fields, rulings
from teamctx.documents.rows import FOLDER, METADATA, TEXT, stored
from teamctx.documents.source import SOURCE
from teamctx.rulings import Ruling

LARGEST_TEXT = 1_000_000
LARGEST_ORIGINAL = 100_000_000
_BINARY_START = re.compile(rb"%PDF-|PK\x03\x04|\{\\rtf|\x89PNG|\xff\xd8\xff|GIF8|\x1f\x8b|\xd0\xcf\x11")


@dataclass(frozen=True)
class Source:
    file: Path
    original: bytes
    text: str

    @property
    def oids(self) -> dict[str, str]:
        hashed = {"source_oid": self.original, "text_oid": self.text.encode()}
        return {name: f"sha256:{hashlib.sha256(data).hexdigest()}" for name, data in hashed.items()}


def local_file(name: str) -> Path:
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", name):
        raise BadInput("ox does not fetch URLs.", "Download it as text, then import the file.")
    return locate.file(name)


def read_text(file: Path, limit: int, way_out: str) -> tuple[bytes, str]:
    data = text.read_bytes(file, limit)
    if _BINARY_START.match(data):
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


def known(snapshot: Snapshot, source: Source, folders: Sequence[str] = (FOLDER,)) -> Record | None:
    """The earlier import, in these folders, of the same file or of the same text saved in another way."""
    oids = source.oids
    for folder, metadata in (each for top in folders for each in stored(snapshot, top)):
        if any(metadata.get(name) == oid for name, oid in oids.items()):
            return {"title": trimmed(metadata, "title"), "source_oid": trimmed(metadata, "source_oid"), "path": folder}
    return None


def new(source: Source, title: str, time: str, author: str, place: Record | None = None) -> tuple[Record, list[Write]]:
    import mimetypes

    headings = markdown.headings(markdown.without_front_matter(source.text)[:2000])
    default_title = next((each.text for each in headings if each.markup == "#" and each.text), source.file.stem)
    title = fields.checked_line(title or default_title[: fields.LONGEST_TITLE], "The title")
    folder = f"{FOLDER}/{time[:10].replace('-', '/')}/{fields.folder_name(title, ids.new())}"
    is_markdown = source.file.suffix.lower() in (".md", ".markdown")
    metadata = {
        "version": "1",
        "title": title,
        "source_filename": fields.checked_line(source.file.name, "The file's name", 255),
        "content_type": "text/markdown" if is_markdown else mimetypes.guess_type(source.file)[0] or "text/plain",
        "source_size": len(source.original),
        **source.oids,
        "created_at": time,
        "imported_at": clock.stamp(),
        "path": folder,
        "sidecars": {},
        "imported_by": author,
        **(place or {}),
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
    session: str = "",
) -> Record:
    """Stores a document, unless it is there already. Returns its metadata, with a `status`.

    It replaces the project's earlier imports from the same path, whose ids are under `replaced`.
    """
    source = read(local_file(file), locate.file(extracted) if extracted else None, redact)
    place = json_values.filled(project=here.key, source_path=_source_path(here, source.file), session=session)
    metadata, writes = new(source, title, fields.time_of(date), here.author.name, place)
    sources = [f"{project} {place['source_path']}" for project in (here.key, *here.identities)]
    with records.opened(here, SOURCE, "team", also=[rulings.SOURCE]) as searcher:
        # Another project's copy will not do, since that project may replace it.
        copies = _current(searcher, oid=source.oids.values(), project=("", here.key, *here.identities))
        outdated = tuple(name for name in _current(searcher, source=sources) if name not in copies)
    earlier = None if force else known(Snapshot.of(here.checkout("team")), source, [f"{FOLDER}/{id}" for id in copies])
    result = {"status": "already_imported", **earlier} if earlier else {"status": "imported", **metadata}
    name = str(result["path"]).removeprefix(f"{FOLDER}/")
    writes = [] if earlier else writes
    if outdated:
        writes.append(
            rulings.new_file(Ruling(outdated, replaces=outdated, successor=name, session=session), here.author)
        )
    if writes:
        checkout = here.open("team")
        store.save(checkout, writes, f"import: {metadata['title']}"[:72] + "\n", here.author)
        refresh.catch_up(checkout, [SOURCE])
    return {**result, "id": name, "replaced": list(outdated)}


def _current(searcher: Searcher, **keys: Collection[str]) -> list[str]:
    found = records.find(searcher, records.Query("document", keys), "oldest")
    return [hit.document.id for hit in found if not hit.document.state]


def _source_path(here: Workspace, file: Path) -> str:
    """From the project's root. A path outside is one person's own, and its folders are not for the team to read."""
    path = worktrees.relative(str(file), str(here.root))
    if path.partition("/")[0] != "..":
        return json_values.string(path)
    return "outside:" + hashlib.sha256(os.fsencode(f"{here.author.email} {file.resolve()}")).hexdigest()[:16]
