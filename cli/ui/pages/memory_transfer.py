"""Importing memories from an upload, with a preview first, and exporting them as a download."""

import io
import secrets
import tarfile
import time
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import UploadFile
from starlette.responses import RedirectResponse, Response

from cli.ui import caches, paged
from cli.ui.recent import Recent
from cli.ui.request import Note, Routes, Visit, refusal
from core import wording
from core.errors import BadInput, OxError
from core.workspace.workspace import Workspace
from flows.imports import batches, formats, importer, source
from flows.imports import export as exporter
from flows.imports.reading import Reading

_LISTED_IMPORTS = 10


@dataclass
class _Upload:
    """The choices stay with it, so that no step of the import can lose them."""

    name: str
    format: str
    reading: Reading
    source: str  # the source's project
    scope: str = "project"


_UPLOADS = Recent[_Upload](3)


def _page(visit: Visit, error: OxError | None = None) -> Response:
    return visit.page(
        "memories/transfer.html",
        refusal(error) if error else None,
        formats=list(formats.FORMATS),
        imports=batches.listed(visit.here)[::-1][:_LISTED_IMPORTS],
    )


def upload(visit: Visit) -> Response:
    file = visit.form.get("file")
    try:
        if not isinstance(file, UploadFile) or not file.filename:
            raise BadInput("No file was chosen.", "Choose one to import.")
        opened = source.of_bytes(file.filename, file.file.read())
        form = visit.get("format") or formats.recognise(opened)
        reading = formats.read(opened, form)
    except OxError as error:
        return _page(visit, error)
    name = secrets.token_hex(8)
    _UPLOADS.add(name, _Upload(opened.name, form, reading, "".join(reading.projects[:1])))
    return visit.then(visit.url("memories", "import", name), Note("Nothing is imported until you confirm.", "warn"))


def _uploaded(visit: Visit) -> _Upload:
    """With the choices that this request makes."""
    found = _UPLOADS.get(visit.get("upload"))
    if found is None:
        raise BadInput("That upload has been imported, or is no longer here.", "Import and export lists the imports.")
    found.source = visit.get("source") or found.source
    found.scope = visit.get("scope") or found.scope
    return found


def preview(visit: Visit) -> Response:
    file = _uploaded(visit)
    here = visit.here
    source_project = file.source
    scope = file.scope
    question = (visit.get("upload"), source_project, scope)

    def work_out() -> dict[str, Any]:
        return importer.report(importer.plan(here, file.reading, source_project, scope))

    # Planning reads every memory, which paging should not do again.
    waiting = caches.waiting_page(visit, caches.of_result("Comparing it with your memories", question, work_out))
    if waiting:
        return waiting
    report = caches.cached(here, question, work_out)
    lists = {key: paged.of(visit, report[key]) for key in ("memories", "skipped", "not_carried")}
    page = max(lists.values(), key=lambda each: each.total)
    return visit.page(
        "memories/import.html",
        name=file.name,
        form=file.format,
        projects=file.reading.projects,
        chosen=source_project,
        scope=scope,
        report=report,
        lists={key: each.rows if each.number == page.number else [] for key, each in lists.items()},
        page=page,
    )


def confirm(visit: Visit) -> Response:
    here = visit.here
    file = _uploaded(visit)
    if visit.get("preview"):  # its value is the page to show
        return RedirectResponse(visit.url("memories", "import", visit.get("upload"), page=visit.number("preview")), 303)
    planned = importer.plan(here, file.reading, file.source, file.scope)
    importer.apply(here, planned, source_name=file.name)
    _UPLOADS.drop(visit.get("upload"))
    report = importer.report(planned)
    batch = report["import"]
    said = f"Imported {wording.count(report['imported'], 'memory', 'memories')} from {file.name}"
    said += f", {report['personal']:,} of them for you alone" if report["personal"] else ""
    said += f", and updated {report['updated']:,}." if report["updated"] else "."
    note = Note(said, undo=(lambda: _undo(here, batch)) if batch else None)
    return visit.wrote(visit.url("memories", **{"import": batch}), note)


def _undo(here: Workspace, batch: str) -> str:
    outcome = batches.undo_import(here, batch)
    said = f"Undid the import for {wording.count(len(outcome['undone']), 'memory', 'memories')}."
    kept = [f"“{each['title']}”" for each in outcome["kept"]]
    return f"{said} Kept what has changed since: {wording.some(kept)}." if kept else said


def undo_import(visit: Visit) -> Response:
    return visit.wrote(visit.url("memories", "transfer"), Note(_undo(visit.here, visit.get("import"))))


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
    ("POST", "memories/undo-import", undo_import),
    ("GET", "memories/import/{upload}", preview),
    ("POST", "memories/import/{upload}", confirm),
    ("GET", "memories/export", export),
)
