"""One folder under `discussions/`. Every file in it is optional, and each is read only when it is wanted."""

import re
from functools import cached_property

from core import json_values, text
from core.json_values import Record, trimmed
from core.repo import lfs
from teamctx.discussions import folding

FOLDER = "discussions"
METADATA = "metadata.json"
TRANSCRIPT = "transcript.vtt"


class Discussion:
    def __init__(self, folder: str, read: folding.Read, row: Record | None = None) -> None:
        """`row` is its entry in INDEX.json, which fills in what the folder does not say."""
        self.folder = folder
        self._read = read
        self.row = row or {}

    def path(self, name: str) -> str:
        return f"{FOLDER}/{self.folder}/{name}"

    def read(self, name: str) -> bytes | None:
        data = self._read(name)
        return None if data is None or lfs.is_pointer(data) else data

    @cached_property
    def metadata(self) -> Record:
        return json_values.load(self.read(METADATA)) or {}

    @cached_property
    def _summary(self) -> Record:
        return json_values.load(self.read("summary.json")) or {}

    @cached_property
    def distillation(self) -> folding.Distillation:
        return folding.fold(self.read)

    def _field(self, name: str) -> str:
        return trimmed(self.row, name) or trimmed(self.metadata, name) or trimmed(self._summary, name)

    @cached_property
    def id(self) -> str:
        return self._field("recording_id") or self.folder

    @property
    def uuid(self) -> str:
        return re.sub("^(rec|cnv)_", "", self.id)

    @property
    def title(self) -> str:
        return self._field("title") or self.folder

    @cached_property
    def time(self) -> str:
        named = re.sub(r"^(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d).*", r"\1T\2:\3", self.folder)
        stored = json_values.time(self.row, "recorded_at") or json_values.time(self.metadata, "created_at")
        return stored or json_values.time(named)

    @property
    def summary(self) -> str:
        return trimmed(self._summary, "human_summary") or text.leniently(self.read("summary.md") or b"").strip()

    @property
    def participants(self) -> list[str]:
        named = [trimmed(each, "name") for each in json_values.items(self._summary, "participants")]
        lists = (self.row.get("participants"), named, self.metadata.get("participants"))
        return next(filter(None, map(json_values.strings, lists)), [])

    @property
    def digest(self) -> str:
        """The transcript's hash, if ox imported it."""
        return trimmed(self.metadata, "transcript_oid")

    def entry(self) -> Record:
        """Its up-to-date row for INDEX.json. Counts come from the fold, since edits leave INDEX.json alone."""
        folded = self.distillation
        counts = {f"{kind}_count": folded.count(kind) for kind in ("decision", "action_item")}
        if not folded.episode:
            counts |= {name: self.row[name] for name in counts if type(self.row.get(name)) is int}
        return {
            "folder": self.folder,
            "recording_id": self.id,
            "title": self.title,
            "participants": self.participants,
            "topics": [each["title"] for each in folded.topics.values()] or json_values.strings(self.row, "topics"),
            **counts,
            "has_keyframes": self.row.get("has_keyframes") is True,
            "recorded_at": self.time or None,
            "has_distillation": bool(folded.episode),
        }
