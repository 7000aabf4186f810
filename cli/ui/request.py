"""One request, as a page's function sees it: the project, the fields, and the ways to answer."""

import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from cli.ui import sync_state
from cli.ui.guard import Keys
from cli.ui.recent import Recent
from cli.ui.rendering import TEMPLATES
from core import paging
from core.errors import NeedsPerson, OxError
from core.workspace import background, project
from core.workspace.workspace import Workspace

NAVIGATION = {
    "": "Home",
    "attention": "Needs attention",
    "conflicts": "Conflicts",
    "suggestions": "Suggestions",
    "browse": "Plans",
    "memories": "Memories",
    "browse/summaries": "Summaries",
    "browse/sessions": "Sessions",
    "browse/discussions": "Discussions",
    "agent": "What an agent sees",
    "settings": "Settings",
}
_LISTED_UNDER = {"digest": "", "browse/plans": "browse", "browse/summary": "browse/summaries"}
_NOTE_SECONDS = 5  # for which a note is shown again, since a double click fetches its page twice
_KEPT_NOTES = 200
_KEPT_PAGES = 200


@dataclass(frozen=True)
class Note:
    """A message for the next page. It waits on the server, so that no link can put words there."""

    text: str
    tone: str = "good"  # or "warn" or "bad"
    undo: Callable[[], str] | None = None  # takes the change back, and says so
    status: int = 200  # of the page that it heads
    projects: tuple[Workspace, ...] = ()  # that were changed, where they are not just the page's own


class Redirect(RedirectResponse):
    """To a page that shows a note."""

    def __init__(self, address: str, note: Note) -> None:
        super().__init__(address, 303)
        self.note = note


def refusal(error: OxError, outcome: str = "") -> Note:
    """For a form that is shown again. An `outcome` takes the place of the error's hint."""
    text = f"{error.message} {outcome}" if outcome else str(error)
    return Note(text, "bad", status=409 if isinstance(error, NeedsPerson) else 400)


@dataclass(frozen=True)
class PagesBefore:
    """What a person has seen of a list by the time that they press Next."""

    rows: paging.Shown = frozenset()
    after: str = ""  # in the address of the last of those pages


@dataclass
class Site:
    keys: Keys
    first: Workspace  # the project in which `ox ui` was started
    projects: dict[str, Workspace] = field(default_factory=dict)  # by their name in an address
    notes: dict[str, Note] = field(default_factory=dict)
    first_shown: dict[str, float] = field(default_factory=dict)  # by a note's name
    pages_before: Recent[PagesBefore] = field(default_factory=lambda: Recent(_KEPT_PAGES))  # by `after` in an address
    started: float = field(default_factory=time.time)


def name_of(here: Workspace) -> str:
    return project.short_name(here.binding.home)


def _query(values: Mapping[str, object]) -> str:
    asked = urlencode({name: value for name, value in values.items() if value}, errors="replace")
    return f"?{asked}" if asked else ""


def with_query(address: str, **changes: object) -> str:
    """An empty value takes its name out of the query."""
    path, _, asked = address.partition("?")
    return path + _query(dict(parse_qsl(asked)) | changes)


