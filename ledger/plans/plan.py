"""A plan, as a pure function of its folder's files.

The log is folded in file order and never by time. A merge fixes that order once, for everyone, so every clone
reaches the same status whatever its clock says.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from core import json_values, text
from core.json_values import Record, trimmed
from core.repo import lfs
from ledger.plans import times
from ledger.plans.times import NEVER

FOLDER = "data/plans"
TEXT, META, EVENTS = "plan.md", "meta.json", "events.jsonl"
KINDS = ("plan", "mockup", "review", "evidence")
DROPPED = ("abandoned", "superseded")
CLOSED = ("realized", *DROPPED)
STATUSES = ("draft", "approved", *CLOSED)
_DATED = re.compile(r"(\d{4}-\d\d-\d\d)-(.+)")


@dataclass(frozen=True)
class Plan:
    name: str  # of its folder
    files: Mapping[str, bytes]  # by their path inside the folder
    meta: Record | None  # None when meta.json is there but cannot be read
    events: list[Record]
    faults: list[str]

    def path(self, file: str = "") -> str:
        return f"{FOLDER}/{self.name}/{file}".removesuffix("/")

    def noted(self, field: str) -> str:
        return trimmed(self.meta or {}, field)

    def last(self, field: str) -> str:
        return next((value for event in reversed(self.events) if (value := trimmed(event, field))), "")

    @property
    def id(self) -> str:
        return next((value for event in self.events if (value := trimmed(event, "plan_id"))), "")

    @property
    def slug(self) -> str:
        return self.noted("slug") or _DATED.sub(r"\2", self.name)

    @property
    def text(self) -> str:
        data = self.files.get(TEXT, b"")
        return "" if lfs.is_pointer(data) else text.leniently(data)

    @property
    def topic(self) -> str:
        return self.last("topic") or self.noted("topic") or heading(self.text) or self.slug

    @property
    def status(self) -> str:
        status = (self.last("status") if self.events else self.noted("status")).lower()
        return {"": "draft", "implemented": "realized"}.get(status, status)

    def detail(self, field: str) -> str:
        """What came with the present status: `produced`, `reason` or `superseded_by`."""
        return trimmed(next((event for event in reversed(self.events) if trimmed(event, "status")), {}), field)

    @property
    def standing(self) -> str:
        """The status in words, such as "superseded by push-jobs"."""
        if successor := self.detail("superseded_by"):
            return f"{self.status} by {successor}"
        return ": ".join(filter(None, (self.status, self.detail("reason") or self.detail("produced"))))

    @property
    def revisions(self) -> list[Record]:
        return [event for event in self.events if event["event"] in ("created", "revised")]

    @property
    def authors(self) -> list[str]:
        listed = (self.meta or {}).get("authors")
        names = [*(listed if isinstance(listed, list) else ()), *(trimmed(each, "author") for each in self.revisions)]
        return list(dict.fromkeys(name for name in names if name and isinstance(name, str)))

    @property
    def created(self) -> datetime:
        first = next((event for event in self.events if event["event"] == "created"), {})
        stamps = ({"ts": stamp} for stamp in (first.get("ts"), self.noted("created_at"), self.name[:10]))
        return next((moment for each in stamps if (moment := times.time(each, "ts")) != NEVER), NEVER)

    @property
    def updated(self) -> datetime:
        latest = max((times.time(event, "ts") for event in self.events), default=NEVER)
        return self.created if latest == NEVER else latest

    @property
    def sessions(self) -> list[Record]:
        """What each agent session did to the plan."""
        groups: dict[str, list[Record]] = {}
        for event in self.events:
            if key := trimmed(event, "session_id") or trimmed(event, "session_name"):
                groups.setdefault(key, []).append(event)
        return [_session(events) for events in groups.values()]


def _session(events: list[Record]) -> Record:
    moments = [times.time(event, "ts") for event in events]
    known = ("session_name", "session_id", "author")
    return {
        **{name: value for name in known for event in events if (value := trimmed(event, name))},
        "kinds": list(dict.fromkeys(event["event"] for event in events)),
        "first_at": times.shown(min(moments)),
        "last_at": times.shown(max(moments)),
    }


def heading(markdown: str) -> str:
    """The first heading outside front matter and code."""
    fenced, previous = False, ""
    for line in re.sub(r"(?s)\A---\n.*?\n---\n", "", markdown).split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and re.match(r" {0,3}#{1,6}\s+\S", line):
            return " ".join(word for word in line.split() if word.strip("#"))[:200]
        if not fenced and previous and re.fullmatch(r"={3,}\s*", line):
            return previous[:200]
        previous = " ".join(line.split())
    return ""


def parse(name: str, files: Mapping[str, bytes]) -> Plan:
    """What is malformed is skipped, and named in `faults`."""
    meta, events, faults = json_values.loads(files.get(META, b"{}")), [], []
    if not isinstance(meta, dict):
        meta = None
        faults.append(f"{META}: it is not a JSON object")
    log = files.get(EVENTS, b"")
    # A power cut can leave NUL bytes in one line, and they must not hide the others.
    for number, line in enumerate((text.leniently(log) or log.decode(errors="replace")).split("\n"), 1):
        if isinstance(event := json_values.loads(line), dict) and trimmed(event, "event"):
            events.append(event)
        elif line.strip():
            faults.append(f"{EVENTS}: line {number} is not an event")
    return Plan(name, files, meta, events, [f"{FOLDER}/{name}/{fault}" for fault in faults])
