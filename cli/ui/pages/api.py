"""What a page's scripts ask for: the side bar's counts, unsaved text, and completions."""

from starlette.responses import JSONResponse, Response

from cli.ui import caches, posts, unsaved, waiting_list
from cli.ui.request import Routes, Visit
from core.search import records
from flows.suggestions import review
from teamctx.memories import listing, lookup
from teamctx.memories.editor import Editor

_MOST_COMPLETIONS = 6
_KIND_OF_SECTION = {"conflicts": "conflict", "browse": "plan"}


def counts(visit: Visit) -> Response:
    if caches.running_build(visit.here, caches.INDEX):
        return JSONResponse({})
    waiting = waiting_list.gather(visit)
    found = {section: len(waiting.of_kind(kind)) for section, kind in _KIND_OF_SECTION.items()}
    return JSONResponse(found | {"attention": len(waiting.items), "suggestions": review.count_everywhere()})


def unsaved_forms(visit: Visit) -> Response:
    return JSONResponse(unsaved.every(visit.here, visit.site.started))


def keep_unsaved(visit: Visit) -> Response:
    """What arrives after its form was posted is out of date. With no form, it only shows that the server answers."""
    text = unsaved.Text(*(visit.get(name) for name in ("form", "tab_id", "of", "fields", "untouched")))
    if not text.fields:
        unsaved.drop(visit.here, text.form, text.tab)
    elif not posts.is_spent(text.once):
        unsaved.keep(visit.here, text)
    return Response(status_code=204)


def completions(visit: Visit) -> Response:
    """Pairs of what to insert and its label."""
    typed = visit.get("q").casefold()
    if caches.running_build(visit.here, caches.INDEX):
        return JSONResponse([])
    if visit.get("of") == "link":
        found = listing.page(visit.here, listing.Wanted(typed, state="active")).documents[:_MOST_COMPLETIONS]
        return JSONResponse([(each.details.get("slug", each.id), each.details.get("heading")) for each in found])
    if visit.get("of") == "tag":
        with lookup.open_index(visit.here) as searcher:
            names = records.key_values(searcher, "memory", "tag")
    else:
        names = sorted(Editor(visit.here).code.files)
    matching = [name for name in names if typed in name.casefold() and typed != name.casefold()]
    return JSONResponse([(name, name) for name in matching[:_MOST_COMPLETIONS]])


ROUTES: Routes = (
    ("GET", "counts", counts),
    ("GET", "unsaved", unsaved_forms),
    ("POST", "unsaved", keep_unsaved),
    ("GET", "completions", completions),
)
