"""Murmurs: short notes on work in progress, one JSON file each, in SageOx's format."""

from collections.abc import Iterator
from dataclasses import dataclass

from core import json_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from core.repo.snapshot import Snapshot

FOLDER = "data/murmurs"
IMPORTANCES = ("critical", "normal", "ambient")
SCOPES = ("ledger", "team")  # each is the kind of the repository that holds it


@dataclass(frozen=True, kw_only=True)
class Murmur:
    id: str
    time: str
    text: str
    topic: str = "general"
    importance: str = "normal"
    scope: str = "ledger"
    author: str = ""
    agent: str = ""
    files: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        """Where a new one goes."""
        return f"{FOLDER}/{self.time[:10]}/{self.time[11:13]}/{self.id}.json"

    def fields(self) -> json_values.Record:
        fields = {
            "schema_version": "1",
            "id": self.id,
            "timestamp": self.time,
            "agent_id": self.agent,
            "principal_id": self.author,
            "principal_type": self.author and "human",
            "topic": self.topic,
            "importance": self.importance,
            "content": self.text,
            "metadata": {"files": ",".join(self.files)} if self.files else None,
            "scope": self.scope,
        }
        return {key: value for key, value in fields.items() if value}


def parse(path: str, data: bytes) -> Murmur | str:
    """The murmur, or why the file is none."""
    if (fields := json_values.load(data)) is None:
        return "it is not a JSON object"
    if not (text := json_values.string(fields, "content").strip()):
        return "it has no content"
    if not (time := json_values.time(fields, "timestamp")):
        return "it has no readable timestamp"
    importance = json_values.string(fields, "importance").strip().lower()
    files = json_values.string(json_values.table(fields, "metadata"), "files")
    return Murmur(
        id=json_values.string(fields, "id") or path.rpartition("/")[2].removesuffix(".json"),
        time=time,
        text=text,
        topic=json_values.string(fields, "topic") or Murmur.topic,
        importance=importance if importance in IMPORTANCES else Murmur.importance,
        author=json_values.string(fields, "principal_id"),
        agent=json_values.string(fields, "agent_id"),
        files=tuple(filter(None, map(str.strip, files.split(",")))),
    )


def _parsed(snapshot: "Snapshot", folder: str) -> Iterator[tuple[str, Murmur | str]]:
    return ((path, parse(path, data)) for path, data in snapshot.files(folder) if path.endswith(".json"))


def between(snapshot: "Snapshot", since: str, until: str) -> Iterator[Murmur]:
    """It opens only the folders of those days. An empty bound is no bound."""
    until = until or "9999"
    for day in snapshot.names(FOLDER):
        if since[:10] <= day <= until[:10]:
            for _, each in _parsed(snapshot, f"{FOLDER}/{day}"):
                if isinstance(each, Murmur) and since <= each.time <= until:
                    yield each


def malformed(snapshot: "Snapshot") -> Iterator[str]:
    return (f"{path}: {why}" for path, why in _parsed(snapshot, FOLDER) if isinstance(why, str))
