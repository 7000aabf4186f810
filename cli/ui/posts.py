"""What happens around every form that is posted: it acts once, and it ends in a redirect.

`parts.form` gives each form a one-time id and the address of its page. A repeat, such as a double click, waits for the
first answer and gets that. An answer that is a page, such as a refusal, is kept here and fetched from the form's own
address, so that Back and reload never post again. A client that sends neither field gets its answer directly.
"""

import hashlib
import secrets
import threading
from collections.abc import Hashable
from dataclasses import dataclass, field

from starlette.responses import HTMLResponse, RedirectResponse, Response

from cli.ui import caches, unsaved
from cli.ui.recent import Recent
from cli.ui.request import Page, Redirect, Visit, with_query


@dataclass
class _Post:
    lock: threading.Lock = field(default_factory=threading.Lock)
    answer: Response | None = None


@dataclass
class _KeptPage:
    address: str
    page: Response
    commits: Hashable  # that it was drawn from
    was_shown: bool = False


_POSTS = Recent[_Post](500)
_PAGES = Recent[_KeptPage](50)
_SPENT = Recent[bool](500)


def answer_once(visit: Visit, page: Page) -> Response:
    if not visit.get("once"):
        return page(visit)
    post = _POSTS.add(_digest(visit), _Post())
    with post.lock:
        if post.answer is None:
            _SPENT.add(visit.get("once"), True)
            answer = page(visit)
            if _was_saved(answer):
                unsaved.drop(visit.here, visit.get("form_name"), visit.get("tab_id"))
                _PAGES.drop_where(lambda kept: kept.address == visit.came_from)
            post.answer = _as_redirect(visit, answer)
        return _copy(post.answer)


def is_spent(once: str) -> bool:
    return bool(_SPENT.get(once))


def kept_page(visit: Visit) -> Response | None:
    """The page that a form was answered with, if this address names one. It is shown again only while it is true."""
    kept = _PAGES.get(visit.request.query_params.get("answered"))
    if kept is None or (kept.was_shown and kept.commits != caches.commits(visit.here)):
        return None
    kept.was_shown = True
    return _copy(kept.page)


def _digest(visit: Visit) -> str:
    """The same form with other values, or sent by another button, is no repeat."""
    fields = [(name, value) for name, value in visit.form.multi_items() if isinstance(value, str)]
    return hashlib.sha256(ascii((visit.request.url.path, fields)).encode()).hexdigest()


def _was_saved(answer: Response) -> bool:
    """A preview or a next step is answered with a page, and saves nothing."""
    return isinstance(answer, Redirect) and answer.note.tone != "bad"


def _as_redirect(visit: Visit, answer: Response) -> Response:
    if not (isinstance(answer, HTMLResponse) and visit.came_from):
        return answer
    name = secrets.token_hex(8)
    _PAGES.add(name, _KeptPage(visit.came_from, answer, caches.commits(visit.here)))
    return RedirectResponse(with_query(visit.came_from, answered=name), 303)


def _copy(answer: Response) -> Response:
    """The guard adds its headers to each response that is sent."""
    return Response(answer.body, answer.status_code, dict(answer.headers))
