"""Murmurs as documents."""

from collections.abc import Iterator, Mapping

from core.search.document import Document
from ledger.murmurs.murmur import Murmur, parse


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    murmur = parse(unit, files[unit])
    if isinstance(murmur, Murmur):
        yield Document(
            id=murmur.id,
            kind="murmur",
            path=unit,
            text=murmur.text if murmur.topic == Murmur.topic else f"[{murmur.topic}] {murmur.text}",
            author=murmur.author,
            time=murmur.time,
            files=murmur.files,
            details={"importance": murmur.importance, "topic": murmur.topic, "agent": murmur.agent},
            keys=[("topic", murmur.topic.casefold()), ("agent", murmur.agent)],
        )
