"""The log of automatic resolutions, and bringing back what lost in one."""

from typing import Any

from starlette.responses import Response

from cli.ui import hunks, paged
from cli.ui.pages.conflicts import version_id
from cli.ui.request import Note, Routes, Visit, refusal
from core.errors import BadInput, NeedsPerson
from flows.sync import conflicts as flow
from merge import losses
from merge.deciding import today


def listing(visit: Visit) -> Response:
    every = flow.resolutions(flow.of_project(visit.here))
    entries = [each for each in every if each.resolved.lost or not visit.get("lost")]
    page = paged.of(visit, entries, paged.CARDS, lambda each: each.resolved.id)
    rows = flow.with_losses(list(page.rows))
    return visit.page("conflicts/log.html", page=page, rows=rows, total=len(every), change=hunks.change)


def _loss(visit: Visit) -> losses.Loss:
    return flow.with_losses([flow.resolution(flow.of_project(visit.here), visit.get("id"))])[0]


def show(visit: Visit, note: Note | None = None) -> Response:
    loss = _loss(visit)
    now = None if loss.obstacle else today.Files(loss.checkout).read(loss.resolved.path)
    after, obstacle, misfit = now, "", ""
    try:
        after = losses.restored(loss, now)
    except NeedsPerson as error:
        after, misfit = loss.wanted, error.message
    except BadInput as error:
        obstacle = error.message
    values: dict[str, Any] = {"loss": loss, "now": now, "after": after, "obstacle": obstacle, "misfit": misfit}
    return visit.page("conflicts/loss.html", note, seen_id=version_id(now), change=hunks.change, **values)


def restore(visit: Visit) -> Response:
    loss, overwrite = _loss(visit), bool(visit.get("overwrite"))
    path = loss.resolved.path
    try:
        if overwrite and visit.get("overwrite") != version_id(today.Files(loss.checkout).read(path)):
            raise NeedsPerson(f"{path} has changed since you opened the page.")
        losses.restore(loss, visit.here.author, overwrite)
    except (BadInput, NeedsPerson) as error:
        return show(visit, refusal(error, "Nothing was changed."))
    return visit.wrote(visit.url("conflicts", "log"), Note(f"Brought back what lost in {path}."))


ROUTES: Routes = (
    ("GET", "conflicts/log", listing),
    ("GET", "conflicts/log/{id}", show),
    ("POST", "conflicts/log/{id}", restore),
)
