"""Murmurs: short notes on work in progress, one JSON file each, in SageOx's format."""

from collections.abc import Iterator
from dataclasses import dataclass

from core import formats, json_values, strings
from core.json_values import string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from core.repo.snapshot import Snapshot

FOLDER = "data/murmurs"
IMPORTANCES = ("critical", "normal", "ambient")
SCOPES = ("ledger", "team")  # each is the kind of the repository that holds it
_TYPES = dict.fromkeys(("id", "topic", "importance", "principal_id", "agent_id", "scope"), str) | {
    "metadata": {"files": str}
}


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
            "principal_type": "human" if self.author else "",
            "topic": self.topic,
            "importance": self.importance,
            "content": self.text,
            "metadata": {"files": ",".join(self.files)} if self.files else None,
            "scope": self.scope,
        }
        return json_values.filled(fields)


def _is_newer(fields: json_values.Record | None) -> bool:
    return formats.is_newer(json_values.at(fields, "schema_version"), 1)


def parse(path: str, data: bytes) -> Murmur | str:
    """The murmur, or why the file is not one. A murmur of a newer format has a notice in place of its text."""
    fields = json_values.load(data)
    if fields is None:
        return "it is not a JSON object"
    text = string(fields, "content").strip()
    time = json_values.time(fields, "timestamp")
    if _is_newer(fields):
        text = f"This murmur is not shown: {formats.NEWER}."
        time = time or json_values.time("T".join(path.split("/")[2:4]))  # its folders name the day and the hour
    if not text:
        return "it has no content"
    if not time:
        return "it has no readable timestamp"
    importance = string(fields, "importance").strip().lower()
    return Murmur(
        id=string(fields, "id") or path.rpartition("/")[2].removesuffix(".json"),
        time=time,
        text=text,
        topic=string(fields, "topic") or Murmur.topic,
        importance=importance if importance in IMPORTANCES else Murmur.importance,
        author=string(fields, "principal_id"),
        agent=string(fields, "agent_id"),
        files=tuple(strings.split_commas(string(fields, "metadata", "files"))),
    )


def _fault(path: str, data: bytes) -> str:
    fields = json_values.load(data)
    if _is_newer(fields):
        return formats.NEWER
    parsed = parse(path, data)
    if isinstance(parsed, str):
        return parsed
    importance = string(fields, "importance").strip().lower()
    if importance and importance not in IMPORTANCES:
        return f"the importance {importance[:40]!r} is unknown"
    return formats.fault(fields, _TYPES)


def malformed(snapshot: "Snapshot") -> Iterator[str]:
    for path, data in snapshot.files(FOLDER):
        why = _fault(path, data) if path.endswith(".json") else ""
        if why:
            yield f"{path}: {why}"
