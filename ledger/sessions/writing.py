"""The files of a session's folder, from a digest and from what the folder holds already.

Hooks save one session many times and in any order, so the same digest gives the same bytes, an older one takes
nothing away, and only an end sets `stopped_at`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core import clock, formats, ids, json_values
from core.errors import OxError
from core.json_values import Record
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
    # One for each entry that was rewound. They count as seen, so that a rewind does not pass for an older transcript.
    rewound_times: Sequence[str] = ()
    is_whole: bool = False  # it holds the session from its start

    @property
    def agent_id(self) -> str:
        return "Ox" + raw.tag(f"{self.agent}:{self.session}", 4)

    @property
    def times(self) -> list[str]:
        kept_times = [entry.time for entry in self.entries]
        return list(filter(None, [*kept_times, *self.rewound_times]))


def find(read: Reader, names: Iterable[str], recording: Recording) -> str | None:
    """The name of this session's folder, if it has one. Two sessions may share an agent id, which is short."""
    for name in names:
        if name.endswith(f"-{recording.agent_id}"):
            natives = json_values.items(reading.load(read, name, "meta.json"), "native_sessions", of=dict)
            if any(each.get("id") == recording.session for each in natives):
                return name
    return None


def new_name(recording: Recording) -> str:
    started = min(recording.times, default=clock.stamp())
    user = re.sub(r"\W+", "-", recording.user.lower())[:30].strip("-") or "someone"
    return f"{started[:16].replace(':', '-')}-{user}-{recording.agent_id}"


def files(read: Reader, name: str, recording: Recording) -> dict[str, bytes]:
    """The folder's new files, by their path in the repository. Empty when the digest adds nothing."""
    before = reading.load(read, name, "meta.json")
    if reading.is_newer(before):
        raise OxError(f"The session {name} was not updated: {formats.NEWER}.")
    first = min(recording.times, default="")
    last = max(recording.times, default="")
    meta = _new_meta(name, recording) | before
    entries = stored = list(raw.parse(reading.content(read, name, "raw.jsonl") or b""))

    digest = json_values.table(before, "digest")
    recorded_so_far = (json_values.time(digest, "until"), json_values.number(digest, "entries") or 0)
    seen = len(recording.entries) + len(recording.rewound_times)
    if seen and (last, seen) >= recorded_so_far:
        # A transcript that was compacted, or begun afresh on resuming, no longer has the session's start.
        start = json_values.time(digest, "from") or first
        lacks_start = start < first and not recording.is_whole
        earlier = [entry for entry in stored if entry.time < first] if lacks_start else []
        entries = cleaning.bounded([*earlier, *recording.entries])
        meta["digest"] = digest | {"from": min(start, first), "until": last, "entries": seen}
    if recording.model:
        meta["model"] = recording.model
    if recording.ended:
        meta["stopped_at"] = max(last, json_values.time(before, "stopped_at")) or clock.stamp()
    same_entries = [(each.text, each.exit_code) for each in entries] == [(each.text, each.exit_code) for each in stored]
    is_all_rewound = bool(stored) and not entries
    if not (entries or is_all_rewound) or (meta == before and same_entries):
        return {}

    meta["native_sessions"] = json_values.items(meta, "native_sessions", of=dict)
    for native in meta["native_sessions"]:
        if native.get("id") == recording.session:
            native["last_seen"] = max(last, json_values.time(native, "last_seen"))
    written = _render(meta, entries, reading.load(read, name, "summary.json"))
    return {f"{FOLDER}/{name}/{file}": data for file, data in written.items()}


def _new_meta(name: str, recording: Recording) -> Record:
    now = clock.stamp()
    first = min(recording.times, default=now)
    last = max(recording.times, default=now)
    native = {"id": recording.session, "source": recording.agent, "first_seen": first, "last_seen": last}
    return {
        "version": "1.0",
        "session_name": name,
        "session_id": f"ses_{ids.new()}",
        "username": recording.user,
        "agent_id": recording.agent_id,
        "agent_type": recording.agent,
        "created_at": first,
        "native_sessions": [native],
    }


def _render(meta: Record, entries: Sequence[Entry], old_summary: Record) -> dict[str, bytes]:
    """The four files, by name. Fields that ox does not know are kept."""
    made = summary.of(entries)
    failed = next((bool(entry.exit_code) for entry in reversed(entries) if entry.type == "command"), False)
    fields = {"topics_found": [], "quality_score": 0.5} | old_summary
    fields |= {"title": made.title, "summary": made.text, "key_actions": made.actions}
    fields["outcome"] = "success" if "stopped_at" in meta and not failed else "partial"
    written = {"raw.jsonl": raw.dump(meta, entries), "summary.json": json_values.dump(fields)}
    written["summary.md"] = made.page.encode()
    sizes = {file: {"storage": "git", "size": len(data)} for file, data in written.items()}
    meta = meta | {"title": made.title, "summary": made.text, "entry_count": len(entries), "files_touched": made.files}
    meta["files"] = json_values.table(meta, "files") | sizes
    return written | {"meta.json": json_values.dump(meta)}
