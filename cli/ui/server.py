"""The local web page: the table of its pages, and what happens around each request."""

import socket
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from cli.errors import explained
from cli.ui import caches, guard, posts
from cli.ui.guard import Guard, Keys
from cli.ui.pages import (
    agent,
    api,
    attention,
    browse,
    conflicts,
    conflicts_editor,
    conflicts_log,
    documents,
    home,
    memories,
    memory,
    memory_editor,
    memory_transfer,
    plans,
    settings,
    suggestions,
)
from cli.ui.request import Page, Site, Visit, name_of, refusal
from core.errors import BadInput, OxError
from core.workspace import house_rules, workspace

# The order matters: a memory's id would match "new", and a conflict's would match "log".
PAGES = (
    home, memories, memory_editor, memory_transfer, memory, attention, agent, browse, plans, settings,
    conflicts_log, conflicts, conflicts_editor, suggestions, documents, api,
)  # fmt: skip
_WITHOUT_INDEX = (settings, conflicts_log, conflicts, conflicts_editor, documents, api)
_STATUS = {1: 500, 2: 400, 3: 409}  # by exit status


def _endpoint(site: Site, page: Page) -> Callable[[Request], Awaitable[Response]]:
    def answer(request: Request, form: FormData) -> Response:
        visit = Visit(site, request, site.first, form)
        try:
            # Read again each time, since `ox init` may have bound a project to another team meanwhile.
            projects = {name_of(each): each for each in (workspace.current(site.first.root), *workspace.every())}
            site.projects = projects
            here = projects.get(request.path_params.get("project") or next(iter(projects)))
            if here is None:
                return _missing(visit)
            visit = Visit(site, request, here, form)
            if request.method == "POST":
                return posts.answer_once(visit, partial(_run, page))
            return posts.kept_page(visit) or _run(page, visit)
        except Exception as error:
            return _failure(visit, error)

    async def endpoint(request: Request) -> Response:
        async with request.form(max_files=1, max_fields=20_000, max_part_size=guard.LARGEST_REQUEST) as form:
            if request.method == "POST" and not guard.matches(form.get("key"), site.keys.form):
                return PlainTextResponse(
                    "That form is from an earlier `ox ui`. Go back, copy your text and reload.", 403
                )
            return await run_in_threadpool(answer, request, form)

    return endpoint


def _run(page: Page, visit: Visit) -> Response:
    try:
        with house_rules.of_projects([visit.here]):
            return page(visit)
    except Exception as error:
        return _failure(visit, error)


def _failure(visit: Visit, error: Exception) -> Response:
    """A form goes back to its page, which shows things as they stand."""
    known = explained(error)
    if visit.came_from:
        return visit.then(visit.came_from, refusal(known))
    return visit.page("error.html", status=_STATUS[known.exit_status], message=known.message, hint=known.hint)


def _missing(visit: Visit) -> Response:
    return visit.page("error.html", status=404, message="There is no such page.", hint="")


def application(site: Site) -> Guard:
    base = site.keys.base
    pages = [
        (method, path, page if module in _WITHOUT_INDEX else caches.requiring(caches.INDEX, page))
        for module in PAGES
        for method, path, page in module.ROUTES
    ]
    routes = [
        Route("/", _endpoint(site, caches.requiring(caches.INDEX, home.home))),
        Mount(f"{base}/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        *(Route(f"{base}/{{project}}/{path}", _endpoint(site, page), methods=[method]) for method, path, page in pages),
        Route("/{rest:path}", _endpoint(site, _missing)),
    ]
    return Guard(Starlette(routes=routes), site.keys)


def serve(port: int, announce: Callable[[str], None]) -> None:
    """Runs until it is interrupted. Port 0 takes a free one."""
    here = workspace.current()
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        kind = BadInput if isinstance(error, PermissionError) else OxError
        raise kind(f"Port {port} cannot be used: {error.strerror}.", "Leave out --port to take a free one.") from None
    with listener:
        # Connections inherit it. Without it, each answer after the first waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        site = Site(Keys(listener.getsockname()[1]), here)
        config = uvicorn.Config(
            application(site),
            lifespan="off",
            ws="none",
            log_level="error",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        announce(site.keys.address)
        uvicorn.Server(config).run([listener])
