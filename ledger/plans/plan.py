"""A plan, as a pure function of its folder's files.

The log is folded in file order and never by time. A merge fixes that order once, for everyone, so every clone
reaches the same status whatever its clock says.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from core import clock, formats, json_values, text
from core.json_values import Record, trimmed
from core.markdown import headings, without_front_matter
from core.repo import lfs
from ledger.plans import times
from ledger.plans.times import NEVER

FOLDER = "data/plans"
TEXT = "plan.md"
META = "meta.json"
EVENTS = "events.jsonl"
KINDS = ("plan", "mockup", "review", "evidence")
DROPPED = ("abandoned", "superseded")
CLOSED = ("realized", *DROPPED)
STATUSES = ("draft", "approved", *CLOSED)
_DATED = re.compile(r"(\d{4}-\d\d-\d\d)-(.+)")
_TYPES = dict.fromkeys(("topic", "slug", "status", "kind", "created_at", "ts", "plan_id"), str) | {"authors": [str]}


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
        """A field of meta.json."""
        return trimmed(self.meta, field)

    def last(self, field: str) -> str:
        """The field's value in the last event that has it."""
        return _first_value(reversed(self.events), field)

    @property
    def is_newer(self) -> bool:
        return formats.is_newer(str(json_values.at(self.meta, "schema_version")).removeprefix("v"), 1)

    @property
    def id(self) -> str:
        return _first_value(self.events, "plan_id")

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
        if self.is_newer:
            return formats.NEWER
        successor = self.detail("superseded_by")
        if successor:
            return f"{self.status} by {successor}"
        return ": ".join(filter(None, (self.status, self.detail("reason") or self.detail("produced"))))

    @property
    def revisions(self) -> list[Record]:
        return [event for event in self.events if event["event"] in ("created", "revised")]

    @property
    def authors(self) -> list[str]:
        names = json_values.strings(self.meta, "authors") + [trimmed(each, "author") for each in self.revisions]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def created(self) -> datetime:
        first = next((event for event in self.events if event["event"] == "created"), {})
        stored = clock.parse(first.get("ts")) or clock.parse(self.noted("created_at"))
        return stored or clock.parse(self.name[:10]) or NEVER

    @property
    def updated(self) -> datetime:
        latest = max((times.read(event, "ts") for event in self.events), default=NEVER)
        return self.created if latest == NEVER else latest

    @property
    def sessions(self) -> list[Record]:
        """What each agent session did to the plan."""
        groups: dict[str, list[Record]] = {}
        for event in self.events:
            key = trimmed(event, "session_id") or trimmed(event, "session_name")
            if key:
                groups.setdefault(key, []).append(event)
        return [_session(events) for events in groups.values()]


def _first_value(events: Iterable[Record], field: str) -> str:
    return next(filter(None, (trimmed(event, field) for event in events)), "")


def _session(events: list[Record]) -> Record:
    moments = [times.read(event, "ts") for event in events]
    known = {name: _first_value(reversed(events), name) for name in ("session_name", "session_id", "author")}
    return {
        **json_values.filled(known),
        "kinds": list(dict.fromkeys(event["event"] for event in events)),
        "first_at": times.stamp(min(moments)),
        "last_at": times.stamp(max(moments)),
    }


def heading(markdown: str) -> str:
    """The first heading outside front matter and code."""
    # A line above `---` is more often a paragraph and a rule than a heading.
    titles = (each.text for each in headings(without_front_matter(markdown)) if each.markup != "-")
    return " ".join(next(filter(None, titles), "").split())[:200]


def parse(name: str, files: Mapping[str, bytes]) -> Plan:
    """What is malformed is skipped, and named in `faults`."""
    meta = json_values.load(files.get(META, b"{}"))
    why = formats.fault(meta, _TYPES)
    faults = [f"{META}: {why}"] if why else []
    events = []
    log = files.get(EVENTS, b"")
    # A power cut can leave NUL bytes in one line, and they must not hide the others.
    for number, line in enumerate((text.leniently(log) or log.decode(errors="replace")).split("\n"), 1):
        event = json_values.load(line)
        if event and trimmed(event, "event"):
            events.append(event | {"event": json_values.string(event, "event")})
            why = formats.fault(event, _TYPES)
            if why:
                faults.append(f"{EVENTS}: in line {number}, {why}")
        elif line.strip():
            faults.append(f"{EVENTS}: line {number} is not an event")
    plan = Plan(name, files, meta, events, [])
    if plan.is_newer:
        faults = [f"{META}: {formats.NEWER}"]
    elif plan.status not in STATUSES:
        faults.append(f"{EVENTS if events else META}: the status {plan.status[:40]!r} is unknown")
    return replace(plan, faults=[plan.path(fault) for fault in faults])