@dataclass(frozen=True)
class Visit:
    site: Site
    request: Request
    here: Workspace
    form: FormData

    def get(self, name: str, default: str = "") -> str:
        """A part of the path, else a form's field, else one of the query. Line ends are LF."""
        sources: tuple[Mapping[str, object], ...] = (self.request.path_params, self.form, self.request.query_params)
        value = next((source[name] for source in sources if name in source), default)
        return value.replace("\r\n", "\n") if isinstance(value, str) else default

    def all(self, name: str) -> list[str]:
        return [each for each in self.form.getlist(name) if isinstance(each, str)]

    def number(self, name: str, default: int = 1) -> int:
        typed = self.get(name)
        return int(typed) if typed.isascii() and typed.isdigit() and len(typed) < 10 else default

    def url(self, *parts: object, of: Workspace | None = None, **query: object) -> str:
        """An address in this project, or in the one that `of` names. Empty values of the query are left out."""
        path = "/".join(quote(str(part), safe="", errors="replace") for part in parts)
        return f"{self.site.keys.base}/{name_of(of or self.here)}/{path}{_query(query)}"

    @property
    def section(self) -> str:
        return self._path_in_project.partition("/")[0]

    @property
    def _path_in_project(self) -> str:
        return "/".join(self.request.url.path.split("/")[3:])

    @property
    def came_from(self) -> str:
        """The page that a posted form stood on, if it says."""
        address = next(iter(self.all("came_from")), "")
        return address if address.startswith(f"{self.site.keys.base}/") else ""

    @property
    def current(self) -> str:
        """Its entry in the side bar, if it has one."""
        path = "/".join(self.request.url.path.split("/")[3:5])
        if path in _LISTED_UNDER:
            return _LISTED_UNDER[path]
        return path if path in NAVIGATION or self.section == "browse" else self.section

    def again(self, **changes: object) -> str:
        """This page's address, with its filters and without its note."""
        own = self.url(*self.request.scope["path"].split("/")[3:]) + _query(self.request.query_params)
        return with_query(self.came_from or own, **{"note": "", "token": "", "answered": ""} | changes)

    @property
    def shown_rows(self) -> paging.Shown:
        """Those of this list's earlier pages, if Next led here."""
        return self._pages_before.rows

    @property
    def _pages_before(self) -> PagesBefore:
        return self.site.pages_before.get(self.get("after")) or PagesBefore()

    def previous_page(self, number: int) -> str:
        return self.again(page=number - 1, after=self._pages_before.after if number > 2 else "")

    def next_page(self, number: int, shown: paging.Shown) -> str:
        before = PagesBefore(shown, self.get("after"))
        name = f"{abs(hash(before)):x}"
        self.site.pages_before.add(name, before)
        return self.again(page=number + 1, after=name)

    def new_id(self) -> str:
        return secrets.token_hex(8)

    def back(self, default: str) -> str:
        """Where a form's `back` field leads, if that is one of our pages."""
        return self.get("back") if self.get("back").startswith(f"{self.site.keys.base}/") else default

    def page(self, template: str, note: Note | None = None, status: int = 200, **values: object) -> Response:
        if note is None and status != 202:  # a page that waits leaves it for the one that follows
            note = self._waiting_note()
        html = TEMPLATES.get_template(template).render(visit=self, url=self.url, note=note, nav=NAVIGATION, **values)
        return HTMLResponse(html.encode(errors="replace"), note.status if note else status)

    def _waiting_note(self) -> Note | None:
        """A note tells of one moment, so a reload or a bookmark does not bring it back."""
        name = self.get("note")
        note = self.site.notes.get(name)
        now = time.monotonic()
        if note and now - self.site.first_shown.setdefault(name, now) < _NOTE_SECONDS:
            return note
        return None

    def then(self, address: str, note: Note) -> Response:
        """Ends a form by going to an address from `url`, so that reloading does not send the form again."""
        notes = self.site.notes
        name = secrets.token_hex(8)
        notes[name] = note
        for old in list(notes)[:-_KEPT_NOTES]:
            notes.pop(old, None)
            self.site.first_shown.pop(old, None)
        return Redirect(f"{address}{'&' if '?' in address else '?'}note={name}", note)

    def wrote(self, address: str, note: Note) -> Response:
        """As `then`, after a change that teammates should get without waiting for the timer."""
        projects = {each.root: each for each in note.projects or [self.here]}
        for root in filter(Path.is_dir, projects):
            background.sync_soon(str(root))
        delay = next(filter(None, map(sync_state.delay, projects.values())), "")
        if delay:
            note = replace(note, text=f"{note.text} {delay}", tone="bad" if note.tone == "bad" else "warn")
        return self.then(address, note)


Page = Callable[[Visit], Response]
Routes = tuple[tuple[str, str, Page], ...]  # method, path below the project, function
