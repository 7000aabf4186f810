"""What an agent sees: the text that starts its session, why each memory is in or out, and a prompt to try."""

from starlette.responses import Response

from cli.ui import paged
from cli.ui.pages import browse
from cli.ui.request import Routes, Visit
from core.search import quoting
from core.workspace import cache
from flows.sync import notice
from recall import preview, session_start


def start(visit: Visit, template: str = "agent/start.html") -> Response:
    view = cache.of_workspace(visit.here)
    found = notice.primed(view)
    shown = {"shown": (True,), "left": (False,)}.get(visit.get("only"), (True, False))
    rows = [each for each in session_start.reasons(found) if each["shown"] in shown]
    return visit.page(
        template,
        enabled=view.settings["memory.enabled"],
        found=found,
        size=len(found.text.encode(errors="replace")),
        list_lines=view.settings["memory.list_lines"],
        budget=quoting.MOST_BYTES,
        page=paged.of(visit, rows, key=lambda each: str(each["id"])),
    )


def memories(visit: Visit) -> Response:
    return start(visit, "agent/memories.html")


def prompt(visit: Visit) -> Response:
    """It changes nothing, but is posted all the same, to keep prompts out of the browser's history."""
    view = cache.of_workspace(visit.here)
    typed = visit.get("prompt")
    reply = preview.prompt(view, typed) if typed.strip() else None
    results = browse.results(visit, reply.hits if reply else [])
    return visit.page("agent/prompt.html", enabled=view.settings["memory.enabled"], reply=reply, results=results)


ROUTES: Routes = (
    ("GET", "agent", start),
    ("GET", "agent/memories", memories),
    ("GET", "agent/prompt", prompt),
    ("POST", "agent/prompt", prompt),
)
