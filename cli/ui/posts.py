"""What happens around every form that is posted: it acts once, and it ends in a redirect.

`parts.form` gives each form a one-time id and the address of its page. A repeat, such as a double click, waits for the
first answer and gets that. An answer that is a page, such as a refusal, is kept here and fetched from the form's own
address, so that Back and reload never post again. A client that sends neither field gets its answer directly.
"""

import hashlib
import secrets
import threading
from dataclasses import dataclass, field

from starlette.responses import HTMLResponse, RedirectResponse, Response

from cli.ui import unsaved
from cli.ui.recent import Recent
from cli.ui.request import Page, Redirect, Visit, with_query


@dataclass
class _Post:
    lock: threading.Lock = field(default_factory=threading.Lock)
    answer: Response | None = None


_POSTS = Recent[_Post](500)
_PAGES = Recent[Response](50)
_SPENT = Recent[bool](500)


def answer_once(visit: Visit, page: Page) -> Response:
    if not visit.get("once"):
        return page(visit)
    post = _POSTS.add(_digest(visit), _Post())
    with post.lock:
        if post.answer is None:
            _SPENT.add(visit.get("once"), True)
            answer = page(visit)
            if not _is_refusal(answer):
                unsaved.drop(visit.here, visit.get("form_name"))
            post.answer = _as_redirect(visit, answer)
        return _copy(post.answer)


def is_spent(once: str) -> bool:
    return bool(_SPENT.get(once))


def kept_page(visit: Visit) -> Response | None:
    """The page that a form was answered with, if this address names one."""
    page = _PAGES.get(visit.request.query_params.get("answered"))
    return page and _copy(page)


def _digest(visit: Visit) -> str:
    """The same form with other values, or sent by another button, is no repeat."""
    fields = [(name, value) for name, value in visit.form.multi_items() if isinstance(value, str)]
    return hashlib.sha256(ascii((visit.request.url.path, fields)).encode()).hexdigest()


def _is_refusal(answer: Response) -> bool:
    return answer.status_code >= 400 or (isinstance(answer, Redirect) and answer.note.tone == "bad")


def _as_redirect(visit: Visit, answer: Response) -> Response:
    if not (isinstance(answer, HTMLResponse) and visit.came_from):
        return answer
    name = secrets.token_hex(8)
    _PAGES.add(name, answer)
    return RedirectResponse(with_query(visit.came_from, answered=name), 303)


def _copy(answer: Response) -> Response:
    """The guard adds its headers to each response that is sent."""
    return Response(answer.body, answer.status_code, dict(answer.headers))
