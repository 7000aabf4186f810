"""The files of a session's folder, from a digest and from what the folder holds already.

Hooks save one session many times and in any order, so the same digest gives the same bytes, an older one takes
nothing away, and only an end sets `stopped_at`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core import clock, json_values
from ledger.digest import Entry
from ledger.sessions import cleaning, raw, reading, summary
from ledger.sessions.reading import FOLDER, Reader


@dataclass(frozen=True)
class Recording:
    agent: str
    session: str  # the agent's own id
    entries: Sequence[Entry]  # cleaned
    model: str
    ended: bool
    user: str

    @property
    def agent_id(self) -> str:
        return "Ox" + raw.tag(f"{self.agent}:{self.session}", 4)

    @property
    def times(self) -> list[str]:
        return [entry.time for entry in self.entries if entry.time]


def _meta(read: Reader, name: str) -> json_values.Record:
    return json_values.load(reading.content(read, name, "meta.json")) or {}


def find(read: Reader, names: Iterable[str], recording: Recording) -> str | None:
    """The name of the folder that this session has already. An agent id is too short to tell by itself."""
    for name in names:
        if name.endswith(f"-{recording.agent_id}"):
            natives = json_values.items(_meta(read, name), "native_sessions", of=dict)
            if any(each.get("id") == recording.session for each in natives):
                return name
    return None


def new_name(recording: Recording) -> str:
    started = min(recording.times, default=clock.stamp())
    user = re.sub(r"\W+", "-", recording.user.lower())[:30].strip("-") or "someone"
    return f"{started[:16].replace(':', '-')}-{user}-{recording.agent_id}"


def files(read: Reader, name: str, recording: Recording) -> dict[str, bytes]:
    """By their path in the repository. Empty when the digest adds nothing."""
    from uuid6 import uuid7

    before, now = _meta(read, name), clock.stamp()
    first, last = min(recording.times, default=""), max(recording.times, default="")
    entries = list(raw.parse(reading.content(read, name, "raw.jsonl") or b""))
    meta = {
        "version": "1.0",
        "session_name": name,
        "session_id": f"ses_{uuid7()}",
        "username": recording.user,
        "agent_id": recording.agent_id,
        "agent_type": recording.agent,
        "created_at": first or now,
        "native_sessions": [
            {"id": recording.session, "source": recording.agent, "first_seen": first or now, "last_seen": last or now}
        ],
    } | before

    seen = json_values.table(before, "digest")
    reached = (json_values.time(seen, "until"), seen["entries"] if type(seen.get("entries")) is int else 0)
    if recording.entries and (last, len(recording.entries)) >= reached:
        # A transcript that was compacted, or begun afresh on resuming, no longer has the session's start.
        start = json_values.time(seen, "from") or first
        earlier = [entry for entry in entries if entry.time < first] if start < first else []
        fresh = cleaning.bounded([*earlier, *recording.entries])
        entries, grown = fresh, [(e.text, e.exit_code) for e in fresh] != [(e.text, e.exit_code) for e in entries]
        meta["digest"] = seen | {"from": min(start, first), "until": last, "entries": len(recording.entries)}
    else:
        grown = False
    if recording.model:
        meta["model"] = recording.model
    if recording.ended:
        meta["stopped_at"] = max(last, json_values.time(before, "stopped_at")) or now
    if not entries or (meta == before and not grown):
        return {}

    written = {"raw.jsonl": raw.dump(meta, entries)}
    told = summary.of(entries)
    failed = next((bool(entry.exit_code) for entry in reversed(entries) if entry.type == "command"), False)
    verdict = {"topics_found": [], "quality_score": 0.5} | (
        json_values.load(reading.content(read, name, "summary.json")) or {}
    )
    verdict |= {"title": told.title, "summary": told.text, "key_actions": told.actions}
    verdict["outcome"] = "success" if "stopped_at" in meta and not failed else "partial"
    written |= {"summary.json": json_values.dump(verdict), "summary.md": told.page.encode()}
    sizes = {file: {"storage": "git", "size": len(data)} for file, data in written.items()}
    meta |= {"title": told.title, "summary": told.text, "entry_count": len(entries), "files_touched": told.files}
    meta["files"] = json_values.table(before, "files") | sizes
    meta["native_sessions"] = [
        each | {"last_seen": max(last, json_values.time(each, "last_seen"))}
        if each.get("id") == recording.session
        else each
        for each in json_values.items(meta, "native_sessions", of=dict)
    ]
    return {f"{FOLDER}/{name}/{file}": data for file, data in (written | {"meta.json": json_values.dump(meta)}).items()}
