"""One folder under `discussions/`. Every file in it is optional, and each is read only when it is wanted."""

import re
from functools import cached_property

from core import json_values, text
from core.json_values import Record
from core.repo import lfs
from teamctx.discussions import folding

FOLDER = "discussions"
METADATA, TRANSCRIPT = "metadata.json", "transcript.vtt"


class Discussion:
    def __init__(self, folder: str, read: folding.Read, row: Record | None = None) -> None:
        """`row` is its entry in INDEX.json, which fills in what the folder does not say."""
        self.folder, self._read, self.row = folder, read, row or {}

    def path(self, name: str) -> str:
        return f"{FOLDER}/{self.folder}/{name}"

    def read(self, name: str) -> bytes | None:
        data = self._read(name)
        return None if data is None or lfs.is_pointer(data) else data

    @cached_property
    def metadata(self) -> Record:
        return json_values.table(json_values.load(self.read(METADATA)))

    @cached_property
    def _summary(self) -> Record:
        return json_values.table(json_values.load(self.read("summary.json")))

    @cached_property
    def distillation(self) -> folding.Distillation:
        return folding.fold(self.read)

    def _stated(self, name: str) -> str:
        found = json_values.trimmed(self.row.get(name)) or json_values.trimmed(self.metadata.get(name))
        return found or json_values.trimmed(self._summary.get(name))

    @cached_property
    def id(self) -> str:
        return self._stated("recording_id") or self.folder

    @property
    def uuid(self) -> str:
        return re.sub("^(rec|cnv)_", "", self.id)

    @property
    def title(self) -> str:
        return self._stated("title") or self.folder

    @cached_property
    def time(self) -> str:
        named = re.sub(r"^(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d).*", r"\1T\2:\3", self.folder)
        stated = (self.row.get("recorded_at"), self.metadata.get("created_at"), named)
        return next(filter(None, map(json_values.time, stated)), "")

    @property
    def summary(self) -> str:
        stated = json_values.trimmed(self._summary.get("human_summary"))
        return stated or text.leniently(self.read("summary.md") or b"").strip()

    @property
    def participants(self) -> list[str]:
        named = [json_values.table(each).get("name") for each in json_values.items(self._summary.get("participants"))]
        lists = (self.row.get("participants"), named, self.metadata.get("participants"))
        return next(filter(None, map(json_values.strings, lists)), [])

    @property
    def digest(self) -> str:
        """Of the transcript, where ox imported it."""
        return json_values.trimmed(self.metadata.get("transcript_oid"))

    def entry(self) -> Record:
        """Its row as it is now. Counts come from the fold, since edits leave INDEX.json alone."""
        folded = self.distillation
        counts = {f"{kind}_count": folded.count(kind) for kind in ("decision", "action_item")}
        if not folded.episode:
            counts |= {name: self.row[name] for name in counts if type(self.row.get(name)) is int}
        return {
            "folder": self.folder,
            "recording_id": self.id,
            "title": self.title,
            "participants": self.participants,
            "topics": [each["title"] for each in folded.topics.values()] or json_values.strings(self.row.get("topics")),
            **counts,
            "has_keyframes": self.row.get("has_keyframes") is True,
            "recorded_at": self.time or None,
            "has_distillation": bool(folded.episode),
        }
