"""`ox query`."""

import os
from collections.abc import Sequence

from cli import output
from core.search import quoting
from core.search.meaning import use as meaning
from core.search.ranking import Hit
from core.workspace import cache
from recall import query


def run(
    text: str = "",
    limit: int | str = 5,
    kinds: Sequence[str] = (),
    author: str = "",
    since: str = "",
    until: str = "",
    files: Sequence[str] = (),
    superseded: bool = False,
    local: bool = False,  # SageOx's flag: every search is local
    as_json: bool = False,
) -> int:
    view = cache.of_folder(os.getcwd())
    filters = query.filters(view, kinds, author, since, until, files, superseded)
    with output.showing_progress():
        hits = query.find(view, text, filters, int(limit), output.progress)
    obstacle = meaning.obstacle(view, once=True)
    if obstacle:
        output.message(obstacle, "yellow")
    if as_json:
        output.document({"local_results": [as_fields(hit) for hit in hits]})
        return 0
    for hit in hits:
        output.result(quoting.cut(" ".join(quoting.excerpt(hit, 400).split()), 500), "bold")
        output.result(f"  {quoting.origin(hit, view.key, with_id=False)}; id {quoting.inert(hit.document.id)}")
        output.result(f"  {quoting.inert(quoting.file(hit))}", "dim")
    if not hits:
        output.message(f"Nothing matches. {_next_step()}")
    return 0


def _next_step() -> str:
    from core.workspace import project_file, workspace

    here = workspace.current()
    if here.notice and project_file.leniently(here.root).team:
        return "This project has a shared memory that you have not joined: run `ox init`."
    earlier = (workspace.checkout_of("team", None, name) for name in here.identities if name != here.binding.home)
    if not here.bound and any(each.exists for each in earlier):
        return "This project has records from before it had an origin: run `ox init` to see them again."
    return "Try other words, or fewer filters."


def as_fields(hit: Hit) -> dict[str, object]:
    document = hit.document
    return {
        "id": document.id,
        "title": quoting.cut(document.heading, 200),
        "score": round(hit.score, 6),
        "text": document.text.strip() or document.title,
        "doc_type": document.kind,
        "file_path": quoting.file(hit),
        "source_type": hit.repo.kind,
        "source_id": document.id,
        **({"created_at": document.time} if document.time else {}),
        "author": document.author or None,
        "project": document.project or None,
        "files": list(document.files),
        "note": document.note or None,
        "superseded_by": document.details.get("superseded_by", document.details.get("successor")),
        "older_than": document.details.get("older_than"),
        "duplicates": [each.document.id for each in hit.repeats],
    }
