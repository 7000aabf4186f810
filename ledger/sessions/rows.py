"""Sessions as documents. A transcript is not searched, only what describes it."""

from collections.abc import Iterator, Mapping

from core import formats
from core.search.document import SUPERSEDED, Document, id_keys
from ledger.listing import newest_first
from ledger.sessions import reading


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    session = reading.parse(files.get, unit.split("/")[1])
    if not session:
        return
    row = Document(
        id=session.id,
        kind="session",
        path=unit + session.page,
        title=session.title,
        text="\n\n".join(
            filter(None, (session.text.removeprefix(f"# {session.title}\n").strip() or session.title, session.plan))
        ),
        author=session.author,
        time=max(session.started, session.stopped),
        files=session.files,
        note=formats.NEWER if session.is_newer else "",
        details={"agent": session.native, "started": session.started},
        keys=[
            *id_keys(session.id, session.name),
            ("folder", session.name),
            ("native", session.native),
            ("order", newest_first(session.started, session.name)),
        ],
    )
    if session.status == "draft" or not row.text:
        # It is listed and can be shown, but gives a search nothing to match.
        row.title = row.text = ""
        row.files = ()
        row.state = SUPERSEDED
    yield row
