"""Sessions as a ledger stores them, one folder each, whether ox or SageOx wrote it.

SageOx may leave an LFS pointer in the place of any file. Until it is fetched, it reads as a file that is not there.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from core import formats, json_values, text
from core.json_values import Record, items, string
from core.repo import lfs

if TYPE_CHECKING:
    from core.repo.snapshot import Snapshot

FOLDER = "sessions"
Reader = Callable[[str], bytes | None]  # a file's bytes, by its path in the repository
_FOLDER_NAME = re.compile(r"(?P<hour>\d{4}-\d\d-\d\dT\d\d)-(?P<minute>\d\d)-(?:(?P<user>.+)-)?")
_TEXT_FIELDS = ("session_id", "title", "summary", "username", "agent_type", "model", "created_at", "stopped_at")
_TYPES = dict.fromkeys(_TEXT_FIELDS, str) | {"entry_count": int, "files_touched": list, "native_sessions": list}


@dataclass(frozen=True, kw_only=True)
class Session:
    name: str  # of its folder
    id: str
    title: str
    summary: str
    page: str  # the name of the file that describes it best
    text: str
    author: str
    agent: str
    native: str  # the agent's own id for it
    model: str
    started: str
    stopped: str
    status: str  # "open", "ended", or "draft" for SageOx's placeholder
    entries: int
    files: tuple[str, ...]
    plan: str = ""  # SageOx keeps the plan that the session followed
    is_newer: bool = False  # in a format that this ox does not know

    @property
    def folder(self) -> str:
        return f"{FOLDER}/{self.name}"


def content(read: Reader, name: str, file: str) -> bytes | None:
    data = read(f"{FOLDER}/{name}/{file}")
    return None if data is None or lfs.is_pointer(data) else data


def load(read: Reader, name: str, file: str) -> Record:
    """One of the folder's JSON files. Empty when it is missing or malformed."""
    return json_values.load(content(read, name, file)) or {}


def is_newer(meta: Record) -> bool:
    return formats.is_newer(meta.get("version"), 1)


def parse(read: Reader, name: str) -> Session | None:
    """None when nothing in the folder can be read."""
    meta = load(read, name, "meta.json")
    summary = load(read, name, "summary.json")
    for page in ("summary.md", "session.md"):
        body = text.leniently(content(read, name, page) or b"").strip()
        if body:
            break
    else:
        page = "summary.json" if summary else "meta.json"
    if not (meta or summary or body):
        return None

    named = _FOLDER_NAME.match(name)
    named_time = json_values.time(f"{named['hour']}:{named['minute']}") if named else ""
    named_user = named["user"] if named else None
    heading = body.partition("\n")[0].lstrip("# ")[:200] if body.startswith("#") else ""
    description = _description("summary", meta, summary)
    changed = [string(each, "path") for each in items(summary, "files_changed")]
    paths = [*map(string, items(meta, "files_touched")), *changed]
    return Session(
        name=name,
        id=string(meta, "session_id") or name,
        title=_description("title", meta, summary) or heading,
        summary=description,
        page=page,
        text=body or "\n".join([description, *_key_points(summary)]).strip(),
        author=string(meta, "username") or named_user or "",
        agent=string(meta, "agent_type"),
        native=next((string(each, "id") for each in items(meta, "native_sessions", of=dict)), ""),
        model=string(meta, "model"),
        started=json_values.time(meta, "created_at") or named_time,
        stopped=json_values.time(meta, "stopped_at"),
        status=_status(meta),
        entries=json_values.number(meta, "entry_count") or 0,
        files=tuple(dict.fromkeys(filter(None, paths))),
        plan=text.leniently(content(read, name, "plan.md") or b"").strip(),
        is_newer=is_newer(meta),
    )


def _description(field: str, meta: Record, summary: Record) -> str:
    """The title or the summary, unless SageOx put an error message in its place."""
    error = string(meta, "validation_error")
    values = (json_values.trimmed(each, field) for each in (meta, summary))
    return next((value for value in values if value and not (error and error in value)), "")


def _status(meta: Record) -> str:
    if meta.get("draft") is True:
        return "draft"
    # Only ox writes `digest`. SageOx writes a session once it is over, and need not say when that was.
    return "open" if "digest" in meta and not json_values.time(meta, "stopped_at") else "ended"


def _key_points(summary: Record) -> Iterator[str]:
    """What SageOx's `summary.md` would have said, for when that is only a pointer."""
    yield from map(string, items(summary, "key_actions", of=str))
    for decision in items(summary, "agent_summary", "decisions", of=dict):
        yield ": ".join(filter(None, (string(decision, "what"), string(decision, "why"))))
    yield ", ".join(map(string, items(summary, "topics_found", of=str)))


def malformed(snapshot: "Snapshot") -> Iterator[str]:
    for name in snapshot.names(FOLDER):
        if is_newer(load(snapshot.read, name, "meta.json")):
            yield f"{FOLDER}/{name}/meta.json: {formats.NEWER}"
            continue
        for file in ("meta.json", "summary.json"):
            data = content(snapshot.read, name, file)
            why = "" if data is None else formats.fault(json_values.load(data), _TYPES)
            if why:
                yield f"{FOLDER}/{name}/{file}: {why}"
