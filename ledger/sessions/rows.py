"""Sessions as documents. A transcript is not searched, only what describes it."""

from collections.abc import Iterator, Mapping

from core.search.document import Document
from ledger.sessions import reading


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    session = reading.parse(files.get, unit.split("/")[1])
    if session and session.status != "draft" and (session.title or session.text):
        yield Document(
            id=session.id,
            kind="session",
            path=unit + session.page,
            title=session.title,
            text=session.text.removeprefix(f"# {session.title}\n").strip() or session.title,
            author=session.author,
            time=session.stopped or session.started,
            files=session.files,
            details={"agent": session.native},
        )
