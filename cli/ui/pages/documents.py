"""A document that a search found: one imported into the team context, or one of the project's own."""

from starlette.responses import Response

from cli.ui.request import Routes, Visit
from core import markdown, settings, text
from core.errors import BadInput
from core.repo import git, lfs
from core.repo.snapshot import Snapshot
from teamctx.documents import rows
from teamctx.project_docs import places


def imported(visit: Visit) -> Response:
    folder = f"{rows.FOLDER}/{visit.get('id')}/"
    team = visit.here.checkout("team")
    snapshot = Snapshot.of(team)
    paths = (folder + rows.METADATA, folder + rows.TEXT) if _is_plain(folder) else ()
    stored = {path: lfs.content(str(team.path), snapshot.read(path)) for path in paths}
    files = {path: data for path, data in stored.items() if data is not None}
    if not files:
        raise BadInput("There is no such document.", "Search for it again.")
    document = next(rows.documents(folder, files))
    facts = ["Imported document", document.author, document.note]
    return _page(visit, document.title, document.text, facts, document.time)


def of_project(visit: Visit) -> Response:
    """Only a file that the search reads, and as it is committed."""
    path = visit.get("path")
    here = visit.here
    kind = places.kind_of(path, settings.text("docs.paths", here.key)) if _is_plain(path) else ""
    data = git.in_project(str(here.root), "cat-file", "blob", f"HEAD:{path}") if kind else None
    if data is None:
        raise BadInput(f"{path[:100]!r} is none of this project's committed docs.", "Search for it again.")
    body = markdown.without_front_matter(text.leniently(data))
    title = next((each.text for each in markdown.headings(body)), path)
    return _page(visit, title, body, [f"{kind.capitalize()} in this project", path], "")


def _is_plain(path: str) -> bool:
    return path.isprintable() and not {"", ".", ".."}.intersection(path.removesuffix("/").split("/"))


def _page(visit: Visit, title: str, body: str, facts: list[str], time: str) -> Response:
    body = body.lstrip().removeprefix(f"# {title}\n")
    return visit.page("browse/document.html", subject=title, body=body, facts=facts, time=time)


ROUTES: Routes = (("GET", "browse/document", imported), ("GET", "browse/file", of_project))
