"""Importing memories from an upload, with a preview first, and exporting them as a download."""

import io
import secrets
import tarfile
import time
from typing import Any

from starlette.datastructures import UploadFile
from starlette.responses import RedirectResponse, Response

from cli.ui import paged
from cli.ui.request import Note, Routes, Visit, refusal
from core import wording
from core.errors import BadInput, OxError
from flows.imports import export as exporter
from flows.imports import formats, importer, source
from flows.imports.reading import Reading

_KEPT_UPLOADS = 3
_UPLOADS: dict[str, tuple[str, str, Reading]] = {}  # the file's name, its format and what it holds


def _page(visit: Visit, error: OxError | None = None) -> Response:
    return visit.page("memories/transfer.html", refusal(error) if error else None, formats=list(formats.FORMATS))


def upload(visit: Visit) -> Response:
    file = visit.form.get("file")
    try:
        if not isinstance(file, UploadFile) or not file.filename:
            raise BadInput("No file was chosen.", "Choose one to import.")
        opened = source.of_bytes(file.filename, file.file.read())
        form = visit.get("format") or formats.recognise(opened)
        name = secrets.token_hex(8)
        _UPLOADS[name] = opened.name, form, formats.read(opened, form)
    except OxError as error:
        return _page(visit, error)
    for old in list(_UPLOADS)[:-_KEPT_UPLOADS]:
        _UPLOADS.pop(old, None)
    return visit.then(visit.url("memories", "import", name), Note("Nothing is imported until you confirm.", "warn"))


def _uploaded(visit: Visit) -> tuple[str, str, Reading]:
    if found := _UPLOADS.get(visit.get("upload")):
        return found
    raise BadInput("That upload is no longer here.", "Upload the file again.")


def preview(visit: Visit) -> Response:
    name, form, reading = _uploaded(visit)
    chosen = visit.get("source") or "".join(reading.projects[:1])
    scope = visit.get("scope", "project")
    report = importer.report(importer.plan(visit.here, reading, chosen, scope))
    lists = {key: paged.of(visit, report[key]) for key in ("memories", "skipped", "not_carried")}
    page = max(lists.values(), key=lambda each: each.total)
    return visit.page(
        "memories/import.html",
        name=name,
        form=form,
        projects=reading.projects,
        chosen=chosen,
        scope=scope,
        report=report,
        lists={key: each.rows if each.number == page.number else [] for key, each in lists.items()},
        page=page,
    )


def confirm(visit: Visit) -> Response:
    if visit.get("preview"):
        choices: dict[str, Any] = {name: visit.get(name) for name in ("source", "scope")}
        return RedirectResponse(visit.url("memories", "import", visit.get("upload"), **choices), 303)
    name, _, reading = _uploaded(visit)
    planned = importer.plan(visit.here, reading, visit.get("source"), visit.get("scope", "project"))
    importer.apply(visit.here, planned, source_name=name)
    _UPLOADS.pop(visit.get("upload"), None)
    report = importer.report(planned)
    said = f"Imported {wording.count(report['imported'], 'memory', 'memories')}"
    said += f" and updated {report['updated']:,}." if report["updated"] else "."
    return visit.wrote(visit.url("memories"), Note(said))


def _archive(notes: dict[str, bytes]) -> bytes:
    """A tar archive, since that can be imported again as it is."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in notes.items():
            member = tarfile.TarInfo(f"memories/{name}")
            member.size = len(content)
            member.mtime = int(time.time())
            member.mode = 0o600
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def export(visit: Visit) -> Response:
    scopes = visit.request.query_params.getlist("scope")
    if not scopes:
        return _page(visit, BadInput("No scope was chosen.", "Tick at least one to export."))
    memories = exporter.in_scopes(visit.here, scopes)
    if visit.get("format") == "markdown":
        content = _archive(exporter.as_markdown(memories))
        name = "memories.tar.gz"
        kind = "application/gzip"
    else:
        content = exporter.as_json(memories)
        name = "memories.json"
        kind = "application/json"
    return Response(content, media_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})


ROUTES: Routes = (
    ("GET", "memories/transfer", _page),
    ("POST", "memories/import", upload),
    ("GET", "memories/import/{upload}", preview),
    ("POST", "memories/import/{upload}", confirm),
    ("GET", "memories/export", export),
)
