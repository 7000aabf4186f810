"""Browse: a search over everything, sessions, discussions, and summaries with their sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from starlette.responses import Response

from cli.ui import addresses, caches, excerpts, paged
from cli.ui.request import Note, Routes, Visit
from core.repo.snapshot import Snapshot
from core.search import quoting
from core.search.document import Document
from core.search.index import Filters
from core.search.meaning import use as meaning
from core.search.ranking import Hit
from core.workspace import cache
from core.workspace.scope import View
from flows.sync import large_files
from flows.sync.runner import Mode
from ledger.sessions import lookup as sessions
from recall import query, trace
from recall.record_types import KINDS
from teamctx import observations
from teamctx.discussions import cues, lookup, read
from teamctx.discussions import search as transcripts
from teamctx.distill import block, summaries
from teamctx.memories.listing import may_be_path
from teamctx.memories.model import CATEGORIES

_RESULTS, _EXCERPT, _TURNS = 20, 300, 200
_DEPTHS = (25, 150, query.MOST_RESULTS)


@dataclass(frozen=True)
class Result:
    document: Document
    address: str  # empty for a kind that has no page
    excerpt: str


def results(visit: Visit, hits: Sequence[Hit]) -> list[Result]:
    return [Result(hit.document, addresses.of_hit(visit, hit), _excerpt(hit)) for hit in hits]


def _excerpt(hit: Hit) -> str:
    bare = excerpts.line(quoting.excerpt(hit, _EXCERPT))
    if hit.document.kind in ("guide", "summary"):  # distilling wrote each "<" as an entity
        bare = bare.replace("&lt;", "<")
    return bare.removeprefix(excerpts.line(hit.document.heading)).lstrip(": ")


def _key(hit: Hit) -> tuple[str, str]:
    return hit.repo.kind, hit.document.id


def _ranked(view: View, text: str, wanted: Filters, needed: int) -> tuple[list[Hit], bool]:
    """At least `needed` hits, and whether those are all.

    A deeper search ranks anew, so it only adds to the shallower ones. Then no page repeats a row, or skips one.
    """
    found: dict[tuple[str, str], Hit] = {}
    about_file = Filters(kinds=wanted.kinds, files=[text], superseded=wanted.superseded)
    hits = query.find(view, "", about_file, _DEPTHS[0], counted=False) if may_be_path(text) else []
    for depth in _DEPTHS:
        by_words = query.find(view, text, wanted, depth, counted=False)
        for hit in (*hits, *by_words):
            found.setdefault(_key(hit), hit)
        is_all = len(by_words) < depth
        if is_all or len(found) >= needed:
            break
    return list(found.values()), is_all


def search(visit: Visit) -> Response:
    view = cache.of_workspace(visit.here)
    text = visit.get("q").strip()
    wanted = query.filters(view, [visit.get("kind")], superseded=bool(visit.get("superseded")))
    hits, is_all = _ranked(view, text, wanted, paged.needed(visit, _RESULTS)) if text else ([], True)
    page = paged.of(visit, hits, _RESULTS, _key)
    obstacle = meaning.obstacle(view) if text else ""
    note = Note(obstacle, "warn") if obstacle else None
    return visit.page(
        "browse/search.html",
        note,
        kinds=KINDS,
        page=page,
        is_all=is_all,
        category=text.lower() if text.lower() in CATEGORIES else "",
        results=results(visit, page.rows),
    )


def session_list(visit: Visit) -> Response:
    page = paged.of(visit, sessions.newest(visit.here, limit=paged.needed(visit)), key=sessions.folder_of)
    return visit.page("browse/sessions.html", page=page, rows=sessions.load(visit.here, page.rows))


def session(visit: Visit) -> Response:
    found = sessions.find(visit.here, visit.get("name"))
    missing = large_files.fetch_folder(found.checkout, found.session.folder, Mode().network(visit.here.key))
    found = sessions.find(visit.here, found.session.name)
    note = Note(" ".join(missing), "warn") if missing else None
    return visit.page("browse/session.html", note, found=found, page=paged.of(visit, found.entries() or [], _TURNS))


def discussion_list(visit: Visit) -> Response:
    if visit.get("q").strip():
        answer = transcripts.search(visit.here, visit.get("q"), limit=transcripts.MOST_RESULTS)
        return visit.page("browse/transcripts.html", answer=answer)
    snapshot = Snapshot.of(visit.here.checkout("team"))
    page = paged.of(visit, lookup.summaries(visit.here, snapshot.commit), key=lambda each: each.folder)
    rows = lookup.load(snapshot, (each.folder for each in page.rows))
    return visit.page("browse/discussions.html", page=page, rows=rows)


def discussion(visit: Visit) -> Response:
    one = read.find(visit.here, visit.get("name"))
    topics = one.distillation.topics
    atoms: dict[str, list[object]] = {name: [] for name in (*topics, "")}
    for atom in one.distillation.shown(superseded=True):
        atoms[atom["topic_id"] if atom["topic_id"] in topics else ""].append(atom)
    page = paged.of(visit, read.cues_of(one, needed=False), _TURNS)
    return visit.page(
        "browse/discussion.html", page=page, one=one, topics=topics, atoms=atoms, format_time=cues.format_time
    )


def summary_list(visit: Visit) -> Response:
    period = visit.get("period") if visit.get("period") in summaries.PERIODS else summaries.PERIODS[0]
    page = paged.of(visit, summaries.listed(visit.here, period), key=str)
    return visit.page("browse/summaries.html", periods=summaries.PERIODS, period=period, page=page)


def summary(visit: Visit) -> Response:
    path = visit.get("path") or block.PATH
    return visit.page("browse/summary.html", path=path, page=paged.of(visit, summaries.read(visit.here, path), 500))


def sources(visit: Visit) -> Response:
    """Of one distilled line, or one observation by itself."""
    line = None if visit.get("id") else summaries.line(visit.here, visit.get("path"), visit.get("line"))
    ids = line.ids if line else [visit.get("id")]
    facts, retracted = trace.sources(visit.here, ids)
    page = paged.of(visit, facts)
    named = sessions.by_name(visit.here, [name for fact in page.rows for name in (fact.session, fact.source)])
    missing = len(set(ids)) - len(facts)
    team = Snapshot.of(visit.here.checkout("team"))
    paths = {fact.path for fact in page.rows}
    whole = {each.id: each for path in paths for each in observations.parse(path, team.read(path) or b"")[0]}
    return visit.page(
        "browse/sources.html", line=line, page=page, missing=missing, retracted=retracted, sessions=named, whole=whole
    )


ROUTES: Routes = (
    ("GET", "browse/search", search),
    ("GET", "browse/sessions", session_list),
    ("GET", "browse/sessions/{name}", session),
    ("GET", "browse/discussions", discussion_list),
    ("GET", "browse/discussions/{name}", discussion),
    ("GET", "browse/summaries", summary_list),
    ("GET", "browse/summary", summary),
    ("GET", "browse/sources", caches.requiring(caches.OBSERVATIONS, sources)),
)
